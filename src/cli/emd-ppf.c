#include "cli/candidates.h"

typedef struct {
    size_t resolution;
    candidate_settings input;
} settings;

static int run(cli *app, const settings *set, emd_candidates *candidates)
{
    if (emd_check_resolution(set->resolution, &app->err) ||
        cli_read_candidates(app, &set->input, candidates))
        return -1;
    for (size_t i = 0; set->resolution && i < candidates->count; i++)
        if (emd_ppf_resample(&candidates->items[i].observed, set->resolution, &app->err) ||
            emd_ppf_resample(&candidates->items[i].synthetic, set->resolution, &app->err))
            return -1;
    emd_writer *writer = cli_write_table(app, "quantiles");
    return writer ? emd_candidates_write(candidates, writer, &app->err) : -1;
}

int main(int argc, char **argv)
{
    settings set = {0};
    const cli_option options[] = {{"res", 0, "N", &cli_count, &set.resolution,
                                   "write a grid of 2^N + 1 points, not every knot"},
                                  {0}};
    cli_option input_options[CANDIDATE_OPTIONS];
    cli_candidate_options(&set.input, input_options);
    const cli_command command = {
        .name = "emd-ppf",
        .usage = "[LOSSES]... | OBSERVED SYNTHETIC",
        .summary = "Turn each model's observed and synthetic losses into quantile functions.\n"
                   "LOSSES has the columns model, source and loss; OBSERVED and SYNTHETIC have a "
                   "column per model.",
        .example = "emd-ppf observed.csv synthetic.csv | emd-bemd",
        .options = options,
        .more_options = input_options,
        .shared = CLI_READS_TABLES,
        .most_operands = SIZE_MAX};
    cli app;
    cli_start(&app, &command, argc, argv);
    emd_candidates candidates = {0};
    const int status = run(&app, &set, &candidates);
    emd_candidates_free(&candidates);
    return cli_finish(&app, status);
}
