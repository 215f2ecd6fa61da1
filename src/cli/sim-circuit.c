/* emd-sim circuit: any circuit of pyloric neurons, or a sweep of its parameters. */
#include "cli/sim-modes.h"

#include "cli/support.h"

#include <emd/number.h>
#include <emd/run.h>
#include <math.h>

/* What can be printed: the outputs of a run, and then the wiring. */
enum { WIRING = EMD_RUN_STATE + 1 };
static const char *const print_names[] = {"voltages", "spikes", "bursts", "state", "wiring", NULL};
static const char *const table_kinds[] = {"traces", "spikes", "bursts", "traces", "wiring"};

typedef struct {
    emd_run_settings run;
    cli_choice print, variant, noise;
    cli_words cells, variables;
    const char *sweep, *vary;
    size_t sample;
    cli_shard shard;
} settings;

/* An option that the chosen output would ignore is more likely a mistake than not. */
static int check_options(cli *app, const settings *set)
{
    enum {
        VOLTAGES = 1 << EMD_RUN_VOLTAGES,
        BURSTS = 1 << EMD_RUN_RHYTHMS,
        STATE = 1 << EMD_RUN_STATE,
        SIMULATED = VOLTAGES | 1 << EMD_RUN_SPIKES | BURSTS | STATE
    };
    static const struct {
        const char *option;
        int prints;
    } uses[] = {{"variables", STATE},   {"noise", VOLTAGES},   {"width", VOLTAGES},
                {"digitise", VOLTAGES}, {"reference", BURSTS}, {"pause", BURSTS},
                {"sweep", SIMULATED},   {"cells", SIMULATED},  {"sample", SIMULATED}};
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (cli_given(app, uses[i].option) && !(uses[i].prints & 1 << set->print.index))
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--%s does not go with --print %s",
                            uses[i].option, print_names[set->print.index]);
    if (cli_given(app, "shard") && !set->sweep && !set->sample)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--shard needs --sweep or --sample");
    if (cli_given(app, "sample") != cli_given(app, "vary"))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--sample and --vary go together");
    if (set->sample && set->sweep)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give --sweep or --sample, not both");
    if (set->sweep && strcmp(set->sweep, "-") == 0 && strcmp(cli_operand(app, 0), "-") == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "the circuit and the sweep cannot both come from standard input");
    return 0;
}

emd_circuit_file *sim_read_circuit(cli *app, const char *path)
{
    const char *slash = strrchr(path, '/');
    FILE *in = cli_open_file(app, path);
    if (!in)
        return NULL;
    char *folder = copy_text(path, slash ? (size_t)(slash + 1 - path) : 0, &app->err);
    if (!folder)
        return NULL;
    emd_circuit_file *file = emd_circuit_read(in, cli_input_name(path), folder, &app->err);
    free(folder);
    return file;
}

/* Aligning a table for a terminal holds all of it in memory, so only short ones are aligned. */
static emd_writer *open_table(cli *app, const settings *set)
{
    const int print = set->print.index;
    if (!set->sweep && !set->sample && (print == WIRING || print == EMD_RUN_RHYTHMS))
        return cli_write_results(app, table_kinds[print]);
    return cli_write_table(app, table_kinds[print]);
}

static int print_wiring(cli *app, const settings *set, const emd_circuit_file *file)
{
    emd_writer *writer = open_table(app, set);
    return writer ? emd_wiring_write(file, writer, &app->err) : -1;
}

/* The items of --vary. The names point into `text`, for free(). */
typedef struct {
    char *text;
    size_t count;
    const char *names[CLI_MOST_ITEMS];
    emd_distribution distributions[CLI_MOST_ITEMS];
} varied_list;

/* Cut the next item off a list, at a comma outside parentheses. */
static char *next_item(char **rest)
{
    char *item = *rest + strspn(*rest, " "), *end = item;
    for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
        depth += (*end == '(') - (*end == ')');
    *rest = *end ? end + 1 : NULL;
    *end = 0;
    return item;
}

static int draw_rows(cli *app, const settings *set, varied_list *list, emd_run *run)
{
    list->text = copy_text(set->vary, strlen(set->vary), &app->err);
    if (!list->text)
        return -1;
    for (char *rest = list->text; rest; list->count++) {
        if (list->count == CLI_MOST_ITEMS)
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--vary: the limit is %d items",
                            CLI_MOST_ITEMS);
        char *value = next_item(&rest), *name = strsep(&value, "=");
        list->names[list->count] = strsep(&name, " ");
        emd_distribution *distribution = &list->distributions[list->count];
        distribution->a = NAN;
        if (value && emd_distribution_parse(value + strspn(value, " "), distribution, &app->err))
            return EMD_FAIL_IN(&app->err, "--vary");
    }
    const emd_sample sample = {.rows = set->sample,
                               .first = set->shard.index,
                               .every = set->shard.count,
                               .seed = app->seed,
                               .count = list->count,
                               .parameters = list->names,
                               .distributions = list->distributions};
    return emd_run_sample(run, &sample, &app->err) ? EMD_FAIL_IN(&app->err, "--vary") : 0;
}

