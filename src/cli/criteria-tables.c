/* The tables that emd-criteria writes. */
#include "cli/criteria.h"
#include "cli/support.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_in_summary(const emd_report *r, const emd_criterion *c)
{
    if (emd_report_known(r, c) == 0)
        return false;
    if (r->settings.only_count > 0 || c->prominence == EMD_HEADLINE)
        return true;
    return c->stands_in_for &&
           emd_report_known(r, emd_criterion_named(c->stands_in_for)) < r->count;
}

static void write_ranking(emd_writer *writer, const emd_report *r, const emd_criterion *c)
{
    const emd_ranking ranking = emd_report_ranking(r, c);
    emd_writer_text(writer, ranking.decided ? r->names[ranking.best] : "");
    emd_writer_number(writer, ranking.ratio.value);
    emd_writer_number(writer, ranking.ratio.se);
}

/* One model has its standard errors; several have the ratio of the best over the next. */
static void write_summary(emd_writer *writer, const emd_report *r)
{
    emd_writer_column(writer, "criterion");
    emd_writer_columns(writer, r->count, (const char *const *)r->names);
    if (r->count > 1)
        emd_writer_columns(writer, 2, (const char *const[]){"favours", "log10_ratio"});
    emd_writer_column(writer, "se");
    for (const emd_criterion *c = emd_criteria; c->name; c++) {
        if (!is_in_summary(r, c))
            continue;
        emd_writer_text(writer, c->name);
        for (size_t m = 0; m < r->count; m++)
            emd_writer_number(writer, emd_report_value(r, c, m).value);
        if (r->count > 1)
            write_ranking(writer, r, c);
        else
            emd_writer_number(writer, emd_report_value(r, c, 0).se);
        if (!c->error_name)
            continue;
        emd_writer_text(writer, c->error_name);
        for (size_t m = 0; m < r->count; m++)
            emd_writer_number(writer, emd_report_value(r, c, m).se);
        write_ranking(writer, r, c);
    }
}

static void write_values(emd_writer *writer, const emd_report *r)
{
    emd_writer_columns(writer, 4, (const char *const[]){"model", "criterion", "value", "se"});
    for (size_t m = 0; m < r->count; m++)
        for (const emd_criterion *c = emd_criteria; c->name; c++) {
            const emd_estimate estimate = emd_report_value(r, c, m);
            if (!estimate.known)
                continue;
            emd_writer_text(writer, r->names[m]);
            emd_writer_text(writer, c->name);
            emd_writer_number(writer, estimate.value);
            emd_writer_number(writer, estimate.se);
        }
}

static void write_ratios(emd_writer *writer, const emd_report *r)
{
    emd_writer_columns(writer, 4, (const char *const[]){"criterion", "a", "b", "log10_ratio"});
    for (const emd_criterion *c = emd_criteria; c->name; c++)
        for (size_t a = 0; a < r->count && !emd_report_repeats(r, c); a++)
            for (size_t b = a + 1; b < r->count; b++) {
                const emd_estimate ratio = emd_report_ratio(r, c, a, b);
                if (!ratio.known)
                    continue;
                emd_writer_text(writer, c->name);
                emd_writer_text(writer, r->names[a]);
                emd_writer_text(writer, r->names[b]);
                emd_writer_number(writer, ratio.value);
            }
}

static void write_pointwise(emd_writer *writer, const emd_report *r, const double *numbers)
{
    const bool held_out = r->settings.held_out; /* the terms of elpd_kfold are the lppd */
    const size_t fitted = r->needs & EMD_NEEDS_LOO ? EMD_POINT_QUANTITIES : EMD_POINT_ELPD_LOO;
    const size_t quantities = held_out ? 1 : fitted;
    for (size_t m = 0; m < r->count; m++) {
        const size_t draws = r->models[m].points.draws;
        emd_writer_record(writer, "draws");
        emd_writer_field(writer, r->names[m]);
        emd_writer_quantity(writer, "count", (double)draws);
        emd_writer_quantity(writer, "k_threshold", emd_pareto_k_threshold(draws));
    }
    emd_writer_columns(writer, 2, (const char *const[]){"model", "observation"});
    emd_writer_columns(writer, quantities,
                       held_out ? (const char *const[]){"elpd_kfold"} : emd_point_names);
    for (size_t m = 0; m < r->count; m++) {
        const emd_pointwise *points = &r->models[m].points;
        emd_series series[2 + EMD_POINT_QUANTITIES] = {{.text = r->names[m]},
                                                       {.values = numbers, .stride = 1}};
        for (size_t q = 0; q < quantities; q++)
            series[2 + q] = (emd_series){.values = points->values[q], .stride = 1};
        emd_writer_rows(writer, points->observations, series);
    }
}

