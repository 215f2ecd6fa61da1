#include "study/fit_figures.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/text.h"
#include "plot/curves.h"
#include "study/regressors.h"

#include <emd/intervals.h>
#include <emd/random.h>
#include <gsl/gsl_sort_double.h>
#include <stdlib.h>
#include <string.h>

enum { GRID = 480, MOST_BINS = 40, FEW_POINTS = 60, MANY_POINTS = 600 };

typedef struct {
    chart ch;
    const fitted_models *of;
    const emd_prediction_table *table;
    size_t models, outputs; /* that are drawn */
    regressors regressors;
} drawing;

/* `d->ch.x` is for free(), also after a failure. */
static int begin_drawing(drawing *d, emd_figure *figure, const fitted_models *of, emd_error *err)
{
    static const emd_plot_options no_options = {.from = NAN, .to = NAN};
    const size_t room = larger(of->predictions->rows, GRID);
    *d = (drawing){
        .ch = {figure, &no_options, .err = err},
        .of = of,
        .table = of->predictions,
        .models = smaller(of->set ? of->set->count : of->predictions->count, MOST_MODELS_DRAWN),
        .outputs = emd_prediction_table_outputs(of->predictions)};
    if (!(d->ch.x = allocate(room, 5 * sizeof(double), err)))
        return -1;
    d->ch.y = d->ch.x + room;
    d->ch.z = d->ch.y + room;
    d->ch.scratch = d->ch.z + room;
    return of->set ? find_regressors(of->set, of->data, &d->regressors, err) : 0;
}

static const char *output_name(const drawing *d, size_t output)
{
    return d->outputs > 1 ? d->table->outputs[output] : d->of->observed;
}

static emd_prediction part_of(const drawing *d, size_t model, size_t output)
{
    return emd_prediction_table_part(d->table, &d->table->models[model].prediction, output);
}

/* Successes are drawn as a share of their trials, which is what a model predicts. */
static double observation(const drawing *d, const emd_prediction *part, size_t output, size_t row)
{
    const double value = d->table->observed[output * d->table->rows + row];
    return part->trials ? value / part->trials[row] : value;
}

static void add_points(drawing *d, size_t n, double hue, range axis)
{
    gsl_sort2(d->ch.x, 1, d->ch.y, 1, n);
    curves_points(&d->ch,
                  n > MANY_POINTS  ? "dots"
                  : n > FEW_POINTS ? "points"
                                   : "spots",
                  hue, n, axis);
    curves_beyond(&d->ch, hue, n, axis);
}

/* Every other line is dashed, so that neighbours differ in grey too. */
static const char *look_of(size_t model)
{
    return model % 2 ? "dashed" : "line";
}

static void add_model_keys(const drawing *d)
{
    for (size_t m = 0; m < d->models; m++)
        emd_figure_key(d->ch.figure, d->table->models[m].name,
                       m % 2 ? EMD_KEY_DASHED : EMD_KEY_LINE, "hue(%zu)", m + 1);
}

/* Each model's curve, low and high: a value for each output, case and point of the grid. */
typedef struct {
    double x[GRID];
    size_t count;
    double *values;
} bands;

enum { CURVE, LOW, HIGH, NEW_LOW, NEW_HIGH, BAND_PARTS };

static double *band_part(const bands *b, size_t model, size_t part)
{
    return b->values + (model * BAND_PARTS + part) * b->count;
}

/* The rows to predict are each case's first row, with x running over the grid. */
static int predict_bands(const drawing *d, bands *b, emd_context *context)
{
    const emd_table *data = d->of->data;
    const regressors *found = &d->regressors;
    const size_t rows = found->case_count * GRID;
    const range span = range_with(EMPTY_RANGE, data->rows, found->x->values);
    for (size_t i = 0; i < GRID; i++)
        b->x[i] = fmin(span.low + (span.high - span.low) * (double)i / (GRID - 1), span.high);
    b->count = rows * d->outputs;
    b->values = allocate(d->models * BAND_PARTS, b->count * sizeof(double), d->ch.err);
    emd_column *columns = b->values ? allocate(data->width, sizeof *columns, d->ch.err) : NULL;
    double *cells = columns ? allocate(data->width, rows * sizeof *cells, d->ch.err) : NULL;
    int status = cells ? 0 : -1;
    for (size_t c = 0; status == 0 && c < data->width; c++) {
        const emd_column *column = &data->columns[c];
        for (size_t row = 0; row < rows; row++)
            cells[c * rows + row] = column == found->x
                                        ? b->x[row % GRID]
                                        : column->values[found->first_rows[row / GRID]];
        columns[c] = *column;
        columns[c].values = cells + c * rows;
    }
    const emd_table wanted = {rows, data->width, columns, .file = data->file};
    for (size_t m = 0; status == 0 && m < d->models; m++) {
        const emd_bands parts = {band_part(b, m, CURVE), band_part(b, m, LOW),
                                 band_part(b, m, HIGH), band_part(b, m, NEW_LOW),
                                 band_part(b, m, NEW_HIGH)};
        emd_context step = emd_context_step(context, 0);
        status = emd_predict_bands(d->of->set->models[m], &d->of->set->fits[m], data->rows, &wanted,
                                   EMD_DEFAULT_LEVEL, &parts, &step, d->ch.err);
    }
    free(cells);
    free(columns);
    return status;
}