static int print_run(cli *app, settings *set, const emd_circuit_file *file)
{
    set->run.output = (emd_run_output)set->print.index;
    set->run.electrode.noise = (emd_noise_kind)set->noise.index;
    set->run.cell_count = set->cells.count;
    set->run.cells = set->cells.words;
    set->run.variable_count = set->variables.count;
    set->run.variables = set->variables.words;

    int status = -1;
    varied_list varied = {0};
    emd_run *run = emd_run_open(file, &set->run, &app->err);
    if (!run)
        goto done;
    if (set->sample && draw_rows(app, set, &varied, run))
        goto done;
    if (set->sweep) {
        emd_reader *reader = cli_read_table(app, set->sweep);
        if (!reader ||
            emd_run_read_sweep(run, reader, set->shard.index, set->shard.count, &app->err))
            goto done;
    }
    emd_writer *writer = open_table(app, set);
    if (!writer || emd_run_write(run, writer, cli_context(app), &app->err))
        goto done;
    if (emd_run_remark(run))
        cli_warn(app, "%s", emd_run_remark(run));
    status = 0;
done:
    emd_run_close(run);
    free(varied.text);
    return status;
}

static int print_circuit(cli *app, settings *set)
{
    if (check_options(app, set))
        return -1;
    emd_circuit_file *file = sim_read_circuit(app, cli_operand(app, 0));
    if (!file)
        return -1;
    /* The table records the option's value, so a variant from the file goes there too. */
    if (set->variant.index < 0)
        set->variant.index = (int)file->variant;
    file->variant = (emd_variant)set->variant.index;
    const int status =
        set->print.index == WIRING ? print_wiring(app, set, file) : print_run(app, set, file);
    if (status == 0 && *file->remark)
        cli_warn(app, "%s", file->remark);
    emd_circuit_file_free(file);
    return status;
}

int sim_circuit(int argc, char **argv)
{
    settings set = {.run = {.duration = NAN, .step = EMD_DEFAULT_STEP, .interval = 1},
                    .print = {print_names, EMD_RUN_VOLTAGES},
                    .variant = {emd_variant_names, -1},
                    .noise = {emd_noise_names, EMD_GAUSSIAN_NOISE},
                    .shard = {1, 1}};
    const cli_option options[] = {
        {"print", 0, "WHAT", &cli_one_of, &set.print, "the table to write"},
        {"duration", 0, "MS", &cli_positive, &set.run.duration, "simulate from t = 0 until then"},
        {"from", 0, "MS", &cli_non_negative, &set.run.from,
         "leave earlier times out of the output"},
        {"interval", 0, "MS", &cli_positive, &set.run.interval, "time between the rows of a trace"},
        {"step", 0, "MS", &cli_positive, &set.run.step, "step of the integration"},
        {"variant", 0, "NAME", &cli_one_of, &set.variant, "the constants, instead of the file's"},
        {"cells", 0, "LIST", &cli_word_list, &set.cells, "show these cells only"},
        {"variables", 0, "LIST", &cli_word_list, &set.variables,
         "show these of the state only, such as V,Ca,m_Kd,I_Na"},
        {"noise", 0, "KIND", &cli_one_of, &set.noise, "observation noise on the voltages"},
        {"width", 0, "MV", &cli_non_negative, &set.run.electrode.width, "its width"},
        {"digitise", 0, NULL, &cli_flag, &set.run.electrode.digitise,
         "cut voltages to whole mV from -128 to 127"},
        {"reference", 0, "CELL", &cli_text, &set.run.reference,
         "the cell whose bursts start at phase 0 (default: the first)"},
        {"pause", 0, "MS", &cli_non_negative, &set.run.pause,
         "the shortest interval between bursts; 0 finds it for each cell"},
        {"sweep", 0, "TABLE", &cli_path, &set.sweep,
         "run a circuit per row, with columns such as LP.Na and AB>LP.glutamate"},
        {"sample", 0, "N", &cli_count, &set.sample, "run a sweep of N rows drawn at random"},
        {"vary", 0, "LIST", &cli_text, &set.vary,
         "what is drawn, such as 'LP.Na,temperature=uniform(8,20)'"},
        {"shard", 0, "I/N", &cli_shard_of, &set.shard, "run every Nth row, starting with row I"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "circuit",
        .usage = "[FILE]",
        .summary =
            "Simulate a circuit of pyloric neurons, which FILE describes as in emd-circuit(5).",
        .example = "echo 'cell AB AB4' | emd-sim circuit --duration 20000 --print bursts",
        .options = options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, print_circuit(&app, &set));
}
