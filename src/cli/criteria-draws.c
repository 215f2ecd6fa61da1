/* emd-criteria on files of log-likelihoods: the operands and options, and the remarks on them.
 * One model's matrix is in memory at a time. */
#include "cli/criteria-report.h"

#include "core/memory.h"

#include <emd/stan.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    cli *app;
    const criteria_settings *set;
    report *report;
    emd_draws_options options;
    emd_draws_scoring scoring;
    emd_draws draws;
    const char *first_file;  /* of those draws */
    emd_labels first_labels; /* of the first model's observations */
    size_t model_count, refit_options_used;
} intake;

/* Follow the library's message with what to do about it. */
static int advise(emd_error *err, const char *advice)
{
    const emd_error cause = *err;
    return EMD_FAIL(err, cause.cause, "%.800s; %s", cause.message, advice);
}

/* The FILES of NAME=FILES, or NULL if the text is a file's name. */
static const char *after_name(const char *text)
{
    const char *sign = strchr(text, '=');
    return sign && access(text, F_OK) != 0 ? sign + 1 : NULL;
}

static int read_file(intake *s, const char *path, const emd_draws_options *options)
{
    emd_error *err = &s->app->err;
    if (s->draws.rows == 0)
        s->first_file = cli_input_name(path);
    emd_reader *reader = cli_read_table(s->app, path);
    if (!reader)
        return -1;
    const char *kind = emd_reader_kind(reader);
    if (*kind)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s: a table of %s holds no posterior draws; to fit it, give --model",
                        emd_reader_file(reader), kind);
    if (emd_draws_read(&s->draws, reader, options, err) == 0)
        return 0;
    return s->draws.needs_variable ? advise(err, "name the log-likelihood with --variable") : -1;
}

/* FILE,FILE,...: the chains of one run. The text is cut at its commas. */
static int read_list(intake *s, char *files, const emd_draws_options *options)
{
    while (files) {
        const char *path = strsep(&files, access(files, F_OK) == 0 ? "" : ",");
        if (read_file(s, path, options))
            return -1;
    }
    return 0;
}

static int add_model(intake *s, const char *name, size_t length)
{
    report *r = s->report;
    emd_error *err = &s->app->err;
    char *given = copy_text(name, length, err);
    if (!given)
        return -1;
    const char *renamed = emd_renamed(&s->app->read, given);
    const contender *added = report_add(r, renamed, strlen(renamed), err);
    free(given);
    if (!added || emd_name_check(added->name, err))
        return -1;
    for (const contender *other = r->contenders; other < added; other++)
        if (strcmp(other->name, added->name) == 0)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "two models are named \"%.100s\": write NAME=FILE to name one, or "
                            "NAME=FILE,FILE for the chains of one",
                            added->name);
    return 0;
}

static void remark_on_draws(intake *s, const contender *model)
{
    const emd_draws *draws = &s->draws;
    char chains[64] = "", dropped[64] = "";
    if (draws->from_sampler)
        snprintf(chains, sizeof chains, ", %zu chain%s", draws->chains,
                 draws->chains > 1 ? "s" : "");
    if (draws->rows_dropped)
        snprintf(dropped, sizeof dropped, "; %zu %s dropped", draws->rows_dropped,
                 draws->approximation ? "variational mean" : "warm-up rows");
    report_remark(s->report, true, "%s: %zu draws, %zu observations%s%s%s%s", model->name,
                  model->found.points.draws, model->found.points.observations, chains, dropped,
                  *draws->account ? "; " : "", draws->account);
    if (draws->approximation)
        report_remark(s->report, true,
                      "warning: %s: the draws are from a %s approximation, and the criteria take "
                      "it for the posterior without correction",
                      model->name, draws->approximation);
}

/* FILE,FILE@VARIABLE. The files must have a header, even one of numbers. */
static int apply_refits(intake *s, contender *model, const char *text, const emd_labels *labels,
                        emd_refit_count *count)
{
    cli *app = s->app;
    char *files = copy_text(text, strlen(text), &app->err);
    if (!files)
        return -1;
    emd_draws_options options = {0};
    char *at = access(files, F_OK) == 0 ? NULL : strrchr(files, '@');
    const char *variable = at ? at + 1 : NULL;
    if (at) {
        *at = 0;
        options = (emd_draws_options){.variable_count = 1, .variables = &variable};
    }
    const emd_header_rule header = app->read.header;
    app->read.header = EMD_HEADER_YES;
    emd_draws_clear(&s->draws);
    int status = read_list(s, files, &options);
    app->read.header = header;
    if (status == 0 && emd_draws_apply_refits(&s->draws, labels, &model->found.scores,
                                              &model->found.points, count, &app->err)) {
        emd_error_prefix(&app->err, "%s", s->first_file);
        status = advise(&app->err, "--exact FILE@NAME takes one column");
    }
    free(files);
    return status;
}