static size_t gather_case(drawing *d, size_t output, size_t index, bool censored)
{
    const emd_prediction part = part_of(d, 0, output);
    size_t n = 0;
    for (size_t row = 0; row < d->table->rows; row++)
        if (is_in_case(&d->regressors, index, row) &&
            censored == (part.censored && part.censored[row] != 0)) {
            d->ch.x[n] = d->regressors.x->values[row];
            d->ch.y[n++] = observation(d, &part, output, row);
        }
    return n;
}

static void draw_case(drawing *d, const bands *b, size_t output, size_t index, range ys)
{
    chart *ch = &d->ch;
    const size_t first = (output * d->regressors.case_count + index) * GRID;
    for (size_t m = 0; m < d->models; m++) {
        const double *low = band_part(b, m, LOW) + first, *high = band_part(b, m, HIGH) + first;
        curves_series(ch, "band", (double)m + 1);
        for (size_t i = 0; i < GRID; i++)
            if (!isnan(low[i]) && !isnan(high[i]))
                EMD_FIGURE_ROW(ch->figure, b->x[i], fmin(fmax(low[i], ys.low), ys.high),
                               fmax(fmin(high[i], ys.high), ys.low));
    }
    add_points(d, gather_case(d, output, index, false),
               d->table->rows > MANY_POINTS ? HUE_GREY : HUE_INK, ys);
    const size_t censored = gather_case(d, output, index, true);
    gsl_sort2(ch->x, 1, ch->y, 1, censored);
    curves_points(ch, "censored", HUE_GREY, censored, ys);
    for (size_t m = 0; m < d->models; m++) {
        curves_series(ch, look_of(m), (double)m + 1);
        for (size_t i = 0; i < GRID; i++)
            EMD_FIGURE_ROW(ch->figure, b->x[i], band_part(b, m, CURVE)[first + i]);
    }
    char label[LABEL_BYTES] = "";
    if (d->outputs > 1)
        append_text(label, sizeof label, "%s", output_name(d, output));
    append_case(&d->regressors, index, label, sizeof label);
    curves_panel(ch, label, NULL, range_padded((range){b->x[0], b->x[GRID - 1]}, 0.03), ys);
}

static int draw_curves(drawing *d, const bands *b)
{
    const size_t panels = d->outputs * d->regressors.case_count;
    char y_label[LABEL_BYTES];
    snprintf(y_label, sizeof y_label, "%s%s", d->outputs > 1 ? "Observed" : d->of->observed,
             part_of(d, 0, 0).trials ? ", as a share" : "");
    const curves_layout layout = {.panels = panels,
                                  .columns = panels > 4 ? 3 : 0,
                                  .most_series = panels * (2 * d->models + 3),
                                  .x_label = d->regressors.x->name,
                                  .y_label = y_label};
    if (curves_begin(&d->ch, &layout))
        return -1;
    add_model_keys(d);
    for (size_t output = 0; output < d->outputs; output++) {
        const emd_prediction part = part_of(d, 0, output);
        range ys = EMPTY_RANGE;
        for (size_t row = 0; row < d->table->rows; row++)
            ys = range_including(ys, observation(d, &part, output, row));
        for (size_t index = 0; index < d->regressors.case_count; index++)
            draw_case(d, b, output, index, range_padded(ys, 0.08));
    }
    return 0;
}

