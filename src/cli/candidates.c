#include "cli/candidates.h"

#include "core/memory.h"
#include "core/text.h"

#include <emd/gap.h>
#include <string.h>

enum { LIST_BYTES = 512 };

void cli_candidate_options(candidate_settings *set, cli_option options[CANDIDATE_OPTIONS])
{
    const cli_option shared[CANDIDATE_OPTIONS] = {
        {"models", 0, "LIST", &cli_word_list, &set->models, "keep only these models"},
        {"paired", 0, NULL, &cli_flag, &set->paired,
         "every model's observed losses are in the order of the observations"},
        {"independent", 0, NULL, &cli_flag, &set->independent,
         "take the rows as independent, however alike neighbours are"},
        {"group", 0, "COLUMN", &cli_text, &set->group,
         "the column of your own losses that names the independent units, such as subjects"},
        {0}};
    memcpy(options, shared, sizeof shared);
}

static int check_same_models(const emd_loss_table *losses, const emd_reader *reader, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        const char *name = emd_reader_name(reader, column);
        size_t i = 0;
        while (i < losses->count && strcasecmp(losses->models[i].name, name) != 0)
            i++;
        if (i == losses->count && emd_reader_is_series(reader, column) &&
            !emd_reader_is_selected(reader, column))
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

static int read_losses(cli *app, emd_reader *reader, const cli_words *names, emd_loss_table *losses)
{
    if (emd_loss_table_read(losses, reader, app->read.drop_missing || names->count, &app->err))
        return -1;
    return check_complete(app, names, losses, reader);
}

static int read_quantiles(cli *app, emd_reader *reader, const emd_loss_table *losses,
                          emd_candidates *candidates)
{
    if (losses->group_column)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--group: %s holds quantiles, which have no groups; give the option to "
                        "emd-loss or emd-ppf",
                        emd_reader_file(reader));
    return emd_candidates_read(candidates, reader, &app->err);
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
                ? read_quantiles(app, reader, losses, candidates)
                : read_losses(app, reader, names, losses))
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

int cli_read_candidates(cli *app, const candidate_settings *set, emd_candidates *candidates)
{
    emd_loss_table losses = {.group_column = set->group};
    char list[LIST_BYTES] = "";
    int status = -1;
    if (read_operands(app, &set->models, &losses, candidates))
        goto done;
    list_names(&losses, candidates, list);
    drop_unused(app, &set->models, &losses);
    if (emd_candidates_take_losses(candidates, &losses, cli_input_name(cli_operand(app, 0)),
                                   &app->err))
        goto done;
    status = keep_named(&set->models, list, candidates, &app->err);
    for (size_t i = 0; i < candidates->count; i++) {
        if (set->paired)
            candidates->items[i].facts.order = EMD_ORDER_KNOWN;
        if (set->independent)
            emd_assume_independent(&candidates->items[i]);
    }
done:
    emd_loss_table_free(&losses);
    return status;
}