static int write_points(emd_writer *writer, const emd_report *r, emd_error *err)
{
    double *numbers = allocate(r->models->observations, sizeof *numbers, err);
    if (!numbers)
        return -1;
    for (size_t i = 0; i < r->models->observations; i++)
        numbers[i] = (double)i + 1;
    write_pointwise(writer, r, numbers);
    free(numbers);
    return 0;
}

static void write_posterior(emd_writer *writer, const emd_report *r)
{
    emd_writer_columns(writer, 5,
                       (const char *const[]){"model", "parameter", "best", "mean", "sd"});
    for (const emd_assessment *m = r->models; m < r->models + r->count; m++)
        for (size_t j = 0; j < m->model->parameter_count; j++) {
            emd_writer_text(writer, m->model->name);
            emd_writer_text(writer, m->model->parameters[j].name);
            emd_writer_number(writer, m->parameters[j].best);
            emd_writer_number(writer, m->parameters[j].mean);
            emd_writer_number(writer, m->parameters[j].sd);
        }
}

static void write_draws(emd_writer *writer, const emd_report *r)
{
    emd_writer_columns(writer, 4, (const char *const[]){"model", "draw", "parameter", "value"});
    for (const emd_assessment *m = r->models; m < r->models + r->count; m++)
        for (size_t s = 0; s < m->draw_count; s++)
            for (size_t j = 0; j < m->parameter_count; j++) {
                emd_writer_text(writer, m->model->name);
                emd_writer_number(writer, (double)s + 1);
                emd_writer_text(writer, m->model->parameters[j].name);
                emd_writer_number(writer, m->draws[s * m->parameter_count + j]);
            }
}

/* The remark, with the options that would help. */
static void word_remark(const emd_report *r, const emd_remark *remark, char *text, size_t size)
{
    static const char *const advice[EMD_REMARK_KINDS] = {
        [EMD_REMARK_NO_TEST] = " (--test).",
        [EMD_REMARK_NO_COUNT] = " (--parameters).",
        [EMD_REMARK_SLOW_MIXING] = "; raise --live and compare seeds",
        [EMD_REMARK_NOT_CONVERGED] = "; use --evidence nested",
        [EMD_REMARK_HIGH_K] = "; see --print pointwise"};
    const emd_model *model = r->models[remark->model].model;
    if (remark->kind == EMD_REMARK_NO_PRIOR) {
        snprintf(text, size, "%s: skipped the evidence, DIC, WAIC and LOO: %s has no --prior",
                 model->name, emd_missing_prior(model)->name);
        return;
    }
    const bool can_refit = remark->kind == EMD_REMARK_HIGH_K && !model;
    snprintf(text, size, "%s%s%s", remark->text, advice[remark->kind] ? advice[remark->kind] : "",
             can_refit ? ", and refit for --exact or --held-out" : "");
}

int write_report(cli *app, const cli_choice *print, const emd_report *r)
{
    static void (*const tables[])(emd_writer *,
                                  const emd_report *) = {[PRINT_SUMMARY] = write_summary,
                                                         [PRINT_VALUES] = write_values,
                                                         [PRINT_RATIOS] = write_ratios,
                                                         [PRINT_POSTERIOR] = write_posterior,
                                                         [PRINT_DRAWS] = write_draws};
    emd_writer *writer = cli_write_results(
        app, print->index == PRINT_SUMMARY ? "criteria" : print->names[print->index]);
    if (!writer)
        return -1;
    if (print->index != PRINT_POINTWISE)
        tables[print->index](writer, r);
    else if (write_points(writer, r, &app->err))
        return -1;
    const bool on_terminal = !app->output_path && isatty(STDOUT_FILENO);
    for (size_t i = 0; i < r->remark_count; i++) {
        char text[4096];
        word_remark(r, &r->remarks[i], text, sizeof text);
        emd_writer_note(writer, "%s", text);
        if (r->remarks[i].is_alert && !on_terminal)
            cli_warn(app, "%s", text);
    }
    return 0;
}
