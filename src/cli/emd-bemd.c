#include "cli/candidates.h"
#include "cli/support.h"

#include <emd/curve.h>
#include <emd/judgement.h>
#include <math.h>
#include <stdlib.h>

enum { SUMMARY, PAIRS, GAPS, SAMPLES, PATHS };
static const char *const prints[] = {"summary", "pairs", "gaps", "samples", "paths", NULL};

enum { PATHS_SHOWN = 10 };

typedef struct {
    cli_numbers c;
    size_t paths, resolution;
    double threshold, unit;
    const char *calibration;
    cli_choice print;
    candidate_settings input;
} settings;

static emd_sampling sampling_at(const settings *set, size_t k)
{
    return (emd_sampling){set->c.values[k], set->paths, set->resolution};
}

static void record_unit(emd_writer *writer, double unit)
{
    emd_writer_record(writer, "loss-unit");
    emd_writer_quantity(writer, "s", unit);
}

static void note_finding(void *writer, const emd_finding *finding)
{
    static const char *const advice[EMD_FINDING_KINDS] = {
        [EMD_FOUND_UNKNOWN_ORDER] = " (--paired says that their rows match)",
        [EMD_FOUND_LOST_ORDER] = " (give all the losses to one run of emd-ppf or emd-bemd)",
        [EMD_FOUND_DEPENDENCE] = " (--independent counts them all)",
        [EMD_FOUND_REVERSAL] = " (try a smaller c, or a robust loss)"};
    emd_writer_note(writer, "%s%s.", finding->text,
                    advice[finding->kind] ? advice[finding->kind] : "");
}

static int print_judgement(cli *app, const settings *set, const emd_judgement *judgement)
{
    emd_writer *writer = cli_write_results(app, prints[set->print.index]);
    if (!writer)
        return -1;
    record_unit(writer, judgement->comparisons->unit);
    const emd_listener notes = {note_finding, writer};
    if (set->print.index == SUMMARY)
        return emd_judgement_write(judgement, writer, &notes, &app->err);
    emd_judgement_write_pairs(judgement, writer, &notes);
    return 0;
}

static int compare(cli *app, const settings *set, emd_candidates *candidates)
{
    const emd_judging judging = {set->c.count, set->c.values, set->paths, set->resolution,
                                 set->threshold};
    emd_judgement judgement;
    int status = emd_judge(&judgement, candidates, &judging, cli_context(app), &app->err);
    if (status == 0)
        status = print_judgement(app, set, &judgement);
    emd_judgement_free(&judgement);
    return status;
}

static int print_gaps(cli *app, const emd_candidates *candidates)
{
    double *distances = emd_distances(candidates->count, candidates->items, &app->err);
    emd_writer *writer = distances ? cli_write_results(app, prints[GAPS]) : NULL;
    if (writer)
        emd_gaps_write(candidates, distances, writer, &(emd_listener){note_finding, writer});
    free(distances);
    return writer ? 0 : -1;
}

/* Begin a table of draws, with each model's mean loss on record for emd-plot. */
static emd_writer *begin_draws(cli *app, const settings *set, const emd_candidates *candidates)
{
    emd_writer *writer = cli_write_table(app, prints[set->print.index]);
    if (!writer)
        return NULL;
    record_unit(writer, candidates->items->facts.unit);
    for (size_t i = 0; i < candidates->count; i++) {
        emd_writer_record(writer, "risk");
        emd_writer_field(writer, candidates->items[i].name);
        emd_writer_quantity(writer, "mean", candidates->items[i].observed.mean);
    }
    return writer;
}

