#include "model/influence.h"

#include "core/memory.h"
#include "model/dot.h"
#include "model/link.h"
#include "model/minimax.h"
#include "model/triangle.h"

#include <float.h>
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
 * while in large ones, where a row counts for little, few rows need them. Each refit's cost grows
 * with p too, and so, beyond a few parameters, does the tolerance. */
#define TOLERANCE_PER_ROW 2e-5
#define LARGEST_TOLERANCE 0.1
#define FEW_PARAMETERS 5.0

/* A loss with a corner makes the fit jump from corner to corner, so that a step is only right on
 * average. */
#define CORNER_TOLERANCE_PER_ROW 4e-6

/* A rare event's prediction is small beside its noise. Its logarithm is trusted to move so far. */
#define LARGEST_LINKED_MOVE 0.6

/* A thread's own memory, for k free parameters. */
typedef struct {
    double *prediction_slopes, *scale_slopes; /* k columns of BLOCK_ROWS each */
    double *equations;                        /* k + 1 such columns: U, then b */
    double *few;                              /* up to k rows of [U b] */
    double *kept;                             /* a square of width k */
    double *step, *solution;                  /* k each */
} room;

static size_t room_size(size_t k)
{
    return (3 * k + 1) * BLOCK_ROWS + k * (2 * k + 3);
}

static room room_of(const influence *in, size_t thread)
{
    const size_t k = in->f.free_count;
    room r = {.prediction_slopes = in->room + thread * room_size(k)};
    r.scale_slopes = r.prediction_slopes + k * BLOCK_ROWS;
    r.equations = r.scale_slopes + k * BLOCK_ROWS;
    r.few = r.equations + (k + 1) * BLOCK_ROWS;
    r.kept = r.few + k * (k + 1);
    r.step = r.kept + k * k;
    r.solution = r.step + k;
    return r;
}

static emd_block begin(const influence *in, size_t thread, size_t first, size_t count)
{
    return likelihood_begin(in->f.likelihood, thread, in->parameters, true, first, count);
}

/* A block of rows. With g and s for the slopes of the prediction and the scale, times R^-1, a row
 * of U is u = first.weight g + first.cross s, and another is v = second.weight s. */
typedef struct {
    linear_block linear;
    equation_terms first, second; /* the second only if the scale moves */
    const double *g, *s;          /* in the thread's room; likewise */
} whitened_block;

static void find_terms(const influence *in, const emd_block *run, size_t output, size_t first,
                       whitened_block *block)
{
    block->linear = likelihood_linearise(in->f.likelihood, run, output, first);
    objective_terms(&in->f, &block->linear.rows, true, in->f.moves_scale, &block->first,
                    &block->second);
    if (!block->first.has_cross)
        memset(block->first.cross, 0, block->linear.rows.count * sizeof(double));
}

