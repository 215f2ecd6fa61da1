/* emd-criteria on files of log-likelihoods: which files are which model, and their criteria.
 * One model's matrix is in memory at a time. */
#include "cli/criteria-report.h"

#include "core/memory.h"
#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What tells the chains of one CmdStan run from other models. */
typedef struct {
    char model[EMD_SETTING_SIZE], data[EMD_SETTING_SIZE];
    const char *path;
    size_t stem; /* the length of the path without the chain's number; 0 if it has none */
} stan_run;

typedef struct {
    cli *app;
    const criteria_settings *set;
    report *report;
    emd_draws draws; /* of the last model added */
    const char *first_file;
    stan_run run; /* of the last file, if it stood alone as an operand */
    emd_progress *progress;
} intake;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : cli_input_name(path);
}

static size_t without_extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot > name && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name);
}

static stan_run identify_run(const emd_reader *reader, const char *path)
{
    stan_run run = {.path = path};
    emd_stan_setting(reader, "file", run.data);
    const size_t end = without_extension(path);
    size_t stem = end;
    while (stem > 0 && path[stem - 1] >= '0' && path[stem - 1] <= '9')
        stem--;
    if (*emd_stan_setting(reader, "model", run.model) && stem < end && stem > 1 &&
        strchr("-_.", path[stem - 1]) && path[stem - 2] != '/')
        run.stem = stem - 1;
    return run;
}

static bool is_next_chain(const stan_run *before, const stan_run *run)
{
    return run->stem > 0 && run->stem == before->stem &&
           strncmp(run->path, before->path, run->stem) == 0 &&
           strcmp(run->path, before->path) != 0 && strcmp(run->model, before->model) == 0 &&
           strcmp(run->data, before->data) == 0;
}

static int reorder(emd_pointwise *points, const size_t *order, emd_error *err)
{
    for (size_t q = 0; q < EMD_POINT_QUANTITIES && points->values[q]; q++) {
        double *values = allocate(points->observations, sizeof *values, err);
        if (!values)
            return -1;
        for (size_t i = 0; i < points->observations; i++)
            values[i] = points->values[q][order[i]];
        free(points->values[q]);
        points->values[q] = values;
    }
    return 0;
}

/* Observations are paired by name if the names are the first model's, and else by place. */
static int pair_observations(intake *s, emd_pointwise *points, emd_error *err)
{
    report *r = s->report;
    if (s->draws.transposed)
        return 0;
    if (r->count == 1) {
        r->labels = s->draws.labels;
        r->label_count = s->draws.width;
        s->draws.labels = NULL;
        return 0;
    }
    size_t *order = allocate(r->label_count, sizeof *order, err);
    const int matched =
        order ? emd_match_labels(r->label_count, r->labels, s->draws.labels, order, err) : -1;
    const int status = matched == 1 ? reorder(points, order, err) : matched;
    free(order);
    return status;
}

static void remark_on_shape(intake *s, const char *name, const emd_log_likelihoods *matrix)
{
    const emd_draws *draws = &s->draws;
    char chains[64] = "", dropped[64] = "", skipped[96] = "";
    if (draws->from_sampler)
        snprintf(chains, sizeof chains, ", %zu chain%s", draws->chains,
                 draws->chains > 1 ? "s" : "");
    if (draws->rows_dropped)
        snprintf(dropped, sizeof dropped, "; %zu warm-up rows dropped", draws->rows_dropped);
    if (draws->columns_skipped)
        snprintf(skipped, sizeof skipped, "; %zu column%s of text or draw numbers skipped",
                 draws->columns_skipped, draws->columns_skipped > 1 ? "s" : "");
    report_remark(s->report, true, "%s: %zu draws, %zu observations%s%s%s", name, matrix->draws,
                  matrix->observations, chains, dropped, skipped);
}

static int score_totals(const emd_draws *draws, size_t count, emd_scores *scores, emd_error *err)
{
    double *totals = allocate(count, sizeof *totals, err);
    if (!totals)
        return -1;
    emd_draws_totals(draws, totals);
    const double mean = mean_of(count, totals), sd = sd_about(count, totals, mean);
    emd_score_deviance(scores, mean, sd * sd, NAN);
    free(totals);
    return 0;
}

