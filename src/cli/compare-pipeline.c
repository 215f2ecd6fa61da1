/* An analysis as commands for a POSIX shell. */
#include "cli/compare.h"

#include "cli/support.h"

#include <emd/number.h>

static const char plain_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789_+-.,/:@";

/* Write a text as part of a word. In an item of a list, a comma gets a backslash. */
static void write_quoted(const char *text, bool is_item, FILE *out)
{
    if (*text && !text[strspn(text, plain_characters)] && !(is_item && strchr(text, ','))) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else if (*text == ',' && is_item)
            fputs("\\,", out);
        else
            fputc(*text, out);
    fputc('\'', out);
}

/* Is it an assignment MODEL:NAME=X for a model that was left out? */
static bool is_for_failure(const emd_analysis *analysis, const char *item)
{
    for (size_t i = 0; i < analysis->failure_count; i++) {
        const size_t length = strlen(analysis->failures[i].name);
        if (strncmp(item, analysis->failures[i].name, length) == 0 && item[length] == ':')
            return true;
    }
    return false;
}

static void write_words(const emd_analysis *analysis, const cli_option *option, FILE *out)
{
    const cli_words *list = option->target;
    for (size_t i = 0; i < list->count; i++) {
        if (option->type == &cli_repeated_list && is_for_failure(analysis, list->words[i]))
            continue;
        if (option->type == &cli_word_list && i > 0)
            fputc(',', out);
        else
            fprintf(out, " --%s ", option->name);
        write_quoted(list->words[i], option->type != &cli_repeated, out);
    }
}

/* Write the option as it was given, if it was. */
static int write_option(cli *app, const emd_analysis *analysis, const char *name, FILE *out)
{
    const cli_option *option = cli_find_option(app, name);
    const cli_type *type = option->type;
    if (!cli_given(app, name))
        return 0;
    if (type == &cli_repeated || type == &cli_repeated_list || type == &cli_word_list) {
        write_words(analysis, option, out);
        return 0;
    }
    fprintf(out, " --%s", name);
    if (!option->argument)
        return 0;
    char *value = check_allocation(cli_option_value(option), &app->err);
    if (!value)
        return -1;
    fputc(' ', out);
    write_quoted(value, false, out);
    free(value);
    return 0;
}

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* The file, and the options that say how to read, fit and score it. */
static int write_input(cli *app, const emd_analysis *analysis, FILE *out)
{
    static const char *const others[] = {"model", "sensitivity", "no-calibration",
                                         "vary",  "experiments", "independent",
                                         "print", "seed",        NULL};
    const char *path = cli_operand(app, 0);
    if (strcmp(path, "-") == 0) {
        fputs(" \"$DATA\"", out);
    } else {
        fputs(*path == '-' ? " ./" : " ", out);
        write_quoted(path, false, out);
    }
    for (size_t i = 0; i < app->recorded_count; i++) {
        const char *name = app->options[i].name;
        if (!is_listed(name, others) && write_option(app, analysis, name, out))
            return -1;
    }
    for (size_t m = 0; analysis->set && m < analysis->set->count; m++) {
        fputs(" \\\n    --model ", out);
        write_quoted(analysis->set->texts[m], false, out);
    }
    return 0;
}

/* Start a pipeline with the filter that reads predictions. */
static int write_reader(cli *app, const emd_analysis *analysis, const char *filter, FILE *out)
{
    fputs(analysis->set ? "emd-fit" : filter, out);
    if (write_input(app, analysis, out))
        return -1;
    if (analysis->set)
        fprintf(out, " |\n    %s", filter);
    return write_option(app, analysis, "seed", out);
}

static int write_calibration(cli *app, const emd_analysis *analysis, FILE *out)
{
    fputs("# Which values of c are safe.\n", out);
    if (write_reader(app, analysis, "emd-calibrate predictions", out))
        return -1;
    if (write_option(app, analysis, "vary", out) || write_option(app, analysis, "experiments", out))
        return -1;
    if (write_option(app, analysis, "independent", out))
        return -1;
    fputs(" | emd-calplot --print verdicts\n\n", out);
    return 0;
}

int compare_write_pipeline(cli *app, const emd_analysis *analysis, FILE *out)
{
    if (strcmp(cli_operand(app, 0), "-") == 0)
        fputs("# Set DATA to a file that holds what was on standard input.\n\n", out);
    if (analysis->panels.count > 0 && write_calibration(app, analysis, out))
        return -1;
    fputs("# The verdict.\n", out);
    if (write_reader(app, analysis, "emd-loss", out))
        return -1;
    char c[EMD_NUMBER_SIZE];
    emd_number_format(analysis->c, c);
    fprintf(out, " | emd-bemd -c %s", c);
    if (write_option(app, analysis, "seed", out) || write_option(app, analysis, "independent", out))
        return -1;
    fputc('\n', out);
    return 0;
}
