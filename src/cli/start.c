/* The command line: parsing it, and the help. */
#include "cli/cli.h"

#include "cli/replace.h"
#include "cli/support.h"

#include <emd/version.h>
#include <getopt.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 28, HELP_WIDTH = 100, LONG_ONLY = 256 };

static const char *const formats[] = {"tsv", "aligned", "markdown", "latex", NULL};
static const char *const separators[] = {"tab", "comma", "semicolon", "space", NULL};
static const char separator_characters[] = {'\t', ',', ';', ' '};
static const char *const decimals[] = {"point", "comma", NULL};
static const char decimal_characters[] = {'.', ','};
static const char *const headers[] = {"yes", "no", NULL};

static void add_options(cli *app, const cli_option *options)
{
    for (; options && options->name && app->option_count < CLI_MOST_OPTIONS; options++)
        app->options[app->option_count++] = *options;
}

/* Those that affect the result come first, so that they can be recorded. */
static void list_options(cli *app)
{
    const cli_option reading[] = {
        {"drop-missing", 0, NULL, &cli_flag, &app->read.drop_missing,
         "leave out rows that lack a value"},
        {"rename", 0, "OLD=NEW", &cli_repeated, &app->renames,
         "rename a column or model as it is read"},
        {"separator", 0, "NAME", &cli_one_of, &app->separator, "where it cannot be detected"},
        {"decimal", 0, "MARK", &cli_one_of, &app->decimal, "likewise"},
        {"header", 0, "ANSWER", &cli_one_of, &app->header, "likewise"},
        {0}};
    const cli_option seeding[] = {
        {"seed", 0, "N", &cli_whole, &app->seed, "seed of the random numbers"}, {0}};
    const cli_option showing[] = {{"format", 0, "NAME", &cli_one_of, &app->format,
                                   "of results; aligned on a terminal, else tsv"},
                                  {0}};
    const cli_option running[] = {
        {"output", 'o', "FILE", &cli_path, &app->output_path,
         "write this file instead of standard output"},
        {"threads", 'j', "N", &cli_count, &app->threads, "threads to use (default: all)"},
        {"help", 'h', NULL, &cli_flag, &app->wants_help, "show this help"},
        {"version", 0, NULL, &cli_flag, &app->wants_version, "show the version"},
        {0}};
    add_options(app, app->command.options);
    add_options(app, app->command.more_options);
    app->own_count = app->option_count;
    add_options(app, app->command.shared & CLI_READS_TABLES ? reading : NULL);
    add_options(app, seeding);
    app->recorded_count = app->option_count;
    add_options(app, app->command.shared & CLI_SHOWS_RESULTS ? showing : NULL);
    add_options(app, running);
}

/* Print words from `column` on, wrapping under the options' descriptions. Returns the new column.
 */
static int print_wrapped(int column, const char *text)
{
    while (*(text += strspn(text, " "))) {
        const int length = (int)strcspn(text, " ");
        if (column + length >= HELP_WIDTH)
            column = printf("\n%*s", HELP_INDENT - 1, "") - 1;
        column += printf(" %.*s", length, text);
        text += length;
    }
    return column;
}

static void print_option(const cli_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s%s%s", option->name, option->argument ? " " : "",
                     option->argument ? option->argument : "");
    if (column >= HELP_INDENT - 1)
        column = printf("\n") - 1;
    column = print_wrapped(column + printf("%*s", HELP_INDENT - 1 - column, ""), option->help);

    char text[512] = "";
    if (option->type == &cli_one_of) {
        const char *const *names = ((const cli_choice *)option->target)->names;
        for (size_t i = 0; names[i]; i++)
            append_text(text, sizeof text, "%s%s%s", i ? "|" : "[", names[i],
                        names[i + 1] ? "" : "]");
    }
    char *value = cli_option_value(option);
    if (option->argument && value && *value)
        append_text(text, sizeof text, " (default: %s)", value);
    free(value);
    print_wrapped(column, text);
    putchar('\n');
}

static void print_help(const cli *app)
{
    const cli_command *command = &app->command;
    printf("Usage: %s%s%s [OPTION]... %s\n%s\n", command->name, command->mode ? " " : "",
           command->mode ? command->mode : "", command->usage ? command->usage : "",
           command->summary);
    for (size_t i = 0; i < app->option_count; i++) {
        if (i == 0 || i == app->own_count)
            putchar('\n');
        print_option(&app->options[i]);
    }
    printf("\nExample:\n  %s\n\nSee %s(1) and emd(7).\n", command->example, command->name);
}