static double sum_of_squared_targets(const influence *in, size_t thread, size_t first, size_t stop)
{
    const emd_block run = begin(in, thread, first, stop - first);
    double sum = 0;
    for (; first < stop; first += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            whitened_block block;
            find_terms(in, &run, output, first, &block);
            const size_t count = block.linear.rows.count;
            sum += dot_product(count, block.first.target, block.first.target);
            if (in->f.moves_scale)
                sum += dot_product(count, block.second.target, block.second.target);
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

/* Is the prediction linear in unbounded parameters, under Gaussian noise of known relative size? */
static bool is_linear_least_squares(const emd_model *model)
{
    for (size_t j = 0; j < model->parameter_count; j++) {
        const emd_parameter *parameter = &model->parameters[j];
        const bool is_bounded = isfinite(parameter->low) || isfinite(parameter->high);
        if (parameter->role == EMD_NONLINEAR || (parameter->role == EMD_LINEAR && is_bounded))
            return false;
    }
    const bool weights_are_fitted =
        scale_follows_prediction(model) ||
        (model->scale_varies && count_roles(model, ROLE(EMD_SCALE_SHAPE)) > 0);
    return model->law.type->is_least_squares && !weights_are_fitted && !model->censored;
}

static double find_tolerance(const emd_model *model, size_t rows)
{
    if (model->law.type->has_edges) /* the few rows that carry a minimax fit are far beyond it */
        return LARGEST_TOLERANCE;
    const double per_row =
        model->law.type->has_corner ? CORNER_TOLERANCE_PER_ROW : TOLERANCE_PER_ROW;
    const double size = fmax((double)count_roles(model, PREDICTION_ROLES) / FEW_PARAMETERS, 1);
    return fmin(per_row * (double)rows * size * size, LARGEST_TOLERANCE);
}

/* The scale stays put unless the information joins it to the prediction. */
static void choose_parameters(objective *f, const double *parameters)
{
    const emd_model *model = f->model;
    const bool are_joined =
        scale_follows_prediction(model) || model->censored || f->law.type->score_correlation;
    objective_vary(f, are_joined ? ALL_ROLES : PREDICTION_ROLES);
    for (size_t j = 0; j < model->parameter_count; j++)
        if (emd_parameter_on_bound(&model->parameters[j], parameters[j]))
            objective_hold(f, j);
}

int influence_open(influence *in, const emd_model *model, const double *parameters, selection part,
                   emd_error *err)
{
    *in = (influence){.parameters = parameters,
                      .tolerance = find_tolerance(model, part.count),
                      .is_exact = is_linear_least_squares(model)};
    objective *f = &in->f;
    if (objective_open(f, model, part, err))
        return -1;
    if (f->law.type->has_edges)
        f->law = nearly_uniform_law();
    choose_parameters(f, parameters);
    const size_t k = f->free_count, p = model->parameter_count;
    in->inverse = allocate(k * p, sizeof(double), err);
    in->room = allocate(f->likelihood->threads * room_size(k), sizeof(double), err);
    in->pivots = allocate(f->likelihood->threads * k, sizeof(size_t), err);
    if (!in->inverse || !in->room || !in->pivots)
        return -1;
    const fit_point fit = {.parameters = (double *)parameters};
    objective_linearise(f, &fit, true);
    if (model->censored && is_smooth(&f->law))
        objective_observe(f, &fit);
    for (size_t j = 0; j < k; j++) {
        for (size_t i = 0; i < k; i++)
            f->step[i] = i == j;
        triangle_divide(k, f->triangle, false, f->step);
        for (size_t i = 0; i < k; i++)
            in->inverse[j * p + f->free[i]] = f->step[i];
    }
    const bool noise_is_known =
        emd_model_fits_scale(model) || in->is_exact || model->law.type->has_edges;
    in->noise = noise_is_known ? 1 : measure_noise(in);
    return 0;
}

void influence_close(influence *in)
{
    objective_close(&in->f);
    free(in->inverse);
    free(in->room);
    free(in->pivots);
}

/* The slopes of the scale, or of the prediction, times R^-1. A factor costs as much as one column
 * of slopes. One that is not finite, as that of x^b at x = 0, is taken as 0. */
VECTORISED static void whiten_slopes(const influence *in, const linear_block *block, bool of_scale,
                                     double *columns)
{
    const size_t k = in->f.free_count, p = in->f.model->parameter_count, n = block->rows.count;
    for (size_t j = 0; j < k; j++)
        memset(columns + j * BLOCK_ROWS, 0, n * sizeof *columns);
    for (const emd_slopes *c = block->columns; c < block->columns + block->column_count; c++) {
        const double *given = of_scale ? c->of_scale : c->of_prediction;
        if (!given)
            continue;
        double slopes[BLOCK_ROWS];
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            slopes[i] = fabs(given[i]) <= DBL_MAX ? given[i] : 0;
        const uint32_t *levels = c->levels;
        for (size_t j = 0; j < k; j++) {
            const double *shares = in->inverse + j * p + c->parameter, share = shares[0];
            double *column = columns + j * BLOCK_ROWS;
            if (levels) {
#pragma omp simd
                for (size_t i = 0; i < n; i++)
                    column[i] += shares[(int)levels[i]] * slopes[i];
            } else if (share != 0) {
#pragma omp simd
                for (size_t i = 0; i < n; i++)
                    column[i] += share * slopes[i];
            }
        }
    }
}

static void whiten_block(const influence *in, const emd_block *run, size_t output, size_t first,
                         whitened_block *block)
{
    const room r = room_of(in, run->thread);
    find_terms(in, run, output, first, block);
    whiten_slopes(in, &block->linear, false, r.prediction_slopes);
    if (in->f.moves_scale)
        whiten_slopes(in, &block->linear, true, r.scale_slopes);
    block->g = r.prediction_slopes;
    block->s = r.scale_slopes;
}

/* The prediction after a move along its slopes, or NaN if that is too far to be trusted. */
static double trusted_move(emd_domain domain, double prediction, double move)
{
    if (domain == EMD_ANY_NUMBER || move == 0)
        return prediction + move;
    const double linked = move / link_slope(domain, prediction);
    return fabs(linked) <= LARGEST_LINKED_MOVE ? link_move(domain, prediction, linked) : NAN;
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

/* A row's equations u and v have the targets a and b, and H = [uu uv; uv vv] holds their dot
 * products. Its prediction moves by -(gu, gv) (1 - H)^-1 (a, b). Where the scale stays put, v is 0
 * and that is the familiar -a gu / (1 - uu). A doubtful move is given as NaN. */
VECTORISED static void find_row_moves(const influence *in, const whitened_block *block,
                                      double *moves)
{
    static const double zeros[BLOCK_ROWS];
    const size_t k = in->f.free_count, count = block->linear.rows.count;
    const double *weight = block->first.weight, *cross = block->first.cross;
    const double *a = block->first.target, *b = zeros, *scale_weight = zeros;
    double gg[BLOCK_ROWS], gs[BLOCK_ROWS] = {0}, ss[BLOCK_ROWS] = {0};
    multiply_rows(k, count, block->g, block->g, gg);
    if (in->f.moves_scale) {
        multiply_rows(k, count, block->g, block->s, gs);
        multiply_rows(k, count, block->s, block->s, ss);
        b = block->second.target;
        scale_weight = block->second.weight;
    }
    const double limit = in->is_exact ? 1 - LITTLE_INFORMATION : in->tolerance;
    const double target_weight = in->is_exact ? 0 : 1 / in->noise;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double gu = weight[i] * gg[i] + cross[i] * gs[i], gv = scale_weight[i] * gs[i];
        const double su = weight[i] * gs[i] + cross[i] * ss[i];
        const double uu = weight[i] * gu + cross[i] * su, uv = scale_weight[i] * su;
        const double vv = scale_weight[i] * scale_weight[i] * ss[i];
        const double determinant = (1 - uu) * (1 - vv) - uv * uv;
        const double along_u = (1 - vv) * a[i] + uv * b[i], along_v = uv * a[i] + (1 - uu) * b[i];
        const double move = -(gu * along_u + gv * along_v) / determinant;
        const double leverage = uu + vv;
        const double reach = leverage * target_weight * (fabs(a[i]) + fabs(b[i]));
        moves[i] = (leverage > reach ? leverage : reach) <= limit ? move : NAN;
    }
}

void influence_of_rows(const influence *in, size_t thread, size_t first, size_t count,
                       double *predictions)
{
    whitened_block block;
    const emd_block run = begin(in, thread, first, count);
    whiten_block(in, &run, 0, first, &block);
    find_row_moves(in, &block, predictions);
    const emd_domain domain = in->f.law.type->predictions;
    for (size_t i = 0; i < count; i++)
        predictions[i] = trusted_move(domain, block.linear.rows.predicted[i], predictions[i]);
}

/* Write the columns of U and b, for the block's first equations or else its second. */
VECTORISED static void form_whitened_equations(const influence *in, const whitened_block *block,
                                               bool is_second, double *columns)
{
    const size_t k = in->f.free_count, n = block->linear.rows.count;
    const equation_terms *terms = is_second ? &block->second : &block->first;
    const double *slopes = is_second ? block->s : block->g;
    const bool has_cross = !is_second && terms->has_cross;
    for (size_t at = 0; at < k * BLOCK_ROWS; at += BLOCK_ROWS) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            columns[at + i] = terms->weight[i] * slopes[at + i] +
                              (has_cross ? terms->cross[i] * block->s[at + i] : 0);
    }
    memcpy(columns + k * BLOCK_ROWS, terms->target, n * sizeof *columns);
}

/* Subtract U'U from the lower triangle of `kept`, and U'b from `right`. */
VECTORISED static void remove_equations(size_t k, size_t count, const double *columns, double *kept,
                                        double *right)
{
    for (size_t j = 0; j < k; j++) {
        const double *u = columns + j * BLOCK_ROWS;
        for (size_t c = 0; c <= j; c++)
            kept[j * k + c] -= dot_product(count, u, columns + c * BLOCK_ROWS);
        right[j] -= dot_product(count, u, columns + k * BLOCK_ROWS);
    }
}

/* The same for UU' and b, of width `size`, by appending to the `done` equations in r->few. */
static void remove_few_equations(size_t k, size_t size, size_t done, size_t count, const room *r)
{
    for (size_t i = done; i < done + count; i++) {
        double *u = r->few + i * (k + 1);
        for (size_t j = 0; j <= k; j++)
            u[j] = r->equations[j * BLOCK_ROWS + i - done];
        for (size_t c = 0; c <= i; c++)
            r->kept[i * size + c] -= dot_product(k, u, r->few + c * (k + 1));
        r->solution[i] = -u[k];
    }
}

/* Set up the group's step, -(1 - U'U)^-1 U'b. With fewer equations than parameters, that is quicker
 * as -U' (1 - UU')^-1 b, and `size` is their number. Returns the largest leverage of a row. */
static double remove_group(const influence *in, const emd_block *run, size_t size, const room *r)
{
    const size_t k = in->f.free_count;
    memset(r->kept, 0, size * size * sizeof *r->kept);
    for (size_t j = 0; j < size; j++) {
        r->kept[j * (size + 1)] = 1;
        r->solution[j] = 0;
    }
    double largest_leverage = 0;
    size_t equations = 0;
    for (size_t done = 0; done < run->count; done += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            whitened_block block;
            whiten_block(in, run, output, run->first + done, &block);
            const size_t n = block.linear.rows.count;
            for (int is_second = 0; is_second <= in->f.moves_scale; is_second++) {
                form_whitened_equations(in, &block, is_second, r->equations);
                if (size < k)
                    remove_few_equations(k, size, equations, n, r);
                else
                    remove_equations(k, n, r->equations, r->kept, r->solution);
                equations += n;
                double leverages[BLOCK_ROWS];
                multiply_rows(k, n, r->equations, r->equations, leverages);
                for (size_t i = 0; i < n; i++)
                    largest_leverage = fmax(largest_leverage, leverages[i]);
            }
        }
    return largest_leverage;
}

/* Find the group's step in whitened parameters, unless it is impossible, and judge it. */
static step_outcome find_group_step(const influence *in, const emd_block *run, const room *r)
{
    const size_t k = in->f.free_count;
    if (k == 0)
        return STEP_TRUSTED;
    const size_t per_row = in->f.model->output_count * (in->f.moves_scale ? 2 : 1);
    const size_t size = smaller(k, run->count * per_row);
    const double largest_leverage = remove_group(in, run, size, r);
    double total_leverage = 0, least_pivot = 1;
    for (size_t j = 0; j < size; j++)
        total_leverage += 1 - r->kept[j * (size + 1)];
    gsl_matrix_view matrix = gsl_matrix_view_array(r->kept, size, size);
    gsl_permutation pivots = {size, in->pivots + run->thread * k};
    gsl_linalg_pcholesky_decomp(&matrix.matrix, &pivots);
    for (size_t j = 0; j < size; j++)
        least_pivot = fmin(least_pivot, r->kept[j * (size + 1)]);
    memset(r->step, 0, k * sizeof *r->step);
    /* A censored row's share is approximate, and in a minimax fit other rows can take one's place.
     */
    const bool is_sure = !in->f.model->censored && !in->f.model->law.type->has_edges;
    if (least_pivot < NO_INFORMATION)
        return is_sure ? STEP_IMPOSSIBLE : STEP_DOUBTFUL;
    gsl_vector_view vector = gsl_vector_view_array(r->solution, size);
    gsl_linalg_pcholesky_svx(&matrix.matrix, &pivots, &vector.vector);
    if (size == k)
        memcpy(r->step, r->solution, k * sizeof *r->step);
    for (size_t i = 0; size < k && i < size; i++)
        for (size_t j = 0; j < k; j++)
            r->step[j] += r->solution[i] * r->few[i * (k + 1) + j];
    if (least_pivot < LITTLE_INFORMATION)
        return STEP_DOUBTFUL;

    /* The step's squared length is about the total leverage, unless the group is an outlier. */
    const double squared_length = dot_product(k, r->step, r->step) / (in->noise * in->noise);
    const double reach = sqrt(largest_leverage * fmax(squared_length, total_leverage));
    return in->is_exact || reach <= in->tolerance ? STEP_TRUSTED : STEP_DOUBTFUL;
}

VECTORISED static void find_group_moves(size_t k, size_t count, const double *slopes,
                                        const double *step, double *moves)
{
    memset(moves, 0, count * sizeof *moves);
    for (size_t j = 0; j < k; j++) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            moves[i] += step[j] * slopes[j * BLOCK_ROWS + i];
    }
}

