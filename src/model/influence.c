#include "model/influence.h"

#include "core/memory.h"
#include "model/dot.h"
#include "model/minimax.h"

#include <gsl/gsl_linalg.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Shares of the information, in some direction, that the other rows may keep. Below the first, an
 * exact step loses too many digits; below the second, what is left is rounding error. */
#define LITTLE_INFORMATION 1e-3
#define NO_INFORMATION 1e-12

/* Leverages add up to the number of parameters p, so about p / tolerance rows are doubtful. A
 * tolerance in proportion to the rows therefore gives small tables true refits at a bounded cost,
 * while in large ones, where a row counts for little, few rows need them. */
#define TOLERANCE_PER_ROW 2e-5
#define LARGEST_TOLERANCE 0.1

/* A loss with a corner makes the fit jump from corner to corner, so that a step is only right on
 * average. */
#define CORNER_TOLERANCE_PER_ROW 4e-6

/* A thread's room holds two blocks of equations, and then a square and a step. */
static size_t block_size(const influence *in)
{
    return (in->f.free_count + 1) * BLOCK_ROWS;
}

static size_t room_size(const influence *in)
{
    const size_t k = in->f.free_count;
    return 2 * block_size(in) + k * k + k;
}

static double *room_of(const influence *in, size_t thread)
{
    return in->room + thread * room_size(in);
}

static emd_block begin(const influence *in, size_t thread, size_t first, size_t count)
{
    return likelihood_begin(in->f.likelihood, thread, in->parameters, true, first, count);
}

static size_t find_equations(const influence *in, const emd_block *run, size_t output, size_t first,
                             row_equations *rows)
{
    rows->of_prediction = room_of(in, run->thread);
    rows->of_scale = in->f.moves_scale ? rows->of_prediction + block_size(in) : NULL;
    return objective_equations(&in->f, run, output, first, rows);
}

static double sum_of_squared_targets(const influence *in, size_t thread, size_t first, size_t stop)
{
    const size_t targets = in->f.free_count * BLOCK_ROWS;
    const emd_block run = begin(in, thread, first, stop - first);
    double sum = 0;
    for (; first < stop; first += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            row_equations rows;
            const size_t count = find_equations(in, &run, output, first, &rows);
            sum += dot_product(count, rows.of_prediction + targets, rows.of_prediction + targets);
            if (rows.of_scale)
                sum += dot_product(count, rows.of_scale + targets, rows.of_scale + targets);
        }
    return sum;
}

/* The root mean square of b. A scale that was given may be far from the noise: in its units every
 * row would then seem an outlier, or none. */
static double measure_noise(const influence *in)
{
    const size_t n = in->f.rows;
    double *sums = in->f.chunks, sum = 0;
#pragma omp parallel for schedule(dynamic) num_threads((int)in->f.likelihood->threads)
    for (size_t first = 0; first < n; first += CHUNK_ROWS)
        sums[first / CHUNK_ROWS] = sum_of_squared_targets(in, (size_t)omp_get_thread_num(), first,
                                                          smaller(first + CHUNK_ROWS, n));
    for (size_t first = 0; first < n; first += CHUNK_ROWS)
        sum += sums[first / CHUNK_ROWS];
    return sum > 0 ? sqrt(sum / (double)in->f.observations) : 1;
}

/* Is the prediction linear in its parameters, under Gaussian noise of known relative size? */
static bool is_linear_least_squares(const emd_model *model)
{
    const bool weights_are_fitted =
        scale_follows_prediction(model) ||
        (model->scale_varies && count_roles(model, ROLE(EMD_SCALE_SHAPE)) > 0);
    return model->law.type->is_least_squares && !weights_are_fitted &&
           count_roles(model, ROLE(EMD_NONLINEAR)) == 0;
}