static int print_samples(cli *app, const settings *set, const emd_candidates *candidates)
{
    const size_t count = candidates->count;
    double *risks = allocate(set->c.count * count * set->paths, sizeof *risks, &app->err);
    emd_context *context = cli_context(app);
    int status = risks ? 0 : -1;
    for (size_t k = 0; status == 0 && k < set->c.count; k++) {
        const emd_sampling sampling = sampling_at(set, k);
        emd_context step = emd_context_step(context, 1 / (double)set->c.count);
        status = emd_sample_risks(count, candidates->items, &sampling,
                                  risks + k * count * set->paths, &step, &app->err);
    }
    emd_writer *writer = status ? NULL : begin_draws(app, set, candidates);
    if (writer)
        emd_writer_columns(writer, 3, (const char *const[]){"c", "model", "R"});
    for (size_t i = 0; writer && i < set->c.count * count; i++)
        emd_writer_rows(writer, set->paths,
                        (const emd_series[]){{.values = &set->c.values[i / count]},
                                             {.text = candidates->items[i % count].name},
                                             {.values = risks + i * set->paths, .stride = 1}});
    free(risks);
    return writer ? 0 : -1;
}

/* The columns of a block of paths. All but q repeat from one path to the next. */
enum { PATH_NUMBER, PHI, Q, OBSERVED, SYNTHETIC, PATH_COLUMNS };

static int write_paths(emd_writer *writer, const emd_process *process,
                       const emd_candidate *candidate, double c, size_t paths, emd_error *err)
{
    const size_t points = emd_process_points(process),
                 cells = smaller(paths, EMD_PATH_BLOCK) * points;
    double *table = allocate(PATH_COLUMNS * cells, sizeof *table, err), risks[EMD_PATH_BLOCK];
    if (!table)
        return -1;
    emd_series series[2 + PATH_COLUMNS] = {{.values = &c}, {.text = candidate->name}};
    for (size_t column = 0; column < PATH_COLUMNS; column++)
        series[2 + column] = (emd_series){.values = table + column * cells, .stride = 1};
    for (size_t i = 0; i < cells; i++) {
        const double phi = table[PHI * cells + i] = emd_process_phi(process)[i % points];
        table[OBSERVED * cells + i] = emd_ppf_at(&candidate->observed, phi);
        table[SYNTHETIC * cells + i] = emd_ppf_at(&candidate->synthetic, phi);
    }
    int status = 0;
    for (size_t first = 0; status == 0 && first < paths; first += EMD_PATH_BLOCK) {
        const size_t count = smaller(EMD_PATH_BLOCK, paths - first);
        for (size_t path = 0; path < count; path++)
            for (size_t i = 0; i < points; i++)
                table[PATH_NUMBER * cells + path * points + i] = (double)(first + path + 1);
        status =
            emd_process_draw(process, first / EMD_PATH_BLOCK, count, risks, table + Q * cells, err);
        if (status)
            break;
        emd_writer_rows(writer, count * points, series);
        status = emd_writer_check(writer, err);
    }
    free(table);
    return status;
}

/* Without a writer, only check that each process can be built, before anything is printed. */
static int visit_processes(cli *app, const settings *set, const emd_candidates *candidates,
                           emd_writer *writer)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < set->c.count * candidates->count; i++) {
        const emd_candidate *candidate = &candidates->items[i % candidates->count];
        const double c = set->c.values[i / candidates->count];
        emd_process *process = emd_process_new(candidate, c, set->resolution, app->seed, &app->err);
        if (!process)
            return -1;
        if (writer)
            status = write_paths(writer, process, candidate, c, set->paths, &app->err);
        emd_process_free(process);
    }
    return status;
}

static int print_paths(cli *app, const settings *set, const emd_candidates *candidates)
{
    static const char *const columns[] = {"c", "model",    "path",     "phi",
                                          "q", "observed", "synthetic"};
    emd_writer *writer =
        visit_processes(app, set, candidates, NULL) ? NULL : begin_draws(app, set, candidates);
    if (!writer)
        return -1;
    emd_writer_columns(writer, COUNT_OF(columns), columns);
    return visit_processes(app, set, candidates, writer);
}

static void warn_of_heavy_tail(void *app, const emd_finding *finding)
{
    cli_warn(app, "warning: %s; try a robust loss (emd-loss --loss student)", finding->text);
}

