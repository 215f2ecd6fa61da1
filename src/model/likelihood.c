#include "model/likelihood.h"

#include "core/memory.h"
#include "core/vector.h"
#include "law/rows.h"

#include <emd/censoring.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Central differences are most accurate at a relative step of about the cube root of the rounding
 * error. A step that changes no result by LEAST_CHANGE of itself is lost in rounding. */
#define DIFFERENCE_STEP 6e-6
#define LEAST_CHANGE 1e-9

/* A thread's room has the predictor's two blocks. For finite differences, two more blocks follow
 * for each parameter, and then the shifted parameters. */
enum { PAIR_OF_BLOCKS = 2 * BLOCK_ROWS };

size_t threads_for_rows(size_t rows)
{
    return rows < THREADED_ROWS ? 1 : (size_t)omp_get_max_threads();
}

/* The selected rows of a column: in `copy`, or the table's own if that is NULL. */
static const double *take_column(const emd_likelihood *l, const char *name, double *copy,
                                 emd_error *err)
{
    const emd_column *column = emd_table_column(l->part.table, name);
    if (!column) {
        emd_error_set(err, EMD_BAD_DATA, "no column is named \"%.100s\"", name);
        return NULL;
    }
    if (column->levels && !l->model->reads_text) {
        emd_error_set(err, EMD_BAD_DATA, "column \"%.100s\" holds text, not numbers", name);
        return NULL;
    }
    for (size_t i = 0; copy && i < l->part.count; i++)
        copy[i] = column->values[table_row(&l->part, i)];
    return copy ? copy : column->values;
}

static int take_columns(emd_likelihood *l, size_t outputs, emd_error *err)
{
    const emd_model *model = l->model;
    const size_t n = l->part.count;
    const size_t copied_inputs = l->part.rows ? model->input_count : 0;
    const size_t copied_outputs = l->part.rows || outputs > 1 ? outputs : 0;
    const size_t copied_flags = model->censored ? copied_outputs : 0;
    l->inputs = allocate(model->input_count, sizeof *l->inputs, err);
    l->copies = allocate((copied_inputs + copied_outputs + copied_flags) * n, sizeof(double), err);
    if (!l->inputs || !l->copies)
        return -1;
    for (size_t c = 0; c < model->input_count; c++) {
        double *copy = copied_inputs ? l->copies + c * n : NULL;
        l->inputs[c] = take_column(l, model->inputs[c], copy, err);
        if (!l->inputs[c])
            return -1;
    }
    for (size_t c = outputs; c-- > 0;) {
        double *copy = copied_outputs ? l->copies + (copied_inputs + c) * n : NULL;
        l->observed = take_column(l, model->outputs[c], copy, err);
        if (!l->observed)
            return -1;
        if (!model->censored)
            continue;
        l->censored = take_column(l, model->censored, copy ? copy + outputs * n : NULL, err);
        if (!l->censored)
            return -1;
    }
    return 0;
}

static int open_predictor(emd_likelihood *l, likelihood_use use, emd_error *err)
{
    const emd_predictor *predictor = l->model->predictor;
    const size_t differenced =
        (use & FOR_BANDS) && !predictor->jacobian ? l->model->parameter_count : 0;
    l->room_size = (1 + differenced) * PAIR_OF_BLOCKS + differenced;
    l->rooms = allocate(l->threads * l->room_size, sizeof(double), err);
    l->differences = allocate(l->threads * differenced, sizeof *l->differences, err);
    if (!l->rooms || !l->differences)
        return -1;
    l->workspace = l->model->definition;
    if (!predictor->open)
        return 0;
    l->setup = (emd_predictor_setup){l->part.count, l->inputs,  l->part.table,
                                     l->part.rows,  l->threads, (use & FOR_BANDS) != 0};
    l->workspace = predictor->open(l->model->definition, &l->setup, err);
    l->is_open = l->workspace != NULL;
    return l->is_open ? 0 : -1;
}