/* Add the outline of a histogram of density, and return its height. Counts have whole bins. */
static double add_histogram(drawing *d, const double *observed, range span, bool of_counts)
{
    const size_t rows = d->table->rows;
    double width = (span.high - span.low) / fmin(ceil(2 * sqrt((double)rows)), MOST_BINS);
    width = of_counts ? ceil(width) : width;
    double heights[MOST_BINS] = {0}, top = 0;
    for (size_t row = 0; row < rows; row++)
        heights[smaller((size_t)((observed[row] - span.low) / width), MOST_BINS - 1)] +=
            1 / (width * (double)rows);
    curves_series(&d->ch, "density", HUE_INK);
    for (size_t bin = 0; bin < MOST_BINS; bin++) {
        EMD_FIGURE_ROW(d->ch.figure, span.low + (double)bin * width, heights[bin]);
        EMD_FIGURE_ROW(d->ch.figure, span.low + (double)(bin + 1) * width, heights[bin]);
        top = fmax(top, heights[bin]);
    }
    return top;
}

/* Add one model's density, and give its peak. */
static int add_density(drawing *d, size_t model, size_t output, range span, double *peak)
{
    const emd_model *fitted = d->of->set->models[model];
    const emd_table one_row = {1, d->of->data->width, d->of->data->columns,
                               .file = d->of->data->file};
    double *centres = d->ch.scratch, *scales = centres + d->outputs;
    if (emd_model_predict(fitted, d->of->set->fits[model].parameters, &one_row, centres, scales,
                          d->ch.err))
        return -1;
    curves_series(&d->ch, look_of(model), (double)model + 1);
    for (size_t i = 0; i < GRID; i++) {
        double x = span.low + (span.high - span.low) * ((double)i + 0.5) / GRID, loss;
        x = emd_law_is_discrete(&fitted->law) ? round(x) : x;
        const emd_law_rows row = {1, &x, &centres[output], .scale = scales[output],
                                  .trials = part_of(d, model, output).trials};
        size_t refused;
        emd_error outside;
        if (emd_law_check_observations(&fitted->law, &row, &refused, &outside))
            continue;
        fitted->law.type->losses(&fitted->law, &row, &loss);
        EMD_FIGURE_ROW(d->ch.figure, x, exp(-loss));
        *peak = fmax(*peak, exp(-loss));
    }
    return 0;
}

static int draw_densities(drawing *d)
{
    const bool of_counts = emd_law_is_discrete(&d->of->set->models[0]->law);
    const curves_layout layout = {.panels = d->outputs,
                                  .most_series = d->outputs * (d->models + 1),
                                  .x_label = d->outputs > 1 ? "Observed" : d->of->observed,
                                  .y_label = of_counts ? "Probability" : "Density"};
    if (curves_begin(&d->ch, &layout))
        return -1;
    add_model_keys(d);
    for (size_t output = 0; output < d->outputs; output++) {
        const double *observed = d->table->observed + output * d->table->rows;
        range span = range_with(EMPTY_RANGE, d->table->rows, observed);
        span = of_counts ? (range){span.low - 0.5, span.high + 0.5} : range_padded(span, 1e-6);
        const double top = add_histogram(d, observed, span, of_counts);
        span = range_padded(span, 0.05);
        double peak = top;
        for (size_t m = 0; m < d->models; m++)
            if (add_density(d, m, output, span, &peak))
                return -1;
        curves_panel(&d->ch, d->outputs > 1 ? output_name(d, output) : "", NULL, span,
                     (range){0, 1.06 * fmin(peak, 2 * top)});
    }
    return 0;
}

/* A panel for each model and output, with two series of points and a guide. */
static int begin_panels(drawing *d, const char *x_label, const char *y_label)
{
    d->models = smaller(d->models, larger(EMD_MAX_FIGURE_PANELS / d->outputs, 1));
    const size_t panels = d->models * d->outputs;
    return curves_begin(&d->ch, &(curves_layout){.panels = panels,
                                                 .columns = panels > 4 ? 3 : 0,
                                                 .most_series = 3 * panels,
                                                 .x_label = x_label,
                                                 .y_label = y_label});
}

static void end_panel(drawing *d, size_t model, size_t output, range xs, range ys)
{
    char label[LABEL_BYTES];
    snprintf(label, sizeof label, d->outputs > 1 ? "%s: %s" : "%s", d->table->models[model].name,
             output_name(d, output));
    curves_panel(&d->ch, label, NULL, xs, ys);
}