/* Take c from the calibration, with the resolution and the unit under which it was found. */
static int follow_calibration(cli *app, settings *set)
{
    if (cli_given(app, "sensitivity") || cli_given(app, "unit") || cli_given(app, "res"))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--calibration takes the place of -c, --unit and --res");
    emd_advice advice;
    emd_method method;
    emd_reader *reader = cli_read_table(app, set->calibration);
    if (!reader || emd_advice_read(&advice, &method, reader, &app->err))
        return -1;
    if (!method.matched && !method.resolution)
        cli_warn(app,
                 "warning: %s does not say that it compared equally many observed and synthetic "
                 "losses, so its c may be too small; emd-calibrate --resume computes it again",
                 emd_reader_file(reader));
    set->c.values[0] = advice.c;
    set->resolution = method.resolution;
    set->unit = method.unit;
    return 0;
}

/* Give every candidate the one unit in which c applies. */
static void apply_unit(const settings *set, emd_candidates *candidates)
{
    double unit = set->unit;
    if (isnan(unit))
        unit = emd_unit_of(candidates->count, candidates->items, set->resolution);
    else if (unit == EMD_UNIT_OF_SPREAD)
        unit = emd_unit_of_spread(candidates->count, candidates->items);
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].facts.unit = unit;
}

static int run(cli *app, settings *set, emd_candidates *candidates)
{
    if (set->print.index == PATHS && !cli_given(app, "paths"))
        set->paths = PATHS_SHOWN;
    if (set->threshold <= 0.5 || set->threshold > 1)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--threshold: it must be above 0.5 and at most 1");
    if (set->calibration && follow_calibration(app, set))
        return -1;
    const emd_sampling sampling = sampling_at(set, 0);
    if (emd_check_sampling(&sampling, &app->err) ||
        cli_read_candidates(app, &set->input, candidates))
        return -1;
    if (emd_check_comparable(candidates->count, candidates->items, &app->err))
        return EMD_FAIL_IN(&app->err, "%s", cli_input_name(cli_operand(app, 0)));
    apply_unit(set, candidates);
    emd_find_heavy_tails(candidates->count, candidates->items,
                         &(emd_listener){warn_of_heavy_tail, app});
    switch (set->print.index) {
    case GAPS:
        return print_gaps(app, candidates);
    case SAMPLES:
        return print_samples(app, set, candidates);
    case PATHS:
        return print_paths(app, set, candidates);
    default:
        return compare(app, set, candidates);
    }
}

int main(int argc, char **argv)
{
    settings set = {.c = {1, {EMD_DEFAULT_C}},
                    .paths = EMD_DEFAULT_PATHS,
                    .threshold = EMD_DEFAULT_THRESHOLD,
                    .unit = NAN,
                    .print = {prints, SUMMARY}};
    const cli_option options[] = {
        {"sensitivity", 'c', "LIST", &cli_positive_set, &set.c, "values of c"},
        {"calibration", 0, "TABLE", &cli_text, &set.calibration,
         "take the c that this table from emd-calibrate supports, and its unit"},
        {"paths", 0, "M", &cli_count, &set.paths, "paths per model and c; 10 for --print paths"},
        {"res", 0, "N", &cli_count, &set.resolution,
         "use the paper's scheme: 2^N equal cells, all the losses, and a unit of 1"},
        {"unit", 0, "S", &cli_positive, &set.unit,
         "the unit of loss in which c applies (default: 1 for nats, else from the synthetic "
         "losses)"},
        {"threshold", 0, "B", &cli_real, &set.threshold, "the B that rejects a model"},
        {"print", 0, "WHAT", &cli_one_of, &set.print, "the table to write"},
        {0}};
    cli_option input_options[CANDIDATE_OPTIONS];
    cli_candidate_options(&set.input, input_options);
    const cli_command command = {
        .name = "emd-bemd",
        .usage = "[QUANTILES]... | [LOSSES]... | OBSERVED SYNTHETIC",
        .summary = "Say which models the data rule out, by the EMD criterion.\n"
                   "Reads what emd-ppf writes, or what it reads.",
        .example = "emd-sim pyloric --seed 246 | emd-loss | emd-ppf | emd-bemd -c 2^-4,2^-2,1",
        .options = options,
        .more_options = input_options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = SIZE_MAX};
    cli app;
    cli_start(&app, &command, argc, argv);
    emd_candidates candidates = {0};
    const int status = run(&app, &set, &candidates);
    emd_candidates_free(&candidates);
    return cli_finish(&app, status);
}
