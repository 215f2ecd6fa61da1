/* The tables that emd-criteria writes. */
#include "cli/criteria-report.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* What the summary shows unless --only chooses. */
static bool is_headline(const report *r, emd_criterion c)
{
    switch (c) {
    case EMD_DIC_PV:
        return !report_has(r, EMD_DIC);
    case EMD_DIC_GELMAN:
    case EMD_WAIC:
    case EMD_LOOIC:
        return false;
    case EMD_P_WAIC:
    case EMD_P_LOO:
    case EMD_K_MAX:
    case EMD_ELPD_DIFF:
    case EMD_STACKING:
    case EMD_PSEUDO_BMA_PLUS:
        return true;
    default:
        return emd_criteria[c].nats != 0;
    }
}

static void write_verdict(emd_writer *writer, const report *r, emd_criterion c)
{
    size_t best = 0, second = 0;
    const bool decided = report_winner(r, c, &best, &second);
    const emd_estimate ratio =
        best != second ? report_ratio(r, c, best, second) : (emd_estimate){false, NAN, NAN};
    emd_writer_text(writer, decided ? r->contenders[best].name : "");
    emd_writer_number(writer, ratio.value);
    emd_writer_number(writer, ratio.se);
}

/* Under a row of differences in nats, that of their standard errors. */
static void write_errors(emd_writer *writer, const report *r, emd_criterion c)
{
    emd_writer_text(writer, c == EMD_ELPD_DIFF ? "se_diff" : "se_diff_waic");
    for (size_t m = 0; m < r->count; m++)
        emd_writer_number(writer, r->contenders[m].found.scores.of[c].se);
    write_verdict(writer, r, c);
}

/* One model has its standard errors; several have the ratio of the best over the next. */
static void write_summary(emd_writer *writer, const report *r)
{
    emd_writer_column(writer, "criterion");
    for (size_t m = 0; m < r->count; m++)
        emd_writer_column(writer, r->contenders[m].name);
    if (r->count > 1)
        emd_writer_columns(writer, 2, (const char *const[]){"favours", "log10_ratio"});
    emd_writer_column(writer, "se");
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++) {
        bool known = false;
        for (size_t m = 0; m < r->count; m++)
            known |= r->contenders[m].found.scores.of[c].known;
        if (!known || !r->wanted[c] || !(r->chosen || is_headline(r, c)))
            continue;
        emd_writer_text(writer, emd_criteria[c].name);
        for (size_t m = 0; m < r->count; m++) {
            const emd_estimate *e = &r->contenders[m].found.scores.of[c];
            emd_writer_number(writer, e->known ? e->value : NAN);
        }
        if (r->count > 1)
            write_verdict(writer, r, c);
        else
            emd_writer_number(writer, r->contenders[0].found.scores.of[c].se);
        if (c == EMD_ELPD_DIFF || c == EMD_ELPD_DIFF_WAIC)
            write_errors(writer, r, c);
    }
}

static void write_values(emd_writer *writer, const report *r)
{
    emd_writer_columns(writer, 4, (const char *const[]){"model", "criterion", "value", "se"});
    for (const contender *m = r->contenders; m < r->contenders + r->count; m++)
        for (emd_criterion c = 0; c < EMD_CRITERIA; c++) {
            const emd_estimate *e = &m->found.scores.of[c];
            emd_writer_rows(writer, r->wanted[c] && e->known,
                            (const emd_series[]){{.text = m->name},
                                                 {.text = emd_criteria[c].name},
                                                 {.values = &e->value},
                                                 {.values = &e->se}});
        }
}

static void write_ratios(emd_writer *writer, const report *r)
{
    emd_writer_columns(writer, 4, (const char *const[]){"criterion", "a", "b", "log10_ratio"});
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++)
        for (size_t pair = 0; pair < r->count * r->count; pair++) {
            const size_t a = pair / r->count, b = pair % r->count;
            if (a >= b || !report_can_compare(r, c, a, b))
                continue;
            emd_writer_text(writer, emd_criteria[c].name);
            emd_writer_text(writer, r->contenders[a].name);
            emd_writer_text(writer, r->contenders[b].name);
            emd_writer_number(writer, report_ratio(r, c, a, b).value);
        }
}