emd_likelihood *likelihood_open(const emd_model *model, selection part, likelihood_use use,
                                size_t threads, emd_error *err)
{
    if (model->output_count == 0) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "the model has no output");
        return NULL;
    }
    emd_likelihood *l = allocate(1, sizeof *l, err);
    if (!l)
        return NULL;
    *l = (emd_likelihood){model, part, .threads = threads};
    if (take_columns(l, use & FOR_LOSSES ? model->output_count : 0, err) ||
        open_predictor(l, use, err)) {
        emd_likelihood_free(l);
        return NULL;
    }
    return l;
}

emd_likelihood *emd_likelihood_new(const emd_model *model, const emd_table *data, size_t threads,
                                   emd_error *err)
{
    emd_likelihood *l = likelihood_open(model, all_rows(data), FOR_LOSSES, threads, err);
    if (l && likelihood_check(l, err)) {
        emd_likelihood_free(l);
        return NULL;
    }
    return l;
}

void emd_likelihood_free(emd_likelihood *likelihood)
{
    if (!likelihood)
        return;
    if (likelihood->is_open && likelihood->model->predictor->close)
        likelihood->model->predictor->close(likelihood->workspace);
    free(likelihood->inputs);
    free(likelihood->copies);
    free(likelihood->rooms);
    free(likelihood->differences);
    free(likelihood);
}

bool is_within_bounds(const emd_model *model, const double *parameters)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (parameters[j] < model->parameters[j].low || parameters[j] > model->parameters[j].high)
            return false;
    return true;
}

emd_block likelihood_begin(const emd_likelihood *l, size_t thread, const double *parameters,
                           bool jacobian, size_t first, size_t count)
{
    const emd_predictor *predictor = l->model->predictor;
    const emd_block run = {.thread = thread,
                           .parameters = parameters,
                           .jacobian = jacobian && predictor->jacobian,
                           .first = first,
                           .count = count,
                           .inputs = l->inputs,
                           .room = l->rooms + thread * l->room_size,
                           .is_rough = l->is_rough};
    if (predictor->begin)
        predictor->begin(l->workspace, &run);
    return run;
}

/* Field by field: a copy of the whole would wait for the stores that have just made the run. */
INLINE emd_block block_of(const emd_block *run, size_t output, size_t first)
{
    return (emd_block){.thread = run->thread,
                       .parameters = run->parameters,
                       .jacobian = run->jacobian,
                       .output = output,
                       .first = first,
                       .count = smaller(BLOCK_ROWS, run->first + run->count - first),
                       .inputs = run->inputs,
                       .room = run->room};
}

/* Add what a predictor leaves out. */
INLINE void add_observations(const emd_likelihood *l, const emd_block *block, emd_law_rows *rows)
{
    const size_t at = block->output * l->part.count + block->first;
    rows->count = block->count;
    rows->observed = l->observed ? l->observed + at : NULL;
    rows->censored = l->censored ? l->censored + at : NULL;
}

emd_law_rows likelihood_predict(const emd_likelihood *l, const emd_block *run, size_t output,
                                size_t first)
{
    const emd_block block = block_of(run, output, first);
    emd_law_rows rows = l->model->predictor->predict(l->workspace, &block);
    add_observations(l, &block, &rows);
    return rows;
}

/* The number of trials comes from the predictor, but from none of its parameters. */
static int check_block(const emd_likelihood *l, const emd_block *run, size_t output, size_t first,
                       size_t *line, emd_error *err)
{
    const emd_law *law = &l->model->law;
    const emd_block block = block_of(run, output, first);
    emd_law_rows rows = {0};
    if (law->type->has_trials)
        rows = l->model->predictor->predict(l->workspace, &block);
    add_observations(l, &block, &rows);
    size_t row;
    if (emd_law_check_observations(law, &rows, &row, err) == 0)
        return 0;
    *line = emd_table_line(l->part.table, table_row(&l->part, first + row));
    return EMD_FAIL_IN(err, "column \"%.100s\"", l->model->outputs[output]);
}

