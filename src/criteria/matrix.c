/* Log-likelihoods in memory. */
#include "criteria/matrix.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/labels.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, THREADED_VALUES = 1 << 21 };

int matrix_append(emd_draws *draws, size_t count, const double *cells, size_t stride,
                  const size_t *order, emd_error *err)
{
    const size_t width = draws->width;
    if (reserve(&draws->values, &draws->capacity, (draws->rows + count) * width, sizeof(double),
                err))
        return -1;
    double *row = matrix_row(draws, draws->rows);
#ifdef MADV_POPULATE_WRITE
    /* Asking for the pages at once is cheaper than a fault for each. */
    const size_t offset = (uintptr_t)row % PAGE_BYTES;
    madvise((char *)row - offset, offset + count * width * sizeof *row, MADV_POPULATE_WRITE);
#endif
    for (size_t i = 0; i < count; i++, row += width, cells += stride)
        for (size_t c = 0; c < width; c++)
            row[c] = cells[order[c]];
    draws->rows += count;
    return 0;
}

int matrix_admit(emd_draws *draws, const emd_reader *reader, const emd_labels *labels,
                 size_t *order, emd_error *err)
{
    if (draws->labels.count > 0) {
        const int matched = labels_match(&draws->labels, labels, order, err);
        if (matched == 0)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: the observations are not those of the chain before",
                            emd_reader_file(reader), emd_reader_header_line(reader));
        return matched < 0 ? -1 : 0;
    }
    draws->width = labels->count;
    for (size_t c = 0; c < labels->count; c++) {
        order[c] = c;
        if (labels_add(&draws->labels, labels->names[c], err))
            return -1;
    }
    return 0;
}

int matrix_add_chain(emd_draws *draws, size_t length, emd_error *err)
{
    if (reserve(&draws->chain_lengths, &draws->chain_capacity, draws->chains + 1, sizeof length,
                err))
        return -1;
    draws->chain_lengths[draws->chains++] = length;
    return 0;
}

static int compare_tags(const void *a, const void *b)
{
    const draw_tag *left = a, *right = b;
    if (left->chain != right->chain)
        return left->chain < right->chain ? -1 : 1;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

/* Missing labels, such as R's NA, count as one. */
static void sort_tags(size_t count, draw_tag *tags)
{
    for (size_t i = 0; i < count; i++)
        tags[i] = (draw_tag){isnan(tags[i].chain) ? INFINITY : tags[i].chain,
                             isnan(tags[i].number) ? INFINITY : tags[i].number, i};
    qsort(tags, count, sizeof *tags, compare_tags);
    bool repeats = false;
    for (size_t i = 1; i < count; i++)
        repeats |= tags[i].chain == tags[i - 1].chain && tags[i].number == tags[i - 1].number;
    if (!repeats)
        return;
    for (size_t i = 0; i < count; i++)
        tags[i].number = 0;
    qsort(tags, count, sizeof *tags, compare_tags);
}

int matrix_group_chains(emd_draws *draws, size_t count, draw_tag *tags, emd_error *err)
{
    const size_t start = draws->rows - count, bytes = draws->width * sizeof(double);
    double *spare = allocate(draws->width, sizeof *spare, err);
    if (!spare)
        return -1;
    sort_tags(count, tags);
    /* Row i is to be what row tags[i].row was: follow each cycle of that permutation. */
    for (size_t first = 0; first < count; first++) {
        if (tags[first].row == first)
            continue;
        memcpy(spare, matrix_row(draws, start + first), bytes);
        for (size_t to = first; tags[to].row != to;) {
            const size_t from = tags[to].row;
            memcpy(matrix_row(draws, start + to),
                   from == first ? spare : matrix_row(draws, start + from), bytes);
            tags[to].row = to;
            to = from;
        }
    }
    free(spare);
    for (size_t first = 0, stop = 0; first < count; first = stop) {
        while (stop < count && tags[stop].chain == tags[first].chain)
            stop++;
        if (matrix_add_chain(draws, stop - first, err))
            return -1;
    }
    return 0;
}

static void fill_from_rows(const emd_draw_matrix *matrix, size_t thread, size_t first, size_t count,
                           double *values)
{
    (void)thread;
    const double *rows = matrix->data;
    memcpy(values, rows + first * matrix->draws, count * matrix->draws * sizeof *values);
}

emd_draw_matrix emd_draws_matrix(const emd_draws *draws)
{
    emd_draw_matrix matrix = emd_draw_matrix_in(draws->rows, draws->width, draws->values);
    if (draws->transposed)
        matrix =
            (emd_draw_matrix){draws->width, draws->rows, fill_from_rows, .data = draws->values};
    matrix.r_eff = draws->from_sampler ? 0 : 1;
    matrix.chains = draws->chains;
    matrix.chain_lengths = draws->chain_lengths;
    return matrix;
}

void matrix_totals(const emd_draws *draws, double *totals)
{
    if (draws->transposed) {
        memset(totals, 0, draws->width * sizeof *totals);
        for (size_t row = 0; row < draws->rows; row++) {
            const double *values = matrix_row(draws, row);
#pragma omp simd
            for (size_t c = 0; c < draws->width; c++)
                totals[c] += values[c];
        }
        return;
    }
#pragma omp parallel for if (draws->rows * draws->width > THREADED_VALUES)
    for (size_t row = 0; row < draws->rows; row++)
        totals[row] = (double)draws->width * mean_of(draws->width, matrix_row(draws, row));
}

void emd_draws_clear(emd_draws *draws)
{
    labels_free(&draws->labels);
    free(draws->chain_lengths);
    *draws = (emd_draws){.capacity = draws->capacity, .values = draws->values};
}

void emd_draws_free(emd_draws *draws)
{
    emd_draws_clear(draws);
    free(draws->values);
    *draws = (emd_draws){0};
}