int influence_open(influence *in, const emd_model *model, const double *parameters, selection part,
                   emd_error *err)
{
    const double per_row =
        model->law.type->has_corner ? CORNER_TOLERANCE_PER_ROW : TOLERANCE_PER_ROW;
    *in = (influence){.parameters = parameters,
                      .tolerance = fmin(per_row * (double)part.count, LARGEST_TOLERANCE),
                      .is_exact = is_linear_least_squares(model)};
    objective *f = &in->f;
    if (objective_open(f, model, part, err))
        return -1;
    if (f->law.type->has_edges)
        f->law = nearly_uniform_law();
    /* Unless the two share a parameter, the information has no term that joins them. */
    objective_vary(f, scale_follows_prediction(model) ? ALL_ROLES : PREDICTION_ROLES);
    memcpy(f->trial->parameters, parameters, model->parameter_count * sizeof *parameters);
    objective_linearise(f, f->trial, true);
    in->room = allocate(f->likelihood->threads * room_size(in), sizeof(double), err);
    in->pivots = allocate(f->likelihood->threads * f->free_count, sizeof(size_t), err);
    if (!in->room || !in->pivots)
        return -1;
    const bool is_in_units = emd_model_fits_scale(model) || model->law.type->has_edges;
    in->noise = is_in_units || in->is_exact ? 1 : measure_noise(in);
    return 0;
}

void influence_close(influence *in)
{
    objective_close(&in->f);
    free(in->room);
    free(in->pivots);
}

/* Replace the columns of A by those of U = A R^-1. */
VECTORISED static void whiten_slopes(size_t k, const double *r, size_t count, double *columns)
{
    for (size_t j = 0; j < k; j++) {
        double *u = columns + j * BLOCK_ROWS;
        for (size_t c = 0; c < j; c++) {
            const double share = r[c * (k + 1) + j], *earlier = columns + c * BLOCK_ROWS;
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                u[i] -= share * earlier[i];
        }
        const double inverse = 1 / r[j * (k + 2)];
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            u[i] *= inverse;
    }
}

static size_t whitened_equations(const influence *in, const emd_block *run, size_t output,
                                 size_t first, row_equations *rows)
{
    const objective *f = &in->f;
    const size_t count = find_equations(in, run, output, first, rows);
    whiten_slopes(f->free_count, f->triangle, count, rows->of_prediction);
    if (rows->of_scale)
        whiten_slopes(f->free_count, f->triangle, count, rows->of_scale);
    return count;
}

/* The dot product of each row of u with the same row of v. */
VECTORISED static void multiply_rows(size_t k, size_t count, const double *u, const double *v,
                                     double *products)
{
    memset(products, 0, count * sizeof *products);
    for (size_t j = 0; j < k; j++) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            products[i] += u[j * BLOCK_ROWS + i] * v[j * BLOCK_ROWS + i];
    }
}

/* A row has two equations, u for its prediction and v for its scale, with the targets a and b.
 * H = [uu uv; uv vv] holds their dot products, and the two move by -H (1 - H)^-1 (a, b). Where
 * the scale stays put, v is 0 and the first move is the familiar -a uu / (1 - uu). */
VECTORISED static void step_rows(const influence *in, size_t count, const row_equations *rows,
                                 double *predictions)
{
    static const double zeros[BLOCK_ROWS];
    const size_t k = in->f.free_count;
    const double *a = rows->of_prediction + k * BLOCK_ROWS, *b = zeros;
    double uu[BLOCK_ROWS], uv[BLOCK_ROWS] = {0}, vv[BLOCK_ROWS] = {0};
    multiply_rows(k, count, rows->of_prediction, rows->of_prediction, uu);
    if (rows->of_scale) {
        multiply_rows(k, count, rows->of_prediction, rows->of_scale, uv);
        multiply_rows(k, count, rows->of_scale, rows->of_scale, vv);
        b = rows->of_scale + k * BLOCK_ROWS;
    }
    const double limit = in->is_exact ? 1 - LITTLE_INFORMATION : in->tolerance;
    const double target_weight = in->is_exact ? 0 : 1 / in->noise;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double determinant = (1 - uu[i]) * (1 - vv[i]) - uv[i] * uv[i];
        const double own = uu[i] * (1 - vv[i]) + uv[i] * uv[i];
        const double move = -(own * a[i] + uv[i] * b[i]) / determinant;
        const double leverage = uu[i] + vv[i];
        const double reach = leverage * target_weight * (fabs(a[i]) + fabs(b[i]));
        const double stepped = rows->predictions[i] + move / rows->weights[i];
        predictions[i] = (leverage > reach ? leverage : reach) <= limit ? stepped : NAN;
    }
}

