/* Log-likelihoods in memory. The number of rows is not known ahead, so they go in slabs, which
 * never move: the matrix is the only copy. */
#include "criteria/matrix.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/gather.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, SLAB_BYTES = 1 << 24 };

static double *row_of(const emd_draws *draws, size_t row)
{
    return draws->slabs[row / draws->slab_rows] + row % draws->slab_rows * draws->width;
}

static int add_slab(emd_draws *draws, emd_error *err)
{
    const size_t row_bytes = larger(draws->width, 1) * sizeof(double);
    draws->slab_rows = (SLAB_BYTES + row_bytes - 1) / row_bytes;
    const size_t bytes = draws->slab_rows * row_bytes;
    void *slab;
    if (reserve(&draws->slabs, &draws->slab_capacity, draws->slab_count + 1, sizeof slab, err))
        return -1;
    if (posix_memalign(&slab, PAGE_BYTES, bytes))
        return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory after %zu rows", draws->rows);
    draws->slabs[draws->slab_count++] = slab;
    return 0;
}

/* Rows that lie in one slab. Asking for their pages at once is cheaper than a fault for each. */
static void copy_rows(double *rows, size_t count, size_t width, const double *cells, size_t stride,
                      const size_t *order)
{
#ifdef MADV_POPULATE_WRITE
    const size_t offset = (uintptr_t)rows % PAGE_BYTES, bytes = count * width * sizeof *rows;
    if (bytes > (size_t)4 * PAGE_BYTES)
        madvise((char *)rows - offset, bytes + offset, MADV_POPULATE_WRITE);
#endif
    for (size_t i = 0; i < count; i++, rows += width, cells += stride) {
        if (!order)
            memcpy(rows, cells, width * sizeof *rows);
        for (size_t c = 0; order && c < width; c++)
            rows[c] = cells[order[c]];
    }
}

int matrix_append(emd_draws *draws, size_t count, const double *cells, size_t stride,
                  const size_t *order, emd_error *err)
{
    const size_t width = draws->width;
    while (count > 0) {
        if (draws->rows == draws->slab_count * draws->slab_rows && add_slab(draws, err))
            return -1;
        const size_t taken = smaller(count, draws->slab_rows - draws->rows % draws->slab_rows);
        copy_rows(row_of(draws, draws->rows), taken, width, cells, stride, order);
        draws->rows += taken;
        cells += taken * stride;
        count -= taken;
    }
    return 0;
}

void matrix_free(emd_draws *draws)
{
    while (draws->slab_count > 0)
        deallocate(draws->slabs[--draws->slab_count]);
}

static void fill(const emd_log_likelihoods *matrix, size_t thread, size_t first, size_t count,
                 double *values)
{
    (void)thread;
    const emd_draws *draws = matrix->context;
    for (size_t i = 0; draws->transposed && i < count; i++)
        memcpy(values + i * draws->width, row_of(draws, first + i), draws->width * sizeof *values);
    for (size_t row = 0; !draws->transposed && row < draws->rows; row += draws->slab_rows)
        gather_columns(smaller(draws->slab_rows, draws->rows - row), count,
                       row_of(draws, row) + first, draws->width, values + row, draws->rows);
}

emd_log_likelihoods emd_draws_matrix(const emd_draws *draws)
{
    return (emd_log_likelihoods){.draws = draws->transposed ? draws->width : draws->rows,
                                 .observations = draws->transposed ? draws->rows : draws->width,
                                 .fill = fill,
                                 .context = draws,
                                 .r_eff = draws->from_sampler ? 0 : 1,
                                 .chains = draws->chains,
                                 .chain_lengths = draws->chain_lengths};
}

void emd_draws_totals(const emd_draws *draws, double *totals)
{
    if (draws->transposed) {
        memset(totals, 0, draws->width * sizeof *totals);
        for (size_t row = 0; row < draws->rows; row++) {
            const double *values = row_of(draws, row);
#pragma omp simd
            for (size_t c = 0; c < draws->width; c++)
                totals[c] += values[c];
        }
        return;
    }
#pragma omp parallel for if (draws->rows > draws->slab_rows)
    for (size_t row = 0; row < draws->rows; row++)
        totals[row] = (double)draws->width * mean_of(draws->width, row_of(draws, row));
}

void emd_draws_clear(emd_draws *draws)
{
    for (size_t c = 0; draws->labels && c < draws->width; c++)
        free(draws->labels[c]);
    free(draws->labels);
    free(draws->chain_lengths);
    *draws = (emd_draws){.width = draws->width,
                         .slab_rows = draws->slab_rows,
                         .slab_count = draws->slab_count,
                         .slab_capacity = draws->slab_capacity,
                         .slabs = draws->slabs};
}

void emd_draws_free(emd_draws *draws)
{
    emd_draws_clear(draws);
    matrix_free(draws);
    free(draws->slabs);
    *draws = (emd_draws){0};
}