static int take_refits(intake *s, contender *model, const emd_labels *labels)
{
    emd_refit_count count = {0};
    for (size_t i = 0; i < s->set->exact.count; i++) {
        const char *text = s->set->exact.words[i], *files = after_name(text);
        const size_t length = strlen(model->name);
        if (files && (files != text + length + 1 || strncmp(text, model->name, length) != 0))
            continue;
        if (!files && s->model_count > 1)
            return EMD_FAIL(&s->app->err, EMD_BAD_ARGUMENT,
                            "with several models, write --exact MODEL=FILE");
        s->refit_options_used++;
        if (apply_refits(s, model, files ? files : text, labels, &count))
            return -1;
    }
    if (count.replaced > 0)
        report_remark(s->report, true, "%s: LOO is from refits at %zu of %zu observations",
                      model->name, count.replaced, model->found.points.observations);
    if (count.reliable > 0)
        report_remark(s->report, true,
                      "warning: %s: Pareto k was not high at %zu of those; check that the refits' "
                      "columns name the observations that were left out",
                      model->name, count.reliable);
    return 0;
}

/* Put the model's observations in the order of the first model's. */
static int pair_observations(intake *s, emd_pointwise *points, const emd_labels *labels)
{
    emd_error *err = &s->app->err;
    const contender *first = s->report->contenders;
    if (points->observations != first->found.points.observations)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: %zu observations, where model \"%.100s\" has %zu: models can only be "
                        "compared on the same data",
                        s->first_file, points->observations, first->name,
                        first->found.points.observations);
    if (s->set->by_place || s->set->transposed)
        return 0;
    if (emd_pointwise_pair(points, labels, &s->first_labels, err) == 0)
        return 0;
    emd_error_prefix(err, "%s", s->first_file);
    return advise(err, "if the data are the same and in the same order, give --by-place");
}

static int score_model(intake *s)
{
    emd_error *err = &s->app->err;
    contender *model = &s->report->contenders[s->report->count - 1];
    const char *file = s->first_file;
    if (!s->set->held_out && emd_draws_check_plausible(&s->draws, err)) {
        emd_error_prefix(err, "%s", file);
        return advise(err, "emd-loss takes predictions, --model fits data, and --chains N "
                           "declares draws");
    }
    if (emd_draws_score(&s->draws, &s->scoring, &model->found.scores, &model->found.points, err))
        return EMD_FAIL_IN(err, "%s", file);
    remark_on_draws(s, model);

    emd_labels labels = {0};
    if (!s->draws.transposed) {
        labels = s->draws.labels;
        s->draws.labels = (emd_labels){0};
    }
    int status = take_refits(s, model, &labels);
    emd_draws_clear(&s->draws);
    s->first_file = file;
    if (s->report->count == 1) {
        s->first_labels = labels;
        return status;
    }
    if (status == 0)
        status = pair_observations(s, &model->found.points, &labels);
    emd_labels_free(&labels);
    return status;
}

/* Read the model whose first file, or whose list of files, is this operand. */
static int read_model(intake *s, size_t operand, size_t count, const emd_stan_file *runs)
{
    const char *text = cli_operand(s->app, operand), *files = after_name(text);
    if (files) {
        const size_t length = (size_t)(files - 1 - text);
        if (add_model(s, text, length))
            return -1;
        return read_list(s, s->app->operands[operand] + length + 1, &s->options);
    }
    const char *slash = strrchr(text, '/'), *name = slash ? slash + 1 : cli_input_name(text);
    if (add_model(s, name, strcmp(text, "-") == 0 ? strlen(name) : runs[operand].name_length))
        return -1;
    if (runs[operand].repeats_id)
        report_remark(s->report, true,
                      "%s has the Stan model, data and chain id of an earlier file, so it begins "
                      "another model; NAME=FILE,FILE would join them",
                      text);
    for (size_t i = operand; i < count; i++)
        if (runs[i].first == operand && read_file(s, cli_operand(s->app, i), &s->options))
            return -1;
    return 0;
}

int report_from_draws(cli *app, const criteria_settings *set, report *r)
{
    intake s = {
        .app = app,
        .set = set,
        .report = r,
        .options = {set->variables.count, set->variables.words, set->transposed, set->chains},
        .scoring = {.needs = report_needs(r, set) | (set->held_out ? EMD_NEEDS_FOLDS : 0),
                    .r_eff = isnan(set->r_eff) ? 0 : set->r_eff,
                    .progress = cli_progress(app)}};
    if (set->exact.count > 0)
        s.scoring.needs |= EMD_NEEDS_LOO;
    const size_t count = larger(app->operand_count, 1);
    int status = -1;
    const char **paths = allocate(count, sizeof *paths, &app->err);
    emd_stan_file *runs = paths ? allocate(count, sizeof *runs, &app->err) : NULL;
    if (!runs)
        goto done;
    for (size_t i = 0; i < app->operand_count; i++)
        paths[i] = after_name(app->operands[i]) ? NULL : app->operands[i];
    if (emd_stan_group(count, paths, runs, &app->err))
        goto done;
    for (size_t i = 0; i < count; i++)
        s.model_count += runs[i].first == i;
    s.scoring.share = 1 / (double)s.model_count;
    for (size_t i = 0; i < count; i++)
        if (runs[i].first == i && (read_model(&s, i, count, runs) || score_model(&s)))
            goto done;
    status = s.refit_options_used == set->exact.count
                 ? 0
                 : EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                            "--exact: the name before an = is not that of a model");
done:
    free(paths);
    free(runs);
    emd_labels_free(&s.first_labels);
    emd_draws_free(&s.draws);
    return status;
}