static int refuse_option(cli *app, int code, const char *word)
{
    const char letter[] = {'-', (char)optopt, 0};
    return EMD_FAIL(
        &app->err, EMD_BAD_ARGUMENT,
        code == ':' ? "%s needs a value" : "%s is not an option, or not its whole name; see --help",
        optopt > 0 && optopt < LONG_ONLY && strncmp(word, "--", 2) != 0 ? letter : word);
}

/* With `apply` false, only look for --help, which shows the defaults untouched. */
static int scan_options(cli *app, int argc, char **argv, bool apply)
{
    struct option longs[CLI_MOST_OPTIONS + 1] = {0};
    char shorts[2 * CLI_MOST_OPTIONS + 2] = ":", *end = shorts + 1;
    for (size_t i = 0; i < app->option_count; i++) {
        const cli_option *option = &app->options[i];
        longs[i] = (struct option){option->name, option->argument ? required_argument : no_argument,
                                   NULL, option->letter ? option->letter : LONG_ONLY + (int)i};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, option->argument ? ":" : "");
    }
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        size_t i = 0;
        while (i < app->option_count && longs[i].val != code)
            i++;
        if (i == app->option_count)
            return refuse_option(app, code, argv[optind - 1]);
        const cli_option *option = &app->options[i];
        app->given[i] = true;
        if ((apply || !option->argument) && option->type->parse(optarg, option->target, &app->err))
            return option->letter ? EMD_FAIL_IN(&app->err, "-%c", option->letter)
                                  : EMD_FAIL_IN(&app->err, "--%s", option->name);
    }
    app->operands = argv + optind;
    app->operand_count = (size_t)(argc - optind);
    return 0;
}

static int apply_shared_options(cli *app)
{
    emd_error *err = &app->err;
    if (app->operand_count > app->command.most_operands)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "\"%s\" is one operand too many; see --help",
                        app->operands[app->command.most_operands]);
    if (app->threads > EMD_MAX_THREADS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "-j: the limit is %d threads", EMD_MAX_THREADS);
    if (app->threads)
        omp_set_num_threads((int)app->threads);
    if (app->output_path && strcmp(app->output_path, "-") == 0)
        app->output_path = NULL;

    for (size_t i = 0; i < app->renames.count; i++)
        if (!strchr(app->renames.words[i], '='))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--rename: write OLD=NEW");
    app->read.renames = app->renames.words;
    app->read.rename_count = app->renames.count;
    if (app->separator.index >= 0)
        app->read.separator = separator_characters[app->separator.index];
    if (app->decimal.index >= 0)
        app->read.decimal = decimal_characters[app->decimal.index];
    if (app->header.index >= 0)
        app->read.header = app->header.index == 0 ? EMD_HEADER_YES : EMD_HEADER_NO;

    const bool in_place = app->command.shared & CLI_WRITES_IN_PLACE;
    return app->output_path ? replace_check(app->output_path, in_place, err) : 0;
}

void cli_start(cli *app, const cli_command *command, int argc, char **argv)
{
    *app = (cli){.command = *command,
                 .called_as = argv[0],
                 .seed = EMD_DEFAULT_SEED,
                 .format = {formats, -1},
                 .separator = {separators, -1},
                 .decimal = {decimals, -1},
                 .header = {headers, -1}};
    cli_prepare_process(command->name, argv);
    list_options(app);
    if (command->mode)
        argc--, argv++;

    const int status = scan_options(app, argc, argv, false);
    if (status == 0 && (app->wants_help || app->wants_version)) {
        if (app->wants_help)
            print_help(app);
        else
            printf("%s (emd) %s\n", command->name, emd_version());
        exit(cli_finish(app, 0));
    }
    if (status || scan_options(app, argc, argv, true) || apply_shared_options(app))
        exit(cli_finish(app, -1));
}

const cli_option *cli_find_option(const cli *app, const char *name)
{
    for (size_t i = 0; i < app->option_count; i++)
        if (strcmp(app->options[i].name, name) == 0)
            return &app->options[i];
    return NULL;
}

bool cli_given(const cli *app, const char *name)
{
    const cli_option *option = cli_find_option(app, name);
    return option && app->given[option - app->options];
}

const char *cli_operand(const cli *app, size_t index)
{
    return index < app->operand_count ? app->operands[index] : "-";
}
