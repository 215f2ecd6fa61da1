/* Candidates from tables of any of the kinds that hold them. */
#include <emd/loss_table.h>

#include "core/memory.h"
#include "core/text.h"
#include "emd/candidates.h"
#include "emd/measure.h"

#include <emd/gap.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LIST_BYTES = 512 };

static int check_same_models(const emd_loss_table *losses, const emd_reader *reader, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        const char *name = emd_reader_name(reader, column);
        size_t i = 0;
        while (i < losses->count && strcasecmp(losses->models[i].name, name) != 0)
            i++;
        if (i == losses->count && emd_reader_is_variable(reader, column) &&
            !emd_reader_is_selected(reader, column))
            return EMD_FAIL_FOR("models", err, EMD_BAD_DATA,
                                "%s:%zu: model \"%.100s\" has no observed losses",
                                emd_reader_file(reader), emd_reader_header_line(reader), name);
    }
    return 0;
}

static int read_two_tables(const emd_candidate_request *request, emd_reader *observed,
                           emd_loss_table *losses, emd_error *err)
{
    for (size_t i = 0; i < request->model_count; i++)
        if (!emd_loss_table_model(losses, request->models[i], err))
            return -1;
    if (emd_loss_table_read_columns(losses, observed, EMD_OBSERVED, err))
        return -1;
    emd_reader *synthetic = request->open(request->data, 1, err);
    if (!synthetic || emd_loss_table_read_columns(losses, synthetic, EMD_SYNTHETIC, err))
        return -1;
    return request->model_count ? 0 : check_same_models(losses, synthetic, err);
}

/* Letter case counts only where a model has the name exactly. */
static bool is_wanted(const emd_candidate_request *request, const emd_loss_table *losses,
                      size_t model)
{
    const char *name = losses->models[model].name;
    for (size_t i = 0; i < request->model_count; i++)
        if (strcasecmp(request->models[i], name) == 0 &&
            (strcmp(request->models[i], name) == 0 || !loss_table_find(losses, request->models[i])))
            return true;
    return request->model_count == 0;
}

/* A missing loss matters only in a model that is wanted. */
static int read_losses(const emd_candidate_request *request, emd_reader *reader,
                       emd_loss_table *losses, emd_error *err)
{
    if (emd_loss_table_read(losses, reader, request->drop_missing || request->model_count, err))
        return -1;
    for (size_t i = 0; !request->drop_missing && i < losses->count; i++)
        if (losses->models[i].missing_line && is_wanted(request, losses, i))
            return EMD_FAIL_FOR("drop-missing", err, EMD_BAD_DATA,
                                "%s:%zu: column \"loss\": the value is missing",
                                emd_reader_file(reader), losses->models[i].missing_line);
    return 0;
}

static bool has_row_per_value(const emd_reader *reader)
{
    return emd_reader_has(reader, "model") && emd_reader_has(reader, "source");
}

static int read_table(const emd_candidate_request *request, emd_reader *reader,
                      emd_loss_table *losses, emd_candidates *candidates, emd_error *err)
{
    const bool has_phi = emd_reader_has(reader, "phi");
    if (!has_phi && !emd_reader_has(reader, "loss") && !emd_reader_has(reader, "source"))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: this is not a table of model, source and loss: pipe predictions "
                        "through emd-loss, or name two files of observed and synthetic losses",
                        emd_reader_file(reader), emd_reader_header_line(reader));
    if (!has_phi || !has_row_per_value(reader))
        return read_losses(request, reader, losses, err);
    if (request->group)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s holds quantiles, which have no groups: name the groups earlier, to "
                        "emd-loss or emd-ppf",
                        emd_reader_file(reader));
    return emd_candidates_read(candidates, reader, err);
}

static int read_tables(const emd_candidate_request *request, emd_reader *first,
                       emd_loss_table *losses, emd_candidates *candidates, emd_error *err)
{
    if (request->table_count == 2 && !has_row_per_value(first))
        return read_two_tables(request, first, losses, err);
    for (size_t i = 0; i < request->table_count; i++) {
        emd_reader *reader = i == 0 ? first : request->open(request->data, i, err);
        if (!reader || read_table(request, reader, losses, candidates, err))
            return -1;
    }
    return 0;
}

/* The candidate from `first` on with the name exactly, or else in any letter case. */
static emd_candidate *find_named(const emd_candidates *candidates, size_t first, const char *name)
{
    emd_candidate *found = candidates_find(candidates, first, name);
    for (size_t i = first; !found && i < candidates->count; i++)
        if (strcasecmp(candidates->items[i].name, name) == 0)
            found = &candidates->items[i];
    return found;
}

static int keep_named(const emd_candidate_request *request, const char *list,
                      emd_candidates *candidates, emd_error *err)
{
    emd_candidate *items = candidates->items;
    for (size_t i = 0; i < request->model_count; i++) {
        emd_candidate *found = find_named(candidates, i, request->models[i]);
        if (!found)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "the model \"%.100s\" is unknown or repeated; the models are %s",
                            request->models[i], list);
        const emd_candidate chosen = *found;
        *found = items[i];
        items[i] = chosen;
    }
    while (request->model_count && candidates->count > request->model_count)
        emd_candidate_free(&items[--candidates->count]);
    return 0;
}

/* Each is held against the last model before it whose measure is known. */
static int check_measures(const emd_candidates *candidates, emd_error *err)
{
    const emd_candidate *known = candidates->items;
    for (size_t i = 1; i < candidates->count; i++) {
        const emd_candidate *next = &candidates->items[i];
        if (check_comparable(known->name, known->facts.measure, next->name, next->facts.measure,
                             err))
            return -1;
        if (next->facts.measure != EMD_MEASURE_UNKNOWN)
            known = next;
    }
    return 0;
}

int emd_candidates_gather(emd_candidates *candidates, const emd_candidate_request *request,
                          size_t *dropped, emd_error *err)
{
    emd_loss_table losses = {.group_column = request->group};
    char *file = NULL, list[LIST_BYTES] = "";
    int status = -1;
    *dropped = 0;
    emd_reader *first = request->open(request->data, 0, err);
    if (!first)
        goto done;
    file = copy_text(emd_reader_file(first), strlen(emd_reader_file(first)), err);
    if (!file || read_tables(request, first, &losses, candidates, err))
        goto done;
    for (size_t i = 0; i < candidates->count; i++)
        append_text(list, sizeof list, "%s\"%s\"", *list ? ", " : "", candidates->items[i].name);
    for (size_t i = 0; i < losses.count; i++)
        append_text(list, sizeof list, "%s\"%s\"", *list ? ", " : "", losses.models[i].name);
    for (size_t i = losses.count; i-- > 0;)
        if (!is_wanted(request, &losses, i))
            emd_loss_table_remove(&losses, i);
    if (request->drop_missing)
        *dropped = emd_loss_table_drop_missing(&losses);
    if (emd_candidates_take_losses(candidates, &losses, file, err))
        goto done;
    if (keep_named(request, list, candidates, err))
        goto done;
    status = check_measures(candidates, err);
    for (size_t i = 0; i < candidates->count; i++) {
        if (request->paired)
            candidates->items[i].facts.order = EMD_ORDER_KNOWN;
        if (request->independent)
            emd_assume_independent(&candidates->items[i]);
    }
done:
    emd_loss_table_free(&losses);
    free(file);
    return status;
}
