/* The operands and options of emd-criteria that name files of draws. One model's matrix is in
 * memory at a time. */
#include "cli/criteria.h"
#include "cli/support.h"

#include <emd/stan.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    cli *app;
    const emd_draws_options *options;
    const cli_words *exact;
    emd_report *report;
    emd_reader *opened;
    emd_stan_file *runs; /* for each operand */
    size_t file_count, model_count;
    emd_draws draws;
    emd_draws *refits; /* room for every --exact; those of the current model come first */
    size_t refit_count, exact_used;
} reading;

/* Follow the library's message with what to do about it. */
static int advise(emd_error *err, const char *advice)
{
    const emd_error cause = *err;
    return EMD_FAIL(err, cause.cause, "%.800s; %s", cause.message, advice);
}

static int advise_on_settings(emd_error *err)
{
    static const char *const advice[][2] = {
        {"name", "write NAME=FILE to name one, or NAME=FILE,FILE for the chains of one"},
        {"by-place", "if the data are the same and in the same order, give --by-place"},
        {"exact", "--exact FILE@NAME takes one column"},
        {"variable", "name the log-likelihood with --variable"}};
    for (size_t i = 0; err->settings && i < COUNT_OF(advice); i++)
        if (strcmp(err->settings, advice[i][0]) == 0)
            return advise(err, advice[i][1]);
    return -1;
}

/* The FILES of NAME=FILES, or NULL if the text is a file's name. */
static char *after_name(const char *text)
{
    char *sign = strchr(text, '=');
    return sign && access(text, F_OK) != 0 ? sign + 1 : NULL;
}

static int read_opened(cli *app, emd_reader *reader, const emd_draws_options *options,
                       emd_draws *draws)
{
    const char *kind = emd_reader_kind(reader);
    if (*kind)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "%s: a table of %s holds no posterior draws; to fit it, give --model",
                        emd_reader_file(reader), kind);
    return emd_draws_read(draws, reader, options, &app->err);
}

static int read_file(cli *app, const char *path, const emd_draws_options *options, emd_draws *draws)
{
    emd_reader *reader = cli_read_table(app, path);
    return reader ? read_opened(app, reader, options, draws) : -1;
}

/* FILE,FILE,...: the chains of one run. The text is cut at its commas. */
static int read_list(cli *app, char *files, const emd_draws_options *options, emd_draws *draws)
{
    while (files) {
        const char *path = strsep(&files, access(files, F_OK) == 0 ? "" : ",");
        if (read_file(app, path, options, draws))
            return -1;
    }
    return 0;
}

/* FILE,FILE@VARIABLE. The files must have a header, even one of numbers. */
static int read_refit(cli *app, const char *text, emd_draws *refit)
{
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
    emd_draws_clear(refit);
    const int status = read_list(app, files, &options, refit);
    app->read.header = header;
    free(files);
    return status;
}

static int read_refits(reading *r, const char *model)
{
    const size_t length = strlen(model);
    r->refit_count = 0;
    for (size_t i = 0; i < r->exact->count; i++) {
        const char *text = r->exact->words[i], *files = after_name(text);
        if (files && (files != text + length + 1 || strncmp(text, model, length) != 0))
            continue;
        if (!files && r->model_count > 1)
            return EMD_FAIL(&r->app->err, EMD_BAD_ARGUMENT,
                            "with several models, write --exact MODEL=FILE");
        r->exact_used++;
        if (read_refit(r->app, files ? files : text, &r->refits[r->refit_count++]))
            return -1;
    }
    return 0;
}

/* Read the model whose first file, or whose list of files, is this operand. */
static int read_draws(reading *r, size_t operand)
{
    const char *text = cli_operand(r->app, operand);
    char *files = after_name(text);
    emd_draws_clear(&r->draws);
    if (r->opened)
        return read_opened(r->app, r->opened, r->options, &r->draws);
    if (files)
        return read_list(r->app, files, r->options, &r->draws);
    if (r->runs[operand].repeats_id)
        emd_report_remark(
            r->report, true,
            "%s has the Stan model, data and chain id of an earlier file, so it begins "
            "another model; NAME=FILE,FILE would join them",
            text);
    for (size_t i = operand; i < r->file_count; i++)
        if (r->runs[i].first == operand &&
            read_file(r->app, cli_operand(r->app, i), r->options, &r->draws))
            return -1;
    return 0;
}

/* The name that this operand gives its model, for free(); or NULL. */
static char *name_from(const reading *r, size_t operand)
{
    const char *text = cli_operand(r->app, operand), *files = after_name(text);
    if (files)
        return copy_text(text, (size_t)(files - 1 - text), &r->app->err);
    const char *slash = strrchr(text, '/'), *name = slash ? slash + 1 : cli_input_name(text);
    const size_t length = strcmp(text, "-") == 0 ? strlen(name) : r->runs[operand].name_length;
    return copy_text(name, length, &r->app->err);
}

static int add_model(reading *r, size_t operand, const char *name, emd_context *context)
{
    emd_error *err = &r->app->err;
    if (read_draws(r, operand))
        return -1;
    if (!r->report->settings.held_out && emd_draws_check_plausible(&r->draws, err)) {
        emd_error_prefix(err, "%s", r->draws.file);
        return advise(
            err, "-y names the observations beside predictions, --model fits data, and --chains N "
                 "declares draws");
    }
    if (read_refits(r, name))
        return -1;
    emd_context step = emd_context_step(context, 1 / (double)r->model_count);
    return emd_report_add_draws(r->report, name, &r->draws, r->refit_count, r->refits, &step, err);
}

static int add_models(reading *r)
{
    emd_context *context = cli_context(r->app);
    for (size_t i = 0; i < r->file_count; i++)
        r->model_count += r->runs[i].first == i;
    for (size_t i = 0; i < r->file_count; i++) {
        if (r->runs[i].first != i)
            continue;
        char *name = name_from(r, i);
        const int status = name ? add_model(r, i, emd_renamed(&r->app->read, name), context) : -1;
        free(name);
        if (status)
            return advise_on_settings(&r->app->err);
    }
    if (r->exact_used < r->exact->count)
        return EMD_FAIL(&r->app->err, EMD_BAD_ARGUMENT,
                        "--exact: the name before an = is not that of a model");
    return 0;
}

int add_files_of_draws(cli *app, emd_reader *opened, const emd_draws_options *options,
                       const cli_words *exact, emd_report *report)
{
    reading r = {app, options, exact, report, opened, .file_count = larger(app->operand_count, 1)};
    int status = -1;
    const char **paths = allocate(r.file_count, sizeof *paths, &app->err);
    r.runs = allocate(r.file_count, sizeof *r.runs, &app->err);
    r.refits = allocate(exact->count, sizeof *r.refits, &app->err);
    if (!paths || !r.runs || !r.refits)
        goto done;
    for (size_t i = 0; i < app->operand_count; i++)
        paths[i] = after_name(app->operands[i]) ? NULL : app->operands[i];
    if (emd_stan_group(r.file_count, paths, r.runs, &app->err))
        goto done;
    status = add_models(&r);
done:
    for (size_t i = 0; r.refits && i < exact->count; i++)
        emd_draws_free(&r.refits[i]);
    emd_draws_free(&r.draws);
    free(r.refits);
    free(r.runs);
    free(paths);
    return status;
}
