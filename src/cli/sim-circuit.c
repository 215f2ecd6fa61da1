/* emd-sim circuit: the options, and the job that they describe. */
#include "cli/sim-circuit.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const print_names[] = {"voltages", "spikes", "bursts", "state", "wiring", NULL};

typedef struct {
    cli_choice print, variant, noise;
    double step;
    cli_words cells, variables;
    const char *reference, *sweep;
    cli_shard shard;
} settings;

/* An option that the chosen output would ignore is more likely a mistake than not. */
static int check_options(const circuit_job *job, const settings *set)
{
    enum {
        VOLTAGES = 1 << PRINT_VOLTAGES,
        BURSTS = 1 << PRINT_BURSTS,
        STATE = 1 << PRINT_STATE,
        SIMULATED = VOLTAGES | 1 << PRINT_SPIKES | BURSTS | STATE
    };
    static const struct {
        const char *option;
        int prints;
    } uses[] = {{"variables", STATE},   {"noise", VOLTAGES},   {"width", VOLTAGES},
                {"digitise", VOLTAGES}, {"reference", BURSTS}, {"pause", BURSTS},
                {"sweep", SIMULATED},   {"cells", SIMULATED}};
    cli *app = job->app;
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (cli_given(app, uses[i].option) && !(uses[i].prints & 1 << job->print))
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--%s does not go with --print %s",
                            uses[i].option, print_names[job->print]);
    if (cli_given(app, "shard") && !set->sweep)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--shard needs --sweep");
    if (set->sweep && strcmp(set->sweep, "-") == 0 && strcmp(cli_operand(app, 0), "-") == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "the circuit and the sweep cannot both come from standard input");
    if (job->print != PRINT_WIRING &&
        !(job->from < job->duration && job->duration <= EMD_MAX_DURATION))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "give a --duration in ms that is above --from and at most %g",
                        EMD_MAX_DURATION);
    return 0;
}

static int read_circuit(circuit_job *job, settings *set)
{
    cli *app = job->app;
    const char *path = cli_operand(app, 0), *slash = strrchr(path, '/');
    FILE *in = cli_open_file(app, path);
    char *folder = in ? copy_text(path, slash ? (size_t)(slash + 1 - path) : 0, &app->err) : NULL;
    if (folder)
        job->file = emd_circuit_read(in, cli_input_name(path), folder, &app->err);
    free(folder);
    if (!job->file)
        return -1;
    job->file->circuit.seed = app->seed;
    if (set->variant.index < 0)
        set->variant.index = (int)job->file->variant;
    job->file->variant = (emd_variant)set->variant.index;
    return 0;
}

static int find_cell(const circuit_job *job, const char *option, const char *name, size_t *cell)
{
    if (emd_circuit_find(&job->file->circuit, name, cell, &job->app->err) == 0)
        return 0;
    job->app->err.cause = EMD_BAD_ARGUMENT;
    return EMD_FAIL_IN(&job->app->err, "--%s", option);
}

static int check_distinct(const cli_words *list, const char *option, emd_error *err)
{
    for (size_t i = 0; i < list->count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(list->words[i], list->words[earlier]) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s: %s is there twice", option,
                                list->words[i]);
    return 0;
}

static int choose_cells(circuit_job *job, const settings *set)
{
    _Static_assert(CLI_MOST_ITEMS <= EMD_MAX_CELLS, "a list of cells fits the job");
    job->bursts.cell_count = job->file->circuit.cell_count;
    job->cell_count = set->cells.count ? set->cells.count : job->file->circuit.cell_count;
    for (size_t i = 0; i < job->cell_count; i++) {
        job->cells[i] = i;
        if (set->cells.count && find_cell(job, "cells", set->cells.words[i], &job->cells[i]))
            return -1;
    }
    if (set->reference && find_cell(job, "reference", set->reference, &job->bursts.reference))
        return -1;
    return check_distinct(&set->cells, "cells", &job->app->err);
}

static int choose_variables(circuit_job *job, const cli_words *names)
{
    if (check_distinct(names, "variables", &job->app->err))
        return -1;
    for (; job->variable_count < names->count; job->variable_count++) {
        const char *name = names->words[job->variable_count];
        size_t variable = 0;
        while (variable < EMD_VARIABLES && strcmp(emd_variable_names[variable], name) != 0)
            variable++;
        if (variable == EMD_VARIABLES)
            return EMD_FAIL(&job->app->err, EMD_BAD_ARGUMENT,
                            "--variables: there is no \"%s\"; emd-sim(1) lists them", name);
        job->variables[job->variable_count] = variable;
    }
    const size_t usual = job->print == PRINT_STATE ? EMD_VARIABLES : EMD_VOLTAGE + 1;
    for (; names->count == 0 && job->variable_count < usual; job->variable_count++)
        job->variables[job->variable_count] = job->variable_count;
    return 0;
}