static void write_pointwise(emd_writer *writer, const report *r, const double *numbers)
{
    const emd_assessment *first = &r->contenders[0].found;
    const bool held_out = first->scores.of[EMD_ELPD_KFOLD].known; /* its terms are the lppd */
    const size_t fitted =
        first->points.values[EMD_POINT_ELPD_LOO] ? EMD_POINT_QUANTITIES : EMD_POINT_ELPD_LOO;
    const size_t quantities = held_out ? 1 : fitted;
    const contender *end = r->contenders + r->count;
    for (const contender *m = r->contenders; m < end; m++) {
        emd_writer_record(writer, "draws");
        emd_writer_field(writer, m->name);
        emd_writer_quantity(writer, "count", (double)m->found.points.draws);
        emd_writer_quantity(writer, "k_threshold", emd_pareto_k_threshold(m->found.points.draws));
    }
    emd_writer_columns(writer, 2, (const char *const[]){"model", "observation"});
    emd_writer_columns(writer, quantities,
                       held_out ? &emd_criteria[EMD_ELPD_KFOLD].name : emd_point_names);
    for (const contender *m = r->contenders; m < end; m++) {
        emd_series series[2 + EMD_POINT_QUANTITIES] = {{.text = m->name},
                                                       {.values = numbers, .stride = 1}};
        for (size_t q = 0; q < quantities; q++)
            series[2 + q] = (emd_series){.values = m->found.points.values[q], .stride = 1};
        emd_writer_rows(writer, m->found.points.observations, series);
    }
}

static void write_posterior(emd_writer *writer, const report *r)
{
    emd_writer_columns(writer, 5,
                       (const char *const[]){"model", "parameter", "best", "mean", "sd"});
    for (const contender *m = r->contenders; m < r->contenders + r->count; m++)
        for (size_t j = 0; j < m->model->parameter_count; j++) {
            const emd_parameter_summary *p = &m->found.parameters[j];
            emd_writer_rows(writer, 1,
                            (const emd_series[]){{.text = m->name},
                                                 {.text = m->model->parameters[j].name},
                                                 {.values = &p->best},
                                                 {.values = &p->mean},
                                                 {.values = &p->sd}});
        }
}

static int write_points(emd_writer *writer, const report *r, emd_error *err)
{
    const emd_pointwise *points = &r->contenders[0].found.points;
    double *numbers = allocate(points->observations, sizeof *numbers, err);
    if (!numbers)
        return -1;
    for (size_t i = 0; i < points->observations; i++)
        numbers[i] = (double)i + 1;
    write_pointwise(writer, r, numbers);
    free(numbers);
    return 0;
}

int report_write(cli *app, const criteria_settings *set, const report *r)
{
    static void (*const tables[])(emd_writer *,
                                  const report *) = {[PRINT_SUMMARY] = write_summary,
                                                     [PRINT_VALUES] = write_values,
                                                     [PRINT_RATIOS] = write_ratios,
                                                     [PRINT_POSTERIOR] = write_posterior};
    const int print = set->print.index;
    emd_writer *writer =
        cli_write_results(app, print == PRINT_SUMMARY ? "criteria" : set->print.names[print]);
    if (!writer || (print == PRINT_POINTWISE && write_points(writer, r, &app->err)))
        return -1;
    if (print != PRINT_POINTWISE)
        tables[print](writer, r);
    const bool on_terminal = !app->output_path && isatty(STDOUT_FILENO);
    for (const remark *note = r->remarks; note < r->remarks + r->remark_count; note++) {
        emd_writer_note(writer, "%s", note->text);
        if (note->is_alert && !on_terminal)
            cli_warn(app, "%s", note->text);
    }
    return 0;
}
