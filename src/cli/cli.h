/* What the filters share: options, inputs, the output, messages and progress.
 *
 *     int main(int argc, char **argv)
 *     {
 *         settings set = {.paths = 100};
 *         const cli_option options[] = {{"paths", 0, "M", &cli_count, &set.paths, "..."}, {0}};
 *         cli app;
 *         cli_start(&app, &(cli_command){.name = "emd-x", .options = options, ...}, argc, argv);
 *         return cli_finish(&app, run(&app, &set));
 *     }
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/options.h"

#include <emd/context.h>
#include <emd/reader.h>
#include <emd/writer.h>
#include <stdint.h>

/* What a command may ask for, beyond -o, -j, --seed, --help and --version. */
enum {
    CLI_READS_TABLES = 1,   /* --separator, --decimal, --header, --drop-missing, --rename */
    CLI_SHOWS_RESULTS = 2,  /* --format */
    CLI_WRITES_IN_PLACE = 4 /* it opens the -o file itself, and does not replace it */
};

typedef struct {
    const char *name;    /* "emd-sim" */
    const char *mode;    /* "pyloric" if that word, argv[1], chose this command; else NULL */
    const char *usage;   /* what follows the options: "[FILE]" */
    const char *summary; /* a few lines for --help */
    const char *example;
    const cli_option *options; /* ends with {0} */
    unsigned shared;           /* a sum of those flags */
    size_t most_operands;
    const cli_option *more_options; /* those that it shares with other commands, or NULL */
} cli_command;

/* Text that grows, with a newline after each line. */
typedef struct {
    char *text;
    size_t length, capacity;
} cli_lines;

typedef struct {
    cli_command command;
    const char *called_as; /* argv[0] */
    size_t operand_count;
    char **operands;
    uint64_t seed;
    const char *output_path; /* NULL for standard output */
    emd_read_options read;
    emd_error err; /* what cli_finish() reports */

    /* The rest belongs to the functions below. */
    size_t threads;
    cli_choice format, separator, decimal, header;
    cli_words renames;
    bool wants_help, wants_version;
    cli_option options[CLI_MOST_OPTIONS]; /* the command's own, other recorded ones, the rest */
    size_t own_count, recorded_count, option_count;
    bool given[CLI_MOST_OPTIONS];
    FILE *input, *output;
    emd_reader *reader;
    emd_writer *writer;
    cli_lines upstream; /* the inputs' stage records */
    cli_lines remarks;  /* on how the inputs were read */
    emd_context context;
    double progress_started, progress_shown;
} cli;

/* Parse the command line. Exits after --help or --version, with status 2 on bad usage, and with
 * status 1 if the output could not be written. */
void cli_start(cli *app, const cli_command *command, int argc, char **argv);

/* Its first step, with argv untouched: in a pipeline this may start the program `name` again. */
void cli_prepare_process(const char *name, char **argv);

/* Given a status of 0, finish the table and put the output file in place; given -1, report
 * app->err and discard it. Releases everything, and returns the exit status. */
int cli_finish(cli *app, int status);

/* Was this option on the command line? */
bool cli_given(const cli *app, const char *name);

/* The option of that name, or NULL. */
const cli_option *cli_find_option(const cli *app, const char *name);

/* Operand number `index`, or "-" if there are not so many. */
const char *cli_operand(const cli *app, size_t index);

/* How messages call that operand. */
const char *cli_input_name(const char *path);

/* Open a file, or standard input for "-", in place of the one before. `app` owns it. */
FILE *cli_open_file(cli *app, const char *path);

/* The same as a table. Its stage records are kept for the output. If the filter succeeds, it ends
 * by saying how the table was read, and how many rows were dropped. */
emd_reader *cli_read_table(cli *app, const char *path);

/* Is the output standard output, a device, a pipe or a descriptor's name such as /dev/stdout? It
 * must then be opened by cli_open_output(), and cannot be read back. */
bool cli_output_is_stream(const cli *app);

/* The output as a stream, which `app` owns. With -o it appears whole or not at all. */
FILE *cli_open_output(cli *app);

/* Put the -o file in place now. Whatever is written later goes to standard output. */
int cli_close_output(cli *app) EMD_MUST_USE;

/* Begin a table of data on the output, with the upstream stages' records and this one's: the
 * seed and every option that has a value. `app` owns the writer. */
emd_writer *cli_write_table(cli *app, const char *kind);

/* The same for results, which follow --format and are aligned on a terminal. */
emd_writer *cli_write_results(cli *app, const char *kind);

/* Add those stage records to a table that the caller opened. */
int cli_record_stages(cli *app, emd_writer *writer) EMD_MUST_USE;

/* "program: message" on standard error. */
void cli_warn(cli *app, const char *format, ...) EMD_PRINTF(2, 3);

/* Report app->err, with those of this filter's options that could mend it. */
void cli_report_failure(cli *app);

/* The context for a job, with the seed. If standard error is a terminal, its progress and the time
 * left appear there after a second. */
emd_context *cli_context(cli *app);
void cli_clear_progress(cli *app);

#endif