/* `*line` is set only if an observation is at fault. */
static int check_blocks(const emd_likelihood *l, size_t *line, emd_error *err)
{
    if (l->model->law.type->observations == EMD_ANY_NUMBER)
        return 0;
    double *zeros = allocate(l->model->parameter_count, sizeof *zeros, err);
    if (!zeros)
        return -1;
    const emd_block run = likelihood_begin(l, 0, zeros, false, 0, l->part.count);
    int status = 0;
    for (size_t first = 0; status == 0 && first < run.count; first += BLOCK_ROWS)
        for (size_t output = 0; status == 0 && output < l->model->output_count; output++)
            status = check_block(l, &run, output, first, line, err);
    free(zeros);
    return status;
}

int likelihood_check(const emd_likelihood *l, emd_error *err)
{
    size_t line = 0;
    const int status = check_blocks(l, &line, err);
    return line > 0 ? EMD_FAIL_IN(err, "line %zu", line) : status;
}

int check_support(const emd_model *model, const emd_table *data, emd_error *err)
{
    if (model->law.type->observations == EMD_ANY_NUMBER)
        return 0;
    emd_likelihood *l = likelihood_open(model, all_rows(data), FOR_LOSSES, 1, err);
    size_t line = 0;
    const int status = l ? check_blocks(l, &line, err) : -1;
    emd_likelihood_free(l);
    if (line == 0)
        return status;
    return EMD_FAIL_IN(err, "%s:%zu: model \"%.100s\"", data->file ? data->file : "data", line,
                       model->name);
}

/* Copy the predictions, and unless `scales` is NULL a scale for each row. */
static void store_rows(const emd_law_rows *rows, double *predictions, double *scales)
{
    memcpy(predictions, rows->predicted, rows->count * sizeof(double));
    for (size_t i = 0; scales && i < rows->count; i++)
        scales[i] = scale_of_row(rows, i);
}

/* Store a block's predictions, and a block further on its scales. */
static void predict_at(const emd_likelihood *l, const emd_block *block, const double *parameters,
                       double *pair)
{
    const emd_block run =
        likelihood_begin(l, block->thread, parameters, false, block->first, block->count);
    const emd_law_rows rows = likelihood_predict(l, &run, block->output, block->first);
    store_rows(&rows, pair, pair + BLOCK_ROWS);
}

/* The slopes by parameter j, from a step either way within its bounds. Returns whether they stand
 * clear of rounding. */
static bool difference(const emd_likelihood *l, const emd_block *block, double *shifted, size_t j,
                       double step, double *pair)
{
    const double value = shifted[j];
    const double low = fmax(value - step, l->model->parameters[j].low);
    const double high = fmin(value + step, l->model->parameters[j].high);
    double below[PAIR_OF_BLOCKS];
    shifted[j] = low;
    predict_at(l, block, shifted, below);
    shifted[j] = high;
    predict_at(l, block, shifted, pair);
    shifted[j] = value;
    bool is_clear = false;
    for (size_t half = 0; half < PAIR_OF_BLOCKS; half += BLOCK_ROWS)
        for (size_t i = half; i < half + block->count; i++) {
            is_clear |= fabs(pair[i] - below[i]) > LEAST_CHANGE * fabs(below[i]);
            pair[i] = (pair[i] - below[i]) / (high - low);
        }
    return is_clear;
}

static const emd_slopes *find_differences(const emd_likelihood *l, const emd_block *block)
{
    const size_t p = l->model->parameter_count;
    emd_slopes *columns = l->differences + block->thread * p;
    double *shifted = block->room + (1 + p) * PAIR_OF_BLOCKS;
    memcpy(shifted, block->parameters, p * sizeof *shifted);
    for (size_t j = 0; j < p; j++) {
        double *pair = block->room + (1 + j) * PAIR_OF_BLOCKS;
        const double size = fabs(shifted[j]);
        const bool is_clear =
            size > 0 && difference(l, block, shifted, j, DIFFERENCE_STEP * size, pair);
        if (!is_clear && size < 1)
            difference(l, block, shifted, j, DIFFERENCE_STEP, pair);
        columns[j] = (emd_slopes){j, NULL, pair, pair + BLOCK_ROWS};
    }
    return columns;
}

