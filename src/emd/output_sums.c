/* A sum of losses has no quantile function in closed form. Its quantiles are read from many sums at
 * quasi-random points, so that they depend on no seed, and even the last has many sums beyond it.
 * Point i has the coordinates (i + 1/2) sqrt(p) modulo 1, for a prime p each (Richtmyer's
 * sequence): one chooses the row, and the others the quantile of each output in that row. */
#include "emd/output_sums.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <emd/random.h>
#include <math.h>
#include <stdlib.h>

enum { POINTS = 1 << 18, BLOCK = 256 };

typedef struct {
    const emd_prediction_table *table;
    const emd_prediction *prediction;
    const gsl_rng *rng; /* to draw the points from; or NULL */
    double *sums;
} summing;

static size_t next_prime(size_t n)
{
    size_t divisor = 2;
    for (n++; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) {
            n++;
            divisor = 1;
        }
    return n;
}

/* One coordinate of the points from `first` on, strictly between 0 and 1. */
static void find_coordinates(const summing *job, size_t prime, size_t first, size_t count,
                             double *u)
{
    const double step = fmod(sqrt((double)prime), 1);
    for (size_t i = 0; i < count; i++) {
        const double place = ((double)(first + i) + 0.5) * step;
        u[i] = job->rng ? gsl_rng_uniform_pos(job->rng) : fmax(place - floor(place), 0x1p-40);
    }
}

/* The values at those places, in `room`; or NULL if there are no values. */
static const double *pick(const double *values, const size_t *places, size_t count, double *room)
{
    for (size_t i = 0; values && i < count; i++)
        room[i] = values[places[i]];
    return values ? room : NULL;
}

static void sum_block(const summing *job, size_t first, size_t count)
{
    const emd_prediction *whole = job->prediction;
    const emd_law law = emd_loss_law(&whole->loss);
    size_t places[BLOCK], prime = 2;
    double u[BLOCK], predicted[BLOCK], scales[BLOCK], trials[BLOCK];
    find_coordinates(job, prime, first, count, u);
    for (size_t i = 0; i < count; i++) {
        places[i] = (size_t)(u[i] * (double)job->table->rows);
        job->sums[first + i] = 0;
    }
    for (size_t k = 0; k < job->table->output_count; k++) {
        const emd_law_rows rows = {.count = count,
                                   .observed = u,
                                   .predicted = pick(whole->values, places, count, predicted),
                                   .scales = pick(whole->scales, places, count, scales),
                                   .scale = whole->scale,
                                   .trials = pick(whole->trials, places, count, trials)};
        prime = next_prime(prime);
        find_coordinates(job, prime, first, count, u);
        law.type->quantile(&law, &rows, u, u);
        emd_loss_of_rows(&whole->loss, &rows, u);
        for (size_t i = 0; i < count; i++) {
            job->sums[first + i] += u[i];
            places[i] += job->table->rows;
        }
    }
}

static int sum_points(void *job, size_t first, size_t count, emd_error *err)
{
    for (size_t done = 0; done < count; done += BLOCK)
        sum_block(job, first + done, smaller(BLOCK, count - done));
    for (size_t i = first; i < first + count; i++)
        if (!(fabs(((summing *)job)->sums[i]) <= EMD_MAX_LOSS))
            return EMD_FAIL(err, EMD_BAD_DATA, "a synthetic loss is too large to hold");
    return 0;
}

int synthesise_sums(const emd_prediction_table *table, const emd_predicted_model *model,
                    const emd_synthesis *how, uint64_t seed, double *losses, emd_error *err)
{
    summing job = {table, &model->prediction, .sums = losses};
    if (model->prediction.censored)
        return EMD_FAIL_FOR("censored", err, EMD_BAD_ARGUMENT,
                            "EMD cannot take censored rows with several outputs");
    if (how->draw) {
        emd_stream stream;
        job.rng = emd_stream_start(&stream, seed, "synthetic", model->name, 0);
        return sum_points(&job, 0, how->count, err);
    }
    const size_t points = larger(POINTS, how->count);
    job.sums = allocate(2 * points, sizeof *job.sums, err);
    if (!job.sums)
        return -1;
    const int status = run_blocks(points, sum_points, &job, err);
    if (status == 0) {
        sort_values(points, job.sums, job.sums + points);
        for (size_t i = 0; i < how->count; i++)
            losses[i] = job.sums[(i + 1) * points / (how->count + 1)];
    }
    free(job.sums);
    return status;
}