/* A move of any length, cut down to a factor of 2n: n rows cannot show an event to be rarer than
 * about half of one among them. */
static double limited_move(const influence *in, double prediction, double move)
{
    const emd_domain domain = in->f.law.type->predictions;
    const double limit = log(2 * (double)in->f.rows);
    const double linked = move / link_slope(domain, prediction);
    return link_move(domain, prediction, fmin(fmax(linked, -limit), limit));
}

/* Take the step for all the predictions, and return whether each move is trusted; or else, however
 * far it goes, `only_for_missing` ones. */
static bool take_group_step(const influence *in, const emd_block *run, const double *step,
                            bool only_for_missing, double *predictions)
{
    bool is_trusted = true;
    for (size_t done = 0; done < run->count; done += BLOCK_ROWS)
        for (size_t output = 0; output < in->f.model->output_count; output++) {
            whitened_block block;
            whiten_block(in, run, output, run->first + done, &block);
            const emd_law_rows *rows = &block.linear.rows;
            double moves[BLOCK_ROWS], *out = predictions + output * in->f.rows + done;
            find_group_moves(in->f.free_count, rows->count, block.g, step, moves);
            for (size_t i = 0; i < rows->count; i++) {
                if (!only_for_missing)
                    out[i] =
                        trusted_move(in->f.law.type->predictions, rows->predicted[i], moves[i]);
                else if (isnan(out[i]))
                    out[i] = limited_move(in, rows->predicted[i], moves[i]);
                is_trusted = is_trusted && !isnan(out[i]);
            }
        }
    return is_trusted;
}

step_outcome influence_of_group(const influence *in, size_t thread, size_t first, size_t count,
                                double *predictions)
{
    const room r = room_of(in, thread);
    const emd_block run = begin(in, thread, first, count);
    const step_outcome outcome = find_group_step(in, &run, &r);
    if (outcome != STEP_TRUSTED)
        return outcome;
    return take_group_step(in, &run, r.step, false, predictions) ? STEP_TRUSTED : STEP_DOUBTFUL;
}

void influence_fill_group(const influence *in, size_t first, size_t count, double *predictions)
{
    const room r = room_of(in, 0);
    const emd_block run = begin(in, 0, first, count);
    find_group_step(in, &run, &r);
    take_group_step(in, &run, r.step, true, predictions);
}
