/* emd-sim pyloric: the study's recording, beside its candidate models. */
#include "cli/sim-modes.h"

#include <emd/pyloric.h>
#include <string.h>

typedef struct {
    emd_pyloric_trial trial;
    cli_words candidates;
    cli_choice noise;
    bool analogue;
} settings;

/* Check the truth, and put the candidates after it. */
static int choose_cells(emd_pyloric_trial *trial, const cli_words *candidates, emd_error *err)
{
    emd_cell cells[EMD_PUBLISHED_CELLS];
    if (candidates->count > EMD_PUBLISHED_CELLS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--candidates: the limit is %d",
                        EMD_PUBLISHED_CELLS);
    if (emd_cell_published(trial->cells[0], &cells[0], err))
        return EMD_FAIL_IN(err, "--truth");
    for (size_t i = 0; i < candidates->count; i++) {
        if (emd_cell_published(candidates->words[i], &cells[i], err))
            return EMD_FAIL_IN(err, "--candidates");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(cells[earlier].name, cells[i].name) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--candidates: %s is there twice",
                                cells[i].name);
        trial->cells[1 + i] = candidates->words[i];
    }
    trial->cell_count = 1 + candidates->count;
    return 0;
}

static int run(cli *app, settings *set)
{
    if (choose_cells(&set->trial, &set->candidates, &app->err))
        return -1;
    set->trial.electrode.noise = (emd_noise_kind)set->noise.index;
    set->trial.electrode.digitise = !set->analogue;
    emd_writer *writer = cli_write_table(app, "traces");
    if (!writer)
        return -1;
    return emd_pyloric_write(&set->trial, writer, cli_context(app), &app->err);
}

int sim_pyloric(int argc, char **argv)
{
    settings set = {.trial = {.timing = EMD_PYLORIC_TIMING,
                              .length = 4000,
                              .cells = {"LP1"},
                              .input_sd = 0x1p-5,
                              .input_tau = 100,
                              .electrode = {.width = 2}},
                    .candidates = {4, {"LP2", "LP3", "LP4", "LP5"}},
                    .noise = {emd_noise_names, EMD_GAUSSIAN_NOISE}};
    emd_pyloric_trial *trial = &set.trial;
    const cli_option options[] = {
        {"truth", 0, "CELL", &cli_text, &trial->cells[0], "the cell that is recorded"},
        {"candidates", 0, "LIST", &cli_word_list, &set.candidates, "the cells that model it"},
        {"length", 'L', "N", &cli_count, &trial->length, "number of readings"},
        {"burn-in", 0, "MS", &cli_non_negative, &trial->timing.burn_in,
         "time of the first reading"},
        {"interval", 0, "MS", &cli_positive, &trial->timing.interval, "time between readings"},
        {"step", 0, "MS", &cli_positive, &trial->timing.step, "step of the integration"},
        {"input-sd", 0, "SD", &cli_non_negative, &trial->input_sd,
         "of the coloured current into both cells, in mV/ms"},
        {"input-tau", 0, "MS", &cli_positive, &trial->input_tau, "its correlation time"},
        {"noise", 0, "KIND", &cli_one_of, &set.noise, "the observation noise"},
        {"width", 0, "MV", &cli_non_negative, &trial->electrode.width, "its width"},
        {"no-digitise", 0, NULL, &cli_flag, &set.analogue,
         "do not cut readings to whole mV from -128 to 127"},
        {"driver", 0, NULL, &cli_flag, &trial->shows_driver,
         "add the voltage of the driving cell, AB"},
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
