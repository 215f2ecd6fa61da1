/* emd-calibrate: the choice of mode, and the mode for users' own models. */
#include "cli/calibrate-run.h"

#include <string.h>
#include <unistd.h>

static int make_panel(cli *app, void *context, size_t panel, emd_design *design, char *label)
{
    emd_command *command = context;
    (void)panel;
    *design = emd_design_of_command(command);
    snprintf(label, EMD_LABEL_SIZE, "%s", command->command);
    return label_options(app, (const char *const[]){"pair", NULL}, label);
}

static int run(cli *app, const run_settings *set, emd_command *command)
{
    if (command->command && app->operand_count)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give --exec or a table, not both");
    if (command->command)
        return run_panels(app, set, 1, make_panel, command);
    if (!app->operand_count && isatty(STDIN_FILENO))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "give predictions, pyloric, blackbody, --exec or a table; see --help");
    return run_table(app, set, cli_operand(app, 0));
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "predictions") == 0)
        return calibrate_predictions(argc, argv);
    if (argc > 1 && strcmp(argv[1], "pyloric") == 0)
        return calibrate_pyloric(argc, argv);
    if (argc > 1 && strcmp(argv[1], "blackbody") == 0)
        return calibrate_blackbody(argc, argv);

    cli app;
    run_settings set;
    run_settings_init(&set);
    emd_command own = {.options = &app.read};
    const cli_option options[] = {
        {"exec", 0, "COMMAND", &cli_text, &own.command,
         "a shell command that prints one experiment's losses, given EMD_EXPERIMENT and EMD_SEED"},
        {"pair", 0, "A,B", &cli_word_list, &set.pair,
         "the models to compare (default: the two there are)"},
        {0}};
    const cli_command command = {
        .name = "emd-calibrate",
        .usage = "--exec COMMAND | [LOSSES]",
        .summary =
            "Test values of c on simulated experiments in which the better model is known.\n"
            "An experiment is two models' observed, synthetic and test losses; LOSSES has the\n"
            "columns experiment, model, source and loss. To make experiments from your data and\n"
            "predictions, see emd-calibrate predictions --help; for the paper's studies,\n"
            "emd-calibrate pyloric --help and emd-calibrate blackbody --help.",
        .example = "emd-calibrate --exec 'python3 experiment.py' -n 512 | emd-calplot",
        .options = options,
        .more_options = set.options,
        .shared = CLI_READS_TABLES | CLI_WRITES_IN_PLACE,
        .most_operands = 1};
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set, &own));
}
