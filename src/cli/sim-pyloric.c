/* emd-sim pyloric: the study's recording, beside its candidate models. */
#include "cli/sim-modes.h"

#include "core/memory.h"

#include <emd/pyloric.h>
#include <stdlib.h>
#include <string.h>

/* Each published cell can be a candidate once. */
enum { MOST_CANDIDATES = EMD_PUBLISHED_CELLS };

/* The columns. AB stands left of the observations, where emd-loss does not take it for a model. */
enum { TIME, DRIVER, OBSERVED, MOST_COLUMNS = OBSERVED + 1 + MOST_CANDIDATES };

typedef struct {
    const char *truth;
    cli_words candidates;
    size_t length;
    emd_pyloric_timing timing;
    emd_recording data;
    cli_choice noise;
    bool analogue, driver;
} settings;

/* The truth, then the candidates, by their short names. */
static int name_cells(const settings *set, emd_cell *cells, const char **names, emd_error *err)
{
    if (set->candidates.count > MOST_CANDIDATES)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--candidates: the limit is %d", MOST_CANDIDATES);
    for (size_t i = 0; i <= set->candidates.count; i++) {
        if (emd_cell_published(i ? set->candidates.words[i - 1] : set->truth, &cells[i], err))
            return EMD_FAIL_IN(err, i ? "--candidates" : "--truth");
        names[i] = cells[i].name;
        for (size_t earlier = 1; earlier < i; earlier++)
            if (strcmp(names[earlier], names[i]) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--candidates: %s is there twice", names[i]);
    }
    return 0;
}

static int simulate(cli *app, const settings *set, const char *const *cells, double *columns)
{
    const size_t count = 1 + set->candidates.count;
    emd_recording recordings[1 + MOST_CANDIDATES] = {set->data};
    recordings->seed = app->seed;
    recordings->electrode.noise = (emd_noise_kind)set->noise.index;
    recordings->electrode.digitise = !set->analogue;
    recordings->driver = set->driver ? columns + DRIVER * set->length : NULL;
    for (size_t i = 0; i < count; i++) {
        recordings[i].cell = i;
        recordings[i].readings = columns + (OBSERVED + i) * set->length;
    }
    sim_times(set->timing.burn_in, set->timing.interval, 0, set->length, columns);

    emd_pyloric *study = emd_pyloric_open(&set->timing, count, cells, &app->err);
    if (!study)
        return -1;
    const int status =
        emd_pyloric_record(study, count, recordings, set->length, cli_progress(app), &app->err);
    emd_pyloric_close(study);
    return status;
}

static int write_traces(cli *app, const settings *set, const char **names, const double *columns)
{
    emd_writer *writer = cli_write_table(app, "traces");
    if (!writer)
        return -1;
    emd_series series[MOST_COLUMNS];
    size_t count = 0;
    for (size_t column = 0; column <= OBSERVED + set->candidates.count; column++) {
        if (column == DRIVER && !set->driver)
            continue;
        sim_unit(writer, names[column], column == TIME ? "ms" : "mV");
        names[count] = names[column];
        series[count++] = (emd_series){.values = columns + column * set->length, .stride = 1};
    }
    emd_writer_columns(writer, count, names);
    emd_writer_rows(writer, set->length, series);
    return 0;
}

static int run(cli *app, const settings *set)
{
    emd_cell cells[1 + MOST_CANDIDATES];
    const char *names[MOST_COLUMNS] = {[TIME] = "t", [DRIVER] = "AB"};
    if (sim_check_length(set->length, &app->err) ||
        name_cells(set, cells, names + OBSERVED, &app->err))
        return -1;
    double *columns =
        allocate((OBSERVED + 1 + set->candidates.count) * set->length, sizeof *columns, &app->err);
    int status = columns ? simulate(app, set, names + OBSERVED, columns) : -1;
    names[OBSERVED] = "observed";
    if (status == 0)
        status = write_traces(app, set, names, columns);
    deallocate(columns);
    return status;
}

int sim_pyloric(int argc, char **argv)
{
    settings set = {.truth = "LP1",
                    .candidates = {4, {"LP2", "LP3", "LP4", "LP5"}},
                    .length = 4000,
                    .timing = EMD_PYLORIC_TIMING,
                    .data = {.input_sd = 0x1p-5, .input_tau = 100, .electrode = {.width = 2}},
                    .noise = {emd_noise_names, EMD_GAUSSIAN_NOISE}};
    const cli_option options[] = {
        {"truth", 0, "CELL", &cli_text, &set.truth, "the cell that is recorded"},
        {"candidates", 0, "LIST", &cli_word_list, &set.candidates, "the cells that model it"},
        {"length", 'L', "N", &cli_count, &set.length, "number of readings"},
        {"burn-in", 0, "MS", &cli_non_negative, &set.timing.burn_in, "time of the first reading"},
        {"interval", 0, "MS", &cli_positive, &set.timing.interval, "time between readings"},
        {"step", 0, "MS", &cli_positive, &set.timing.step, "step of the integration"},
        {"input-sd", 0, "SD", &cli_non_negative, &set.data.input_sd,
         "of the coloured current into both cells, in mV/ms"},
        {"input-tau", 0, "MS", &cli_positive, &set.data.input_tau, "its correlation time"},
        {"noise", 0, "KIND", &cli_one_of, &set.noise, "the observation noise"},
        {"width", 0, "MV", &cli_non_negative, &set.data.electrode.width, "its width"},
        {"no-digitise", 0, NULL, &cli_flag, &set.analogue,
         "do not cut readings to whole mV from -128 to 127"},
        {"driver", 0, NULL, &cli_flag, &set.driver, "add the voltage of the driving cell, AB"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "pyloric",
        .summary =
            "Record an LP neuron that a bursting AB neuron drives, with a noisy input and a\n"
            "noisy electrode, and simulate candidate models of it with neither.",
        .example =
            "emd-sim pyloric --seed 246 --candidates LP2,LP3 | emd-loss | emd-ppf | emd-bemd",
        .options = options};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set));
}
