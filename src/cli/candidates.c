#include "cli/candidates.h"

#include "core/memory.h"

#include <string.h>

static int check_same_models(const emd_loss_table *losses, const emd_reader *reader, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        const char *name = emd_reader_name(reader, column);
        size_t i = 0;
        while (i < losses->count && strcasecmp(losses->models[i].name, name) != 0)
            i++;
        if (i == losses->count && emd_reader_is_series(reader, column))
            return EMD_FAIL(
                err, EMD_BAD_DATA,
                "%s:%zu: model \"%.100s\" has no observed losses (--models chooses some)",
                emd_reader_file(reader), emd_reader_header_line(reader), name);
    }
    return 0;
}

static int read_two_tables(cli *app, emd_reader *reader, const cli_words *names,
                           emd_loss_table *losses)
{
    emd_error *err = &app->err;
    for (size_t i = 0; i < names->count; i++)
        if (!emd_loss_table_model(losses, names->words[i], err))
            return -1;
    if (emd_loss_table_read_columns(losses, reader, EMD_OBSERVED, err) ||
        !(reader = cli_read_table(app, app->operands[1])) ||
        emd_loss_table_read_columns(losses, reader, EMD_SYNTHETIC, err))
        return -1;
    return names->count ? 0 : check_same_models(losses, reader, err);
}

static int read_operands(cli *app, const cli_words *names, emd_loss_table *losses,
                         emd_candidates *candidates)
{
    emd_error *err = &app->err;
    for (size_t i = 0; i < larger(app->operand_count, 1); i++) {
        emd_reader *reader = cli_read_table(app, cli_operand(app, i));
        if (!reader)
            return -1;
        const bool is_long = emd_reader_has(reader, "model") && emd_reader_has(reader, "source");
        if (!is_long && i == 0 && app->operand_count == 2)
            return read_two_tables(app, reader, names, losses);
        if (!emd_reader_has(reader, "loss") && !emd_reader_has(reader, "phi") &&
            !emd_reader_has(reader, "source"))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: this is not a table of model, source and loss: pipe "
                            "predictions through emd-loss, "
                            "or name two files of observed and synthetic losses",
                            emd_reader_file(reader), emd_reader_header_line(reader));
        if (is_long && emd_reader_has(reader, "phi")
                ? emd_candidates_read(candidates, reader, err)
                : emd_loss_table_read(losses, reader, app->read.drop_missing, err))
            return -1;
    }
    const size_t dropped = app->read.drop_missing ? emd_loss_table_drop_missing(losses) : 0;
    if (dropped)
        cli_warn(app, "dropped %zu row%s with missing values, for all models alike", dropped,
                 dropped == 1 ? "" : "s");
    return 0;
}

static int keep_named(const cli_words *names, emd_candidates *candidates, emd_error *err)
{
    emd_candidate *items = candidates->items;
    for (size_t i = 0; i < names->count; i++) {
        size_t at = i;
        while (at < candidates->count && strcmp(items[at].name, names->words[i]) != 0)
            at++;
        if (at >= candidates->count) {
            char list[512] = "";
            for (size_t j = 0; j < candidates->count; j++)
                snprintf(list + strlen(list), sizeof list - strlen(list), "%s\"%s\"", j ? ", " : "",
                         items[j].name);
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "--models: \"%.100s\" is unknown or repeated; the models are %s",
                            names->words[i], list);
        }
        const emd_candidate chosen = items[at];
        items[at] = items[i];
        items[i] = chosen;
    }
    while (names->count && candidates->count > names->count)
        emd_candidate_free(&items[--candidates->count]);
    return 0;
}

int cli_read_candidates(cli *app, const cli_words *names, emd_candidates *candidates)
{
    emd_loss_table losses = {0};
    const int status = read_operands(app, names, &losses, candidates) ||
                       emd_candidates_add_losses(candidates, &losses,
                                                 cli_input_name(cli_operand(app, 0)), &app->err) ||
                       keep_named(names, candidates, &app->err);
    emd_loss_table_free(&losses);
    return -status;
}