linear_block likelihood_linearise(const emd_likelihood *l, const emd_block *run, size_t output,
                                  size_t first)
{
    const emd_predictor *predictor = l->model->predictor;
    const emd_block block = block_of(run, output, first);
    linear_block result;
    if (predictor->jacobian) {
        result.rows = likelihood_predict(l, run, output, first);
        result.column_count = predictor->jacobian(l->workspace, &block, &result.columns);
        return result;
    }
    result.columns = find_differences(l, &block);
    result.column_count = l->model->parameter_count;
    const emd_block again =
        likelihood_begin(l, run->thread, run->parameters, false, first, block.count);
    result.rows = likelihood_predict(l, &again, output, first);
    return result;
}

int predict_selection(const emd_model *model, const double *parameters, selection part,
                      double *predictions, double *scales, size_t stride, emd_error *err)
{
    const size_t n = part.count;
    emd_likelihood *l = likelihood_open(model, part, FOR_PREDICTIONS, threads_for_rows(n), err);
    if (!l)
        return -1;
#pragma omp parallel num_threads((int)l->threads)
    {
        const size_t thread = (size_t)omp_get_thread_num();
        const emd_block run = likelihood_begin(l, thread, parameters, false, 0, n);
#pragma omp for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)
        for (size_t first = 0; first < n; first += BLOCK_ROWS)
            for (size_t output = 0; output < model->output_count; output++) {
                const emd_law_rows rows = likelihood_predict(l, &run, output, first);
                const size_t at = output * stride + first;
                store_rows(&rows, predictions + at, scales ? scales + at : NULL);
            }
    }
    emd_likelihood_free(l);
    return 0;
}

int emd_model_predict(const emd_model *model, const double *parameters, const emd_table *data,
                      double *predictions, double *scales, emd_error *err)
{
    return predict_selection(model, parameters, all_rows(data), predictions, scales, data->rows,
                             err);
}

VECTORISED static void subtract_losses(size_t n, const double *losses, const double *from,
                                       double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = from[i] - losses[i];
}

void emd_likelihood_rows(const emd_likelihood *likelihood, size_t thread, const double *parameters,
                         size_t first, size_t count, double *values)
{
    static const double zeros[BLOCK_ROWS];
    const emd_model *model = likelihood->model;
    const emd_block run = likelihood_begin(likelihood, thread, parameters, false, first, count);
    for (size_t done = 0; done < count; done += BLOCK_ROWS)
        for (size_t output = 0; output < model->output_count; output++) {
            const emd_law_rows rows = likelihood_predict(likelihood, &run, output, first + done);
            double losses[BLOCK_ROWS];
            emd_censored_losses(&model->law, &rows, losses);
            subtract_losses(rows.count, losses, output > 0 ? values + done : zeros, values + done);
        }
}

double likelihood_loss(const emd_likelihood *l, const emd_law *law, const emd_block *run)
{
    const size_t stop = run->first + run->count;
    double loss = 0;
    for (size_t first = run->first; first < stop && !isnan(loss); first += BLOCK_ROWS)
        for (size_t output = 0; output < l->model->output_count; output++) {
            const emd_block block = block_of(run, output, first);
            emd_law_rows rows = l->model->predictor->predict(l->workspace, &block);
            add_observations(l, &block, &rows);
            loss += emd_censored_total_loss(law, &rows);
        }
    return loss;
}

double emd_likelihood_total(const emd_likelihood *likelihood, size_t thread,
                            const double *parameters)
{
    if (!is_within_bounds(likelihood->model, parameters))
        return -INFINITY;
    const emd_block run =
        likelihood_begin(likelihood, thread, parameters, false, 0, likelihood->part.count);
    const double loss = likelihood_loss(likelihood, &likelihood->model->law, &run);
    return isfinite(loss) ? -loss : -INFINITY;
}
