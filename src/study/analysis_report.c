#include <emd/analysis_report.h>

#include "core/memory.h"
#include "core/text.h"
#include "plot/document.h"
#include "study/fit_figures.h"
#include "table/writing.h"

#include <emd/intervals.h>
#include <emd/number.h>
#include <emd/plot.h>
#include <emd/studies.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALIBRATIONS = 6, MOST_COLUMNS = 16, CAPTION_BYTES = 1024 };
enum { MODEL, PARAMETER, VALUE, ERROR, LOW, HIGH, PARAMETER_COLUMNS };

typedef struct {
    document doc;
    const emd_analysis *analysis;
    emd_context *context;
    size_t figures; /* so far */
} report;

static int add_text(report *r, text_role role, const char *text)
{
    return r->doc.format->text(&r->doc, role, text);
}

static int add_verdicts(report *r)
{
    const emd_analysis *a = r->analysis;
    bool is_numeric[MOST_COLUMNS] = {0};
    for (size_t c = 1; c + 1 < a->table_columns; c++)
        is_numeric[c] = true;
    const text_table table = {a->table_rows, a->table_columns, (const char *const *)a->table,
                              is_numeric};
    return r->doc.format->table(&r->doc, &table);
}

static int add_paragraphs(report *r, emd_topic first, emd_topic last)
{
    for (size_t i = 0; i < r->analysis->paragraph_count; i++) {
        const emd_paragraph *paragraph = &r->analysis->paragraphs[i];
        const text_role role = paragraph->topic == EMD_ON_TABLE ? TEXT_CAPTION : TEXT_BODY;
        if (paragraph->topic >= first && paragraph->topic <= last &&
            add_text(r, role, paragraph->text))
            return -1;
    }
    return 0;
}

/* Fill in a figure, and give its caption. */
typedef int figure_maker(const report *r, emd_figure *figure, const char **caption);

static fitted_models models_of(const emd_analysis *a)
{
    return (fitted_models){&a->predictions, a->set ? a->set->observed : "Observed", a->set,
                           a->data};
}

static int make_fits(const report *r, emd_figure *figure, const char **caption)
{
    const fitted_models models = models_of(r->analysis);
    return draw_fitted_models(figure, &models, caption, r->context, r->doc.err);
}

static int make_residuals(const report *r, emd_figure *figure, const char **caption)
{
    const fitted_models models = models_of(r->analysis);
    return draw_residuals(figure, &models, caption, r->context, r->doc.err);
}

static int make_risks(const report *r, emd_figure *figure, const char **caption)
{
    *caption = "The risk, or expected loss, that each model might have in a replication. The worse "
               "a model predicts its own losses, the wider its distribution. To be ruled out, it "
               "must lie almost wholly to the right of another.";
    const emd_judgement *judgement = &r->analysis->judgement;
    const emd_comparison *comparison = judgement->comparisons;
    const size_t count = smaller(comparison->count, MOST_MODELS_DRAWN);
    const size_t rows = count * comparison->paths;
    double *models = allocate(rows, sizeof *models, r->doc.err);
    if (!models)
        return -1;
    const char *names[MOST_MODELS_DRAWN];
    for (size_t m = 0; m < count; m++) {
        names[m] = judgement->candidates.items[m].name;
        for (size_t path = 0; path < comparison->paths; path++)
            models[m * comparison->paths + path] = (double)m;
    }
    const emd_column columns[] = {{"model", models, count, names},
                                  {"R", .values = comparison->risks}};
    const emd_table table = {rows, COUNT_OF(columns), columns, .kind = "samples"};
    const int status =
        emd_plot_table(figure, &table, &(emd_plot_options){.from = NAN, .to = NAN}, r->doc.err);
    free(models);
    return status;
}

static int make_calibration(const report *r, emd_figure *figure, const char **caption)
{
    *caption = "Calibration of the sensitivity c, for the best model against its rivals. In "
               "simulated experiments, B is the claimed chance that the first model is the better, "
               "and the height of a curve is how often it was. A safe c keeps its curve out of the "
               "shaded regions.";
    const emd_panels *all = &r->analysis->panels;
    return emd_calibration_figure(figure, smaller(all->count, MOST_CALIBRATIONS), all->panels,
                                  EMD_PDF, r->doc.err);
}

/* It shows so many of `count` models or pairs. */
static int add_figure(report *r, figure_maker *make, size_t most, size_t count)
{
    const char *words;
    emd_figure *figure = emd_figure_new(r->doc.err);
    int status = figure ? make(r, figure, &words) : -1;
    if (status == 0) {
        char caption[CAPTION_BYTES];
        snprintf(caption, sizeof caption, "Figure %zu. %s", ++r->figures, words);
        if (count > most)
            append_text(caption, sizeof caption, " Only the first %zu of %zu are shown.", most,
                        count);
        status = r->doc.format->figure(&r->doc, figure, caption);
    }
    emd_figure_free(figure);
    return status;
}

/* Profiles may move a fit to a higher maximum, which would no longer be the one that was judged.
 * Then, and where they fail or are slow, the intervals are Wald's. Returns 1 for those, 0 or -1. */