/* In-sample predictions where they are known, since held-out ones lean away from their rows. */
static const double *fitted_values(const drawing *d, size_t model, size_t output)
{
    const double *fitted = d->table->models[model].fitted;
    return fitted ? fitted + output * d->table->rows : part_of(d, model, output).values;
}

static int draw_against_predictions(drawing *d)
{
    if (begin_panels(d, "Predicted", d->outputs > 1 ? "Observed" : d->of->observed))
        return -1;
    const size_t rows = d->table->rows;
    for (size_t output = 0; output < d->outputs; output++) {
        range xs = EMPTY_RANGE;
        for (size_t m = 0; m < d->models; m++)
            xs = range_with(xs, rows, fitted_values(d, m, output));
        xs = range_padded(xs, 0.05);
        for (size_t m = 0; m < d->models; m++) {
            const emd_prediction part = part_of(d, m, output);
            memcpy(d->ch.x, fitted_values(d, m, output), rows * sizeof *d->ch.x);
            for (size_t row = 0; row < rows; row++)
                d->ch.y[row] = observation(d, &part, output, row);
            const range ys = range_padded(range_with(EMPTY_RANGE, rows, d->ch.y), 0.05);
            add_points(d, rows, (double)m + 1, ys);
            curves_series(&d->ch, "guide", HUE_INK);
            EMD_FIGURE_ROW(d->ch.figure, xs.low, xs.low);
            EMD_FIGURE_ROW(d->ch.figure, xs.high, xs.high);
            end_panel(d, m, output, xs, ys);
        }
    }
    return 0;
}

int draw_fitted_models(emd_figure *figure, const fitted_models *models, const char **caption,
                       emd_context *context, emd_error *err)
{
    drawing d;
    bands b = {0};
    int status = begin_drawing(&d, figure, models, err);
    if (status)
        goto done;
    const regressors *found = &d.regressors;
    bool has_curves = found->x && found->case_count > 0 &&
                      found->case_count * d.outputs <= 2 * (size_t)MOST_CASES;
    if (has_curves && predict_bands(&d, &b, context)) {
        has_curves = false; /* as a rule, a model is undefined somewhere between the rows */
        status = err->cause == EMD_BAD_DATA ? 0 : -1;
        if (status)
            goto done;
    }
    if (has_curves) {
        *caption = part_of(&d, 0, 0).censored
                       ? "The data, and each fit with its 95% confidence band. Triangles are "
                         "censored: the true value is at least that high."
                       : "The data, and each fit with its 95% confidence band.";
        status = draw_curves(&d, &b);
    } else if (models->set && !found->x && found->other_count == 0) {
        *caption = part_of(&d, 0, 0).censored
                       ? "The fitted distributions, and the values as recorded, censored or not."
                       : "The data, and the fitted distributions.";
        status = draw_densities(&d);
    } else {
        *caption = "The observations against the predictions. On the dotted line they are equal.";
        status = draw_against_predictions(&d);
    }
done:
    free(b.values);
    free(d.ch.x);
    return status;
}

int draw_residuals(emd_figure *figure, const fitted_models *models, const char **caption,
                   emd_context *context, emd_error *err)
{
    *caption = "Quantile residuals of the predictions that were judged. If a model and its noise "
               "are right, they scatter about 0 with no pattern, and 95% lie within 2. Triangles "
               "lie beyond the axis.";
    drawing d;
    int status = begin_drawing(&d, figure, models, err);
    const emd_column *x = d.regressors.x;
    if (status == 0)
        status = begin_panels(&d, x ? x->name : "Row", "Residual");
    const size_t rows = d.table->rows;
    const range ys = {-4.2, 4.2};
    for (size_t panel = 0; status == 0 && panel < d.models * d.outputs; panel++) {
        const size_t m = panel % d.models, output = panel / d.models;
        const emd_prediction part = part_of(&d, m, output);
        emd_stream stream;
        emd_prediction_quantile_residuals(
            &part, d.table->observed + output * rows,
            emd_stream_start(&stream, context_seed(context), "residuals", "", output), d.ch.y);
        for (size_t row = 0; row < rows; row++)
            d.ch.x[row] = x ? x->values[row] : (double)row + 1;
        const range xs = range_padded(range_with(EMPTY_RANGE, rows, d.ch.x), 0.03);
        add_points(&d, rows, (double)m + 1, ys);
        curves_level(&d.ch, 0, xs);
        end_panel(&d, m, output, xs, ys);
    }
    free(d.ch.x);
    return status;
}
