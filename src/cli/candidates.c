#include "cli/candidates.h"

#include "core/memory.h"
#include "core/text.h"

#include <string.h>

enum { LIST_BYTES = 512 };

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

static bool has_model(const emd_loss_table *losses, const char *name)
{
    for (size_t i = 0; i < losses->count; i++)
        if (strcmp(losses->models[i].name, name) == 0)
            return true;
    return false;
}

/* Letter case counts only where a model has the name exactly. */
static bool is_wanted(const cli_words *names, const emd_loss_table *losses, size_t model)
{
    const char *name = losses->models[model].name;
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->words[i], name) == 0 &&
            (strcmp(names->words[i], name) == 0 || !has_model(losses, names->words[i])))
            return true;
    return names->count == 0;
}

/* A gap matters only in a model that is wanted. */
static int check_complete(cli *app, const cli_words *names, const emd_loss_table *losses,
                          const emd_reader *reader)
{
    for (size_t i = 0; !app->read.drop_missing && i < losses->count; i++)
        if (losses->models[i].missing_line && is_wanted(names, losses, i))
            return EMD_FAIL(&app->err, EMD_BAD_DATA,
                            "%s:%zu: column \"loss\": the value is missing (--drop-missing leaves "
                            "such rows out)",
                            emd_reader_file(reader), losses->models[i].missing_line);
    return 0;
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
                : emd_loss_table_read(losses, reader, app->read.drop_missing || names->count,
                                      err) ||
                      check_complete(app, names, losses, reader))
            return -1;
    }
    return 0;
}

static void drop_unused(cli *app, const cli_words *names, emd_loss_table *losses)
{
    for (size_t i = losses->count; i-- > 0;)
        if (!is_wanted(names, losses, i))
            emd_loss_table_remove(losses, i);
    const size_t dropped = app->read.drop_missing ? emd_loss_table_drop_missing(losses) : 0;
    if (dropped)
        cli_warn(app, "dropped %zu row%s with missing values, for all models alike", dropped,
                 dropped == 1 ? "" : "s");
}

static void list_names(const emd_loss_table *losses, const emd_candidates *candidates,
                       char list[LIST_BYTES])
{
    for (size_t i = 0; i < candidates->count + losses->count; i++)
        append_text(list, LIST_BYTES, "%s\"%s\"", i ? ", " : "",
                    i < candidates->count ? candidates->items[i].name
                                          : losses->models[i - candidates->count].name);
}

/* The candidate from `first` on with the name exactly, or else in any letter case. */
static size_t find_named(const emd_candidates *candidates, size_t first, const char *name)
{
    for (int exact = 1; exact >= 0; exact--)
        for (size_t i = first; i < candidates->count; i++)
            if ((exact ? strcmp : strcasecmp)(candidates->items[i].name, name) == 0)
                return i;
    return candidates->count;
}

static int keep_named(const cli_words *names, const char *list, emd_candidates *candidates,
                      emd_error *err)
{
    emd_candidate *items = candidates->items;
    for (size_t i = 0; i < names->count; i++) {
        const size_t at = find_named(candidates, i, names->words[i]);
        if (at == candidates->count)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "--models: \"%.100s\" is unknown or repeated; the models are %s",
                            names->words[i], list);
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
    char list[LIST_BYTES] = "";
    int status = read_operands(app, names, &losses, candidates);
    if (status == 0) {
        list_names(&losses, candidates, list);
        drop_unused(app, names, &losses);
        status = -(emd_candidates_take_losses(candidates, &losses,
                                              cli_input_name(cli_operand(app, 0)), &app->err) ||
                   keep_named(names, list, candidates, &app->err));
    }
    emd_loss_table_free(&losses);
    return status;
}