static int finish_model(intake *s)
{
    report *r = s->report;
    emd_error *err = &s->app->err;
    contender *model = &r->contenders[r->count - 1];
    emd_assessment *found = &model->found;
    emd_log_likelihoods matrix = emd_draws_matrix(&s->draws);
    if (!isnan(s->set->r_eff))
        matrix.r_eff = s->set->r_eff;
    const size_t expected = r->contenders[0].found.points.observations;
    if (r->count > 1 && matrix.observations != expected)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: %zu observations, where model \"%.100s\" has %zu: models can only be "
                        "compared on the same data",
                        s->first_file, matrix.observations, r->contenders[0].name, expected);
    const unsigned needs = report_needs(r, s->set);
    const double share = 1 / (double)larger(s->app->operand_count, 1);
    if (emd_pointwise_compute(&matrix, needs & EMD_NEEDS_LOO, &found->points, s->progress, share,
                              err))
        return EMD_FAIL_IN(err, "%s", s->first_file);
    if (pair_observations(s, &found->points, err) ||
        (needs & EMD_NEEDS_TOTALS && score_totals(&s->draws, matrix.draws, &found->scores, err)))
        return -1;
    emd_score_points(&found->scores, &found->points);
    remark_on_shape(s, model->name, &matrix);
    emd_draws_clear(&s->draws);
    return 0;
}

static int start_model(intake *s, const char *name, size_t length, const char *path)
{
    if (s->report->count > 0 && finish_model(s))
        return -1;
    s->first_file = cli_input_name(path);
    return report_add(s->report, name, length, &s->app->err) ? 0 : -1;
}

static int read_draws(intake *s, emd_reader *reader)
{
    const char *kind = emd_reader_kind(reader);
    if (*kind)
        return EMD_FAIL(&s->app->err, EMD_BAD_ARGUMENT,
                        "%s: a table of %s holds no posterior draws; to fit it, give --model",
                        emd_reader_file(reader), kind);
    return emd_draws_read(&s->draws, reader, &s->set->draws, &s->app->err);
}

/* NAME=FILE,FILE */
static int take_list(intake *s, char *operand)
{
    char *files = strchr(operand, '=') + 1;
    const size_t length = (size_t)(files - 1 - operand);
    s->run.stem = 0;
    for (bool first = true; files; first = false) {
        const char *path = access(files, F_OK) == 0 ? strsep(&files, "") : strsep(&files, ",");
        if (first && start_model(s, operand, length, path))
            return -1;
        emd_reader *reader = cli_read_table(s->app, path);
        if (!reader || read_draws(s, reader))
            return -1;
    }
    return 0;
}

static int take_file(intake *s, const char *path)
{
    emd_reader *reader = cli_read_table(s->app, path);
    if (!reader)
        return -1;
    const stan_run run = identify_run(reader, path);
    const char *name = base_name(path);
    if (is_next_chain(&s->run, &run))
        s->report->contenders[s->report->count - 1].name[run.stem - (size_t)(name - path)] = 0;
    else if (start_model(s, name, without_extension(name), path))
        return -1;
    s->run = run;
    return read_draws(s, reader);
}

static int check_names(cli *app, report *r)
{
    for (size_t m = 0; m < r->count; m++) {
        char **name = &r->contenders[m].name;
        const char *renamed = emd_renamed(&app->read, *name);
        if (renamed != *name) {
            free(*name);
            if (!(*name = copy_text(renamed, strlen(renamed), &app->err)))
                return -1;
        }
        if (emd_name_check(*name, &app->err))
            return -1;
        for (size_t other = 0; other < m; other++)
            if (strcmp(r->contenders[other].name, *name) == 0)
                return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                                "two models are named \"%.100s\": write NAME=FILE to name one, or "
                                "NAME=FILE,FILE for the chains of one",
                                *name);
    }
    return 0;
}

int report_from_draws(cli *app, const criteria_settings *set, report *r)
{
    intake s = {.app = app, .set = set, .report = r, .progress = cli_progress(app)};
    int status = 0;
    for (size_t i = 0; status == 0 && i < larger(app->operand_count, 1); i++) {
        const char *operand = cli_operand(app, i);
        status = strchr(operand, '=') && access(operand, F_OK) != 0
                     ? take_list(&s, app->operands[i])
                     : take_file(&s, operand);
    }
    if (status == 0)
        status = finish_model(&s);
    emd_draws_free(&s.draws);
    return status ? -1 : check_names(app, r);
}