static int find_intervals(const report *r, size_t m, emd_interval *intervals)
{
    const emd_analysis *a = r->analysis;
    const emd_model *model = a->set->models[m];
    const emd_fit *judged = &a->set->fits[m];
    if (emd_profile_is_quick(model, a->data->rows)) {
        emd_fit fit;
        emd_context step = emd_context_step(r->context, 0);
        int status = emd_model_fit_from(model, a->data, judged->parameters, &fit, r->doc.err);
        const double maximum = fit.log_likelihood;
        if (status == 0)
            status = emd_profile_intervals(model, a->data, &fit, EMD_DEFAULT_LEVEL, intervals,
                                           &step, r->doc.err);
        const bool has_moved = fit.log_likelihood > maximum;
        emd_fit_free(&fit);
        if (status && r->doc.err->cause != EMD_BAD_DATA)
            return -1;
        if (status == 0 && !has_moved)
            return 0;
    }
    emd_wald_intervals(model, judged, a->data->rows, EMD_DEFAULT_LEVEL, intervals);
    return 1;
}

typedef struct {
    char of[PARAMETER_COLUMNS][EMD_NUMBER_SIZE];
} rounded_row;

static int add_parameters(report *r)
{
    static const char *const header[] = {"model", "parameter", "value", "se", "low", "high"};
    static const bool is_numeric[] = {false, false, true, true, true, true};
    const emd_model_set *set = r->analysis->set;
    size_t rows = 1;
    for (size_t m = 0; m < set->count; m++)
        rows += set->models[m]->parameter_count;
    if (rows == 1)
        return 0;
    int status = -1;
    const char **cells = allocate(rows, sizeof header, r->doc.err);
    rounded_row *numbers = cells ? allocate(rows, sizeof *numbers, r->doc.err) : NULL;
    emd_interval *intervals = numbers ? allocate(rows, sizeof *intervals, r->doc.err) : NULL;
    if (!intervals)
        goto done;
    memcpy(cells, header, sizeof header);
    char caption[CAPTION_BYTES] = "Maximum-likelihood values, their standard errors, and 95% "
                                  "confidence intervals from the profile likelihood.";
    for (size_t m = 0, row = 1; m < set->count; m++) {
        const emd_model *model = set->models[m];
        const int is_wald = find_intervals(r, m, intervals);
        if (is_wald < 0)
            goto done;
        if (is_wald)
            append_text(caption, sizeof caption, " Those of %.60s are Wald's.", model->name);
        for (size_t j = 0; j < model->parameter_count; j++, row++) {
            const double values[] = {[VALUE] = set->fits[m].parameters[j],
                                     set->fits[m].errors[j],
                                     intervals[j].low.value,
                                     intervals[j].high.value};
            const char **cell = cells + row * PARAMETER_COLUMNS;
            cell[MODEL] = j == 0 ? model->name : "";
            cell[PARAMETER] = model->parameters[j].name;
            for (size_t c = VALUE; c < PARAMETER_COLUMNS; c++) {
                layout_round(values[c], numbers[row].of[c]);
                cell[c] = numbers[row].of[c];
            }
        }
    }
    if (add_text(r, TEXT_HEADING, "Parameters") ||
        r->doc.format->table(&r->doc, &(text_table){rows, PARAMETER_COLUMNS, cells, is_numeric}))
        goto done;
    status = add_text(r, TEXT_CAPTION, caption);
done:
    free(intervals);
    free(numbers);
    free(cells);
    return status;
}

static int add_sections(report *r)
{
    const emd_analysis *a = r->analysis;
    const size_t models = a->predictions.count;
    char title[256] = "Comparison of models";
    const char *source = a->settings.source, *slash = source ? strrchr(source, '/') : NULL;
    if (source)
        append_text(title, sizeof title, ": %.200s", slash ? slash + 1 : source);
    if (r->doc.format->begin(&r->doc, title) || add_text(r, TEXT_TITLE, title))
        return -1;
    if (add_paragraphs(r, EMD_ON_DATA, EMD_ON_VERDICT) || add_verdicts(r) ||
        add_paragraphs(r, EMD_ON_TABLE, EMD_ON_CAUTION))
        return -1;
    if (add_figure(r, make_fits, MOST_MODELS_DRAWN, models) ||
        add_figure(r, make_residuals, MOST_MODELS_DRAWN, models) ||
        add_figure(r, make_risks, MOST_MODELS_DRAWN, models))
        return -1;
    if (a->panels.count > 0 && add_figure(r, make_calibration, MOST_CALIBRATIONS, a->panels.count))
        return -1;
    if (a->set && add_parameters(r))
        return -1;
    if (add_text(r, TEXT_HEADING, "Methods") || add_text(r, TEXT_BODY, a->methods))
        return -1;
    return r->doc.format->end(&r->doc);
}

int emd_analysis_report(const emd_analysis *analysis, emd_report_type type,
                        const char *const *folders, FILE *out, emd_context *context, emd_error *err)
{
    const document_format *format = type == EMD_REPORT_PDF ? &pdf_document : &html_document;
    report r = {{format, folders, out, .err = err}, analysis, context, 0};
    const int status = add_sections(&r);
    if (format->release)
        format->release(r.doc.state);
    return status;
}
