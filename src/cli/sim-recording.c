/* emd-sim bursts and emd-sim predict: the rhythm of a recording, and circuits' predictions of it.
 */
#include "cli/sim-modes.h"

#include "cli/support.h"

#include <emd/number.h>
#include <emd/recording.h>

static const char *const time_unit_names[] = {"s", "ms", NULL};
static const double time_unit_sizes[] = {1000, 1};

enum { READING_OPTIONS = 6 };

/* What both modes need to read a recording. */
typedef struct {
    emd_recording_settings settings;
    cli_choice time_unit;
    cli_words thresholds;
    cli_option options[READING_OPTIONS];
} reading;

static const cli_option *reading_options(reading *set)
{
    set->time_unit = (cli_choice){time_unit_names, -1};
    const cli_option options[READING_OPTIONS] = {
        {"time", 0, "COLUMN", &cli_text, &set->settings.time,
         "the times (default: the column t or time, else the first)"},
        {"time-unit", 0, "UNIT", &cli_one_of, &set->time_unit,
         "their unit, unless the header has it, as in \"time (s)\""},
        {"threshold", 0, "LIST", &cli_word_list, &set->thresholds,
         "the mV that a recorded spike crosses, for all cells or for each (default: -10)"},
        {"hysteresis", 0, "MV", &cli_non_negative, &set->settings.hysteresis,
         "how far below that a spike ends; 0 finds it from the noise"},
        {"pause", 0, "MS", &cli_non_negative, &set->settings.pause,
         "the shortest interval between bursts; 0 finds it for each cell"}};
    return memcpy(set->options, options, sizeof options);
}

static emd_voltage_recording *read_recording(cli *app, const reading *set)
{
    double thresholds[CLI_MOST_ITEMS];
    for (size_t i = 0; i < set->thresholds.count; i++) {
        if (emd_number_parse(set->thresholds.words[i], &thresholds[i], &app->err)) {
            emd_error_prefix(&app->err, "--threshold");
            return NULL;
        }
    }
    emd_recording_settings settings = set->settings;
    settings.threshold_count = set->thresholds.count;
    settings.thresholds = thresholds;
    if (set->time_unit.index >= 0)
        settings.time_unit = time_unit_sizes[set->time_unit.index];
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    return reader ? emd_recording_read(reader, &settings, &app->err) : NULL;
}

static int print_bursts(cli *app, const reading *set)
{
    emd_voltage_recording *recording = read_recording(app, set);
    if (!recording)
        return -1;
    const bool per_cycle = set->settings.keeps_cycles;
    emd_writer *writer = cli_write_results(app, per_cycle ? "cycles" : "bursts");
    if (writer && per_cycle)
        emd_recording_write_cycles(recording, writer);
    else if (writer)
        emd_recording_write_rhythms(recording, writer);
    if (writer && emd_recording_remark(recording))
        cli_warn(app, "%s", emd_recording_remark(recording));
    emd_recording_free(recording);
    return writer ? 0 : -1;
}