static int choose_times(circuit_job *job, double step)
{
    emd_error *err = &job->app->err;
    job->integrator = emd_integrator_open(job->file->variant, step, err);
    if (!job->integrator)
        return -1;
    if (emd_integrator_check(job->integrator, &job->file->circuit, err))
        return EMD_FAIL_IN(err, "%s", cli_input_name(cli_operand(job->app, 0)));
    job->duration_steps = (uint64_t)sim_count_below(job->duration, step);
    job->bursts.from = job->from;
    job->bursts.to = job->duration;
    if (!prints_traces(job))
        return 0;
    if (emd_integrator_steps(job->integrator, "first time", job->from, &job->from_steps, err))
        return -1;
    return emd_integrator_steps(job->integrator, "interval", job->interval, &job->interval_steps,
                                err);
}

static int run(circuit_job *job, settings *set)
{
    job->print = (print_kind)set->print.index;
    job->electrode.noise = (emd_noise_kind)set->noise.index;
    if (check_options(job, set) || read_circuit(job, set))
        return -1;
    if (job->print == PRINT_WIRING)
        return report_wiring(job);
    if (choose_cells(job, set) || choose_variables(job, &set->variables) ||
        choose_times(job, set->step) || read_sweep(job, set->sweep, set->shard) || run_sweep(job))
        return -1;
    if (job->diverged_count)
        cli_warn(job->app, "%zu row%s marked as diverged, starting with %s", job->diverged_count,
                 job->diverged_count == 1 ? "" : "s", job->first_divergence.message);
    return 0;
}

static void free_job(circuit_job *job)
{
    spool_close(&job->rows);
    free(job->parameters);
    emd_sweep_close(job->sweep);
    emd_integrator_close(job->integrator);
    emd_circuit_file_free(job->file);
}

int sim_circuit(int argc, char **argv)
{
    cli app;
    circuit_job job = {.app = &app, .duration = NAN, .interval = 1};
    settings set = {.print = {print_names, PRINT_VOLTAGES},
                    .variant = {emd_variant_names, -1},
                    .noise = {emd_noise_names, EMD_GAUSSIAN_NOISE},
                    .step = EMD_DEFAULT_STEP,
                    .shard = {1, 1}};
    const cli_option options[] = {
        {"print", 0, "WHAT", &cli_one_of, &set.print, "the table to write"},
        {"duration", 0, "MS", &cli_positive, &job.duration, "simulate from t = 0 until then"},
        {"from", 0, "MS", &cli_non_negative, &job.from, "leave earlier times out of the output"},
        {"interval", 0, "MS", &cli_positive, &job.interval, "time between the rows of a trace"},
        {"step", 0, "MS", &cli_positive, &set.step, "step of the integration"},
        {"variant", 0, "NAME", &cli_one_of, &set.variant, "the constants, instead of the file's"},
        {"cells", 0, "LIST", &cli_word_list, &set.cells, "show these cells only"},
        {"variables", 0, "LIST", &cli_word_list, &set.variables,
         "show these of the state only, such as V,Ca,m_Kd,I_Na"},
        {"noise", 0, "KIND", &cli_one_of, &set.noise, "observation noise on the voltages"},
        {"width", 0, "MV", &cli_non_negative, &job.electrode.width, "its width"},
        {"digitise", 0, NULL, &cli_flag, &job.electrode.digitise,
         "cut voltages to whole mV from -128 to 127"},
        {"reference", 0, "CELL", &cli_text, &set.reference,
         "the cell whose bursts start at phase 0 (default: the first)"},
        {"pause", 0, "MS", &cli_non_negative, &job.bursts.pause,
         "the shortest interval between bursts; 0 finds it for each cell"},
        {"sweep", 0, "TABLE", &cli_path, &set.sweep,
         "run a circuit per row, with columns such as LP.Na and AB>LP.glutamate"},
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
    cli_start(&app, &command, argc, argv);
    const int status = run(&job, &set);
    free_job(&job);
    return cli_finish(&app, status);
}
