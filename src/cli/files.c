/* A filter's input, output and ending. */
#include "cli/cli.h"

#include "cli/replace.h"
#include "cli/support.h"

#include <emd/version.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

const char *cli_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "stdin" : path;
}

static const char *output_name(const cli *app)
{
    return app->output_path ? app->output_path : "stdout";
}

static int add_to_lines(cli_lines *lines, const char *text, char ending, emd_error *err)
{
    const size_t length = lines->length + strlen(text) + 1;
    if (reserve(&lines->text, &lines->capacity, length + 1, 1, err))
        return -1;
    sprintf(lines->text + lines->length, "%s%c", text, ending);
    lines->length = length;
    return 0;
}

/* They wait for the end, so that a failure is all that a filter that fails says of its inputs. */
static int keep_remarks(cli *app)
{
    if (!app->reader)
        return 0;
    const char *remark = emd_reader_remark(app->reader);
    if (remark && add_to_lines(&app->remarks, remark, '\n', &app->err))
        return -1;
    const size_t dropped = emd_reader_dropped(app->reader);
    char text[sizeof app->err.message];
    snprintf(text, sizeof text, "%s: dropped %zu row%s with missing values",
             emd_reader_file(app->reader), dropped, dropped == 1 ? "" : "s");
    return dropped ? add_to_lines(&app->remarks, text, '\n', &app->err) : 0;
}

static void close_input(cli *app)
{
    emd_reader_close(app->reader);
    if (app->input && app->input != stdin)
        fclose(app->input);
    app->reader = NULL;
    app->input = NULL;
}

FILE *cli_open_file(cli *app, const char *path)
{
    if (keep_remarks(app))
        return NULL;
    close_input(app);
    app->input = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!app->input)
        emd_error_from_errno(&app->err, path);
    return app->input;
}

static int keep_stage(cli *app, const emd_comment *record)
{
    for (size_t i = 1; i < record->field_count; i++) {
        const char ending = i + 1 < record->field_count ? '\t' : '\n';
        if (add_to_lines(&app->upstream, record->fields[i], ending, &app->err))
            return -1;
    }
    return 0;
}

emd_reader *cli_read_table(cli *app, const char *path)
{
    FILE *in = cli_open_file(app, path);
    if (!in || !(app->reader = emd_reader_open(in, cli_input_name(path), &app->read, &app->err)))
        return NULL;
    const emd_rows *opening = emd_reader_rows(app->reader);
    for (size_t i = 0; i < opening->comment_count; i++)
        if (emd_comment_is(&opening->comments[i], "stage") &&
            keep_stage(app, &opening->comments[i]))
            return NULL;
    return app->reader;
}

bool cli_output_is_stream(const cli *app)
{
    return !app->output_path || replace_is_stream(app->output_path);
}

FILE *cli_open_output(cli *app)
{
    if (!app->output)
        app->output = app->output_path ? replace_begin(app->output_path, &app->err) : stdout;
#ifdef F_SETPIPE_SZ
    /* A wide pipe lets this filter work while the next one parses, which saves a tenth or more. */
    if (app->output)
        fcntl(fileno(app->output), F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return app->output;
}

static int record_upstream(const cli *app, emd_writer *writer, emd_error *err)
{
    if (!app->upstream.text)
        return 0;
    char *copy = copy_text(app->upstream.text, app->upstream.length, err);
    if (!copy)
        return -1;
    for (char *rest = copy, *line; *(line = strsep(&rest, "\n"));) {
        emd_writer_record(writer, "stage");
        while (line)
            emd_writer_field(writer, strsep(&line, "\t"));
    }
    free(copy);
    return 0;
}

int cli_record_stages(cli *app, emd_writer *writer)
{
    if (record_upstream(app, writer, &app->err))
        return -1;
    emd_writer_record(writer, "stage");
    emd_writer_field(writer, app->command.name);
    if (app->command.mode)
        emd_writer_field(writer, app->command.mode);
    emd_writer_setting(writer, "version", emd_version());
    for (size_t i = 0; i < app->recorded_count; i++) {
        char *value = cli_option_value(&app->options[i]);
        if (!value)
            return EMD_FAIL_ERRNO(&app->err, "recording the settings");
        if (*value)
            emd_writer_setting(writer, app->options[i].name, value);
        free(value);
    }
    return 0;
}

static emd_writer *begin_table(cli *app, const char *kind, emd_format format)
{
    FILE *out = cli_open_output(app);
    if (!out || !(app->writer = emd_writer_open(out, output_name(app), kind, format, &app->err)))
        return NULL;
    return cli_record_stages(app, app->writer) ? NULL : app->writer;
}

emd_writer *cli_write_table(cli *app, const char *kind)
{
    return begin_table(app, kind, app->format.index < 0 ? EMD_TSV : (emd_format)app->format.index);
}

emd_writer *cli_write_results(cli *app, const char *kind)
{
    cli_clear_progress(app);
    if (app->format.index < 0 && !app->output_path && isatty(STDOUT_FILENO))
        return begin_table(app, kind, EMD_ALIGNED);
    return cli_write_table(app, kind);
}

int cli_close_output(cli *app)
{
    FILE *out = app->output;
    app->output = NULL;
    if (replace_end(out, true))
        return EMD_FAIL_ERRNO(&app->err, output_name(app));
    app->output_path = NULL;
    return 0;
}

int cli_finish(cli *app, int status)
{
    cli_clear_progress(app);
    if (status == 0)
        status = keep_remarks(app);
    if (status == 0 && app->writer)
        status = emd_writer_finish(app->writer, &app->err);
    if (replace_end(app->output ? app->output : stdout, status == 0))
        status = EMD_FAIL_ERRNO(&app->err, output_name(app));

    for (char *rest = app->remarks.text; status == 0 && rest && *rest;)
        cli_warn(app, "%s", strsep(&rest, "\n"));
    close_input(app);
    emd_writer_free(app->writer);
    free(app->upstream.text);
    free(app->remarks.text);
    if (status == 0 || app->err.cause == EMD_CLOSED_PIPE)
        return 0;
    cli_report_failure(app);
    return app->err.cause == EMD_BAD_ARGUMENT ? 2 : 1;
}