void influence_of_rows(const influence *in, size_t thread, size_t first, size_t count,
                       double *predictions)
{
    row_equations rows;
    const emd_block run = begin(in, thread, first, count);
    whitened_equations(in, &run, 0, first, &rows);
    step_rows(in, count, &rows, predictions);
}

/* Subtract U'U from the lower triangle of `kept`, and U'b from `step`. */
VECTORISED static void remove_equations(size_t k, size_t count, const double *columns, double *kept,
                                        double *step)
{
    for (size_t j = 0; j < k; j++) {
        const double *u = columns + j * BLOCK_ROWS;
        for (size_t c = 0; c <= j; c++)
            kept[j * k + c] -= dot_product(count, u, columns + c * BLOCK_ROWS);
        step[j] -= dot_product(count, u, columns + k * BLOCK_ROWS);
    }
}

/* Find the group's step in whitened parameters, (1 - U'U)^-1 (-U'b), and judge it. */
static step_outcome find_group_step(const influence *in, const emd_block *run, double *step)
{
    const size_t k = in->f.free_count;
    double *kept = room_of(in, run->thread) + 2 * block_size(in), largest_leverage = 0;
    gsl_matrix_view matrix = gsl_matrix_view_array(kept, k, k);
    gsl_matrix_set_identity(&matrix.matrix);
    memset(step, 0, k * sizeof *step);
    for (size_t done = 0; done < run->count; done += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            row_equations rows;
            const size_t n = whitened_equations(in, run, output, run->first + done, &rows);
            remove_equations(k, n, rows.of_prediction, kept, step);
            if (rows.of_scale)
                remove_equations(k, n, rows.of_scale, kept, step);
            double leverages[BLOCK_ROWS];
            multiply_rows(k, n, rows.of_prediction, rows.of_prediction, leverages);
            for (size_t i = 0; i < n; i++)
                largest_leverage = fmax(largest_leverage, leverages[i]);
        }
    double total_leverage = 0, least_pivot = 1;
    for (size_t j = 0; j < k; j++)
        total_leverage += 1 - kept[j * (k + 1)];
    gsl_permutation pivots = {k, in->pivots + run->thread * k};
    gsl_linalg_pcholesky_decomp(&matrix.matrix, &pivots);
    for (size_t j = 0; j < k; j++)
        least_pivot = fmin(least_pivot, kept[j * (k + 1)]);
    /* In a minimax fit a few rows have all the weight, but others can take their place. */
    const bool is_essential = least_pivot < NO_INFORMATION && !in->f.model->law.type->has_edges;
    if (least_pivot < LITTLE_INFORMATION)
        return is_essential ? STEP_IMPOSSIBLE : STEP_DOUBTFUL;
    gsl_vector_view vector = gsl_vector_view_array(step, k);
    gsl_linalg_pcholesky_svx(&matrix.matrix, &pivots, &vector.vector);

    /* The step's squared length is about the total leverage, unless the group is an outlier. */
    const double squared_length = dot_product(k, step, step) / (in->noise * in->noise);
    const double reach = sqrt(largest_leverage * fmax(squared_length, total_leverage));
    return in->is_exact || reach <= in->tolerance ? STEP_TRUSTED : STEP_DOUBTFUL;
}

VECTORISED static void take_group_step(size_t k, size_t count, const row_equations *rows,
                                       const double *step, double *predictions)
{
    memset(predictions, 0, count * sizeof *predictions);
    for (size_t j = 0; j < k; j++) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            predictions[i] += step[j] * rows->of_prediction[j * BLOCK_ROWS + i];
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        predictions[i] = rows->predictions[i] + predictions[i] / rows->weights[i];
}

step_outcome influence_of_group(const influence *in, size_t thread, size_t first, size_t count,
                                double *predictions)
{
    const size_t k = in->f.free_count;
    double *step = room_of(in, thread) + room_size(in) - k;
    const emd_block run = begin(in, thread, first, count);
    const step_outcome outcome = find_group_step(in, &run, step);
    for (size_t done = 0; outcome == STEP_TRUSTED && done < count; done += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            row_equations rows;
            const size_t n = whitened_equations(in, &run, output, first + done, &rows);
            take_group_step(k, n, &rows, step, predictions + output * in->f.rows + done);
        }
    return outcome;
}