int sim_bursts(int argc, char **argv)
{
    reading set = {0};
    cli_words cells = {0};
    const cli_option options[] = {
        {"per-cycle", 0, NULL, &cli_flag, &set.settings.keeps_cycles,
         "a row for each cycle, not for each cell"},
        {"cells", 0, "LIST", &cli_word_list, &cells, "the columns of voltages (default: all)"},
        {"reference", 0, "CELL", &cli_text, &set.settings.reference,
         "the cell whose bursts start at phase 0 (default: the first)"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "bursts",
        .usage = "[RECORDING]",
        .summary = "Measure the spikes and bursts in a table of times and voltages.",
        .example = "emd-sim bursts --time-unit s --threshold -25 recording.csv",
        .options = options,
        .more_options = reading_options(&set),
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    set.settings.cell_count = cells.count;
    set.settings.cells = cells.words;
    return cli_finish(&app, print_bursts(&app, &set));
}

typedef struct {
    reading recording;
    const char *cell;
    cli_words feature_names;
    emd_circuit_models models;

    /* What `models` points to. */
    emd_feature features[CLI_MOST_ITEMS];
    emd_circuit_file *circuits[CLI_MOST_ITEMS];
    char *names[CLI_MOST_ITEMS];
} prediction;

static int choose_features(cli *app, prediction *set)
{
    emd_recording_settings *settings = &set->recording.settings;
    for (size_t i = 0; i < set->feature_names.count; i++) {
        cli_choice choice = {emd_feature_names, -1};
        if (cli_one_of.parse((char *)set->feature_names.words[i], &choice, &app->err))
            return EMD_FAIL_IN(&app->err, "--features");
        set->features[set->models.feature_count++] = (emd_feature)choice.index;
        settings->keeps_trace |= choice.index == EMD_FEATURE_VOLTAGE;
    }
    settings->keeps_cycles = !settings->keeps_trace;
    static const char *const for_cycles[] = {"reference",  "burn-in", "duration",
                                             "hysteresis", "pause",   "threshold"};
    for (size_t i = 0; settings->keeps_trace && i < COUNT_OF(for_cycles); i++)
        if (cli_given(app, for_cycles[i]))
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--%s does not go with --features voltage",
                            for_cycles[i]);
    return 0;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of the names, which are freed. */

/* A model is named after its file, less the folder and the extension. */
static int read_circuits(cli *app, prediction *set)
{
    if (app->operand_count < 2)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give a recording, and then circuit files");
    while (set->models.count + 1 < app->operand_count) {
        const size_t i = set->models.count++;
        const char *path = cli_operand(app, i + 1), *slash = strrchr(path, '/');
        const char *name = slash ? slash + 1 : cli_input_name(path), *dot = strrchr(name, '.');
        set->names[i] =
            copy_text(name, dot && dot > name ? (size_t)(dot - name) : strlen(name), &app->err);
        set->circuits[i] = set->names[i] ? sim_read_circuit(app, path) : NULL;
        if (!set->circuits[i])
            return -1;
    }
    return 0;
}

static int print_predictions(cli *app, prediction *set)
{
    int status = -1;
    emd_voltage_recording *recording = NULL;
    set->models.features = set->features;
    set->models.circuits = (const emd_circuit_file *const *)set->circuits;
    set->models.names = (const char *const *)set->names;
    set->recording.settings.cell_count = 1;
    set->recording.settings.cells = &set->cell;
    if (!set->cell)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "name the recorded cell with --cell");
    if (choose_features(app, set) || read_circuits(app, set))
        goto done;
    recording = read_recording(app, &set->recording);
    emd_writer *writer = recording ? cli_write_table(app, "predictions") : NULL;
    if (!writer)
        goto done;
    status = emd_recording_write_predictions(recording, &set->models, writer, cli_context(app),
                                             &app->err);
    if (status == 0 && set->recording.settings.keeps_cycles && emd_recording_remark(recording))
        cli_warn(app, "%s", emd_recording_remark(recording));
    for (size_t i = 0; status == 0 && i < set->models.count; i++)
        if (*set->circuits[i]->remark)
            cli_warn(app, "%s", set->circuits[i]->remark);
done:
    emd_recording_free(recording);
    for (size_t i = 0; i < set->models.count; i++) {
        emd_circuit_file_free(set->circuits[i]);
        free(set->names[i]);
    }
    return status;
}

int sim_predict(int argc, char **argv)
{
    prediction set = {.models = {.burn_in = 5000, .step = EMD_DEFAULT_STEP}};
    const cli_option options[] = {
        {"cell", 0, "NAME", &cli_text, &set.cell, "the recorded cell, as the circuits name it"},
        {"reference", 0, "CELL", &cli_text, &set.recording.settings.reference,
         "another recorded cell, whose bursts start at phase 0"},
        {"features", 0, "LIST", &cli_word_list, &set.feature_names,
         "among period, spikes_per_burst, duration, duty_cycle and phase; or voltage (default: "
         "period, spikes_per_burst, duty_cycle, and phase with --reference)"},
        {"burn-in", 0, "MS", &cli_non_negative, &set.models.burn_in,
         "let each circuit settle for so long"},
        {"duration", 0, "MS", &cli_non_negative, &set.models.duration,
         "then measure it for so long; 0 for 30 s or 20 recorded cycles, if that is longer"},
        {"step", 0, "MS", &cli_positive, &set.models.step, "step of the integration"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "predict",
        .usage = "RECORDING CIRCUIT...",
        .summary =
            "Predict each cycle of a recording by each circuit, for emd-loss or emd-compare.",
        .example = "emd-sim predict recording.csv --cell LP a.circuit b.circuit | emd-compare",
        .options = options,
        .more_options = reading_options(&set.recording),
        .shared = CLI_READS_TABLES,
        .most_operands = 1 + CLI_MOST_ITEMS};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, print_predictions(&app, &set));
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
