#include <emd/pointwise.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/chains.h"
#include "criteria/gather.h"
#include "criteria/labels.h"
#include "criteria/logspace.h"
#include "criteria/psis.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A thread takes a tile of whole columns that fits its second-level cache. */
enum { TILE_VALUES = 1 << 16, WIDEST_TILE = 32, LINE_VALUES = 8, THREADED_VALUES = 1 << 16 };

const char *const emd_point_names[EMD_POINT_QUANTITIES] = {"lppd",     "elpd_waic",     "p_waic",
                                                           "elpd_loo", "p_loo",         "pareto_k",
                                                           "ess",      "mcse_elpd_loo", "r_eff"};

double emd_pareto_k_threshold(size_t draws)
{
    return fmin(1 - 1 / log10((double)draws), 0.7);
}

/* Eight rows at a time fill whole cache lines of the columns. */
void gather_columns(size_t rows, size_t count, const double *cells, size_t width, double *columns,
                    size_t stride)
{
    enum { AHEAD = 3 * LINE_VALUES };
    for (size_t first = 0; first < rows; first += LINE_VALUES) {
        const size_t stop = smaller(first + LINE_VALUES, rows);
        for (size_t row = first + AHEAD; row < smaller(stop + AHEAD, rows); row++)
            for (size_t c = 0; c < count; c += LINE_VALUES)
                __builtin_prefetch(cells + row * width + c);
        for (size_t c = 0; c < count; c++)
            for (size_t row = first; row < stop; row++)
                columns[c * stride + row] = cells[row * width + c];
    }
}

static void fill_from_array(const emd_draw_matrix *matrix, size_t thread, size_t first,
                            size_t count, double *values)
{
    (void)thread;
    gather_columns(matrix->draws, count, (const double *)matrix->data + first, matrix->observations,
                   values, matrix->draws);
}

emd_draw_matrix emd_draw_matrix_in(size_t draws, size_t observations, const double *values)
{
    return (emd_draw_matrix){draws, observations, fill_from_array, values, .r_eff = 1};
}

static void compute_column(const emd_draw_matrix *matrix, const double *l, double *scratch,
                           double *const *values, size_t i)
{
    const size_t n = matrix->draws;
    const double mean = mean_of(n, l), sd = sd_about(n, l, mean);
    const bool constant = sd == 0 && isfinite(mean);
    const double lppd = constant ? mean : log_sum_exp(n, l) - log((double)n);
    values[EMD_POINT_LPPD][i] = lppd;
    values[EMD_POINT_P_WAIC][i] = sd * sd;
    values[EMD_POINT_ELPD_WAIC][i] = lppd - sd * sd;
    if (!values[EMD_POINT_ELPD_LOO])
        return;
    const double r_eff =
        matrix->r_eff > 0 ? matrix->r_eff
                          : relative_efficiency(matrix->chains, matrix->chain_lengths, l, scratch);
    const psis_result loo = constant         ? (psis_result){mean, 0, r_eff * (double)n, 0}
                            : isfinite(mean) ? psis_leave_out(n, l, r_eff, scratch)
                                             : (psis_result){NAN, INFINITY, NAN, NAN};
    values[EMD_POINT_ELPD_LOO][i] = loo.elpd;
    values[EMD_POINT_P_LOO][i] = lppd - loo.elpd;
    values[EMD_POINT_PARETO_K][i] = loo.pareto_k;
    values[EMD_POINT_ESS][i] = loo.ess;
    values[EMD_POINT_MCSE][i] = loo.mcse;
    values[EMD_POINT_R_EFF][i] = r_eff;
}

int emd_pointwise_compute(const emd_draw_matrix *matrix, bool loo, emd_pointwise *points,
                          emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t draws = matrix->draws, n = matrix->observations;
    *points = (emd_pointwise){draws, n, {0}};
    if (draws < 2 || n == 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%zu draw%s, %zu observations: at least 2 draws are needed", draws,
                        draws == 1 ? "" : "s", n);
    for (size_t q = 0; q < (loo ? EMD_POINT_QUANTITIES : EMD_POINT_ELPD_LOO); q++)
        if (!(points->values[q] = allocate(n, sizeof(double), err)))
            return -1;
    const size_t fitting = larger(smaller(TILE_VALUES / draws, WIDEST_TILE), matrix->batch);
    const size_t width = fitting >= LINE_VALUES ? fitting - fitting % LINE_VALUES
                                                : larger(smaller(n / 64, LINE_VALUES), 1);
    const size_t room = width * draws + (matrix->r_eff > 0 ? 2 * draws : efficiency_room(draws));
    const size_t threads = draws * n < THREADED_VALUES
                               ? 1
                               : smaller((size_t)omp_get_max_threads(), (n + width - 1) / width);
    double *tiles = allocate(threads, room * sizeof *tiles, err);
    if (!tiles)
        return -1;
    bool cancelled = false;
#pragma omp parallel for schedule(dynamic) num_threads((int)threads) firstprivate(cancelled)
    for (size_t first = 0; first < n; first += width) {
        if (cancelled)
            continue;
        const size_t thread = (size_t)omp_get_thread_num(), count = smaller(width, n - first);
        double *tile = tiles + thread * room;
        matrix->fill(matrix, thread, first, count, tile);
        for (size_t c = 0; c < count; c++)
            compute_column(matrix, tile + c * draws, tile + width * draws, points->values,
                           first + c);
        emd_error ignored;
        cancelled = emd_context_advance(context, (double)count / (double)n, &ignored) != 0;
    }
    free(tiles);
    return emd_context_advance(context, 0, err);
}

int pointwise_pair(emd_pointwise *points, const emd_labels *labels, const emd_labels *wanted,
                   emd_error *err)
{
    const size_t n = points->observations;
    if (labels->count != n || wanted->count != n)
        return EMD_FAIL(err, EMD_BAD_DATA, "%zu observations cannot be paired with %zu", n,
                        wanted->count);
    int status = -1;
    size_t *order = allocate(n, sizeof *order, err);
    double *spare = order ? allocate(n, sizeof *spare, err) : NULL;
    if (!spare || labels_pair(wanted, labels, order, err))
        goto done;
    for (size_t q = 0; q < EMD_POINT_QUANTITIES && points->values[q]; q++) {
        memcpy(spare, points->values[q], n * sizeof *spare);
        for (size_t i = 0; i < n; i++)
            points->values[q][i] = spare[order[i]];
    }
    status = 0;
done:
    free(order);
    free(spare);
    return status;
}

void emd_pointwise_free(emd_pointwise *points)
{
    for (size_t q = 0; q < EMD_POINT_QUANTITIES; q++)
        free(points->values[q]);
    *points = (emd_pointwise){0};
}
