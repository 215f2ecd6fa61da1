#include <emd/loss_table.h>

#include "core/memory.h"
#include "emd/candidates.h"
#include "emd/facts_table.h"
#include "emd/scatter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const emd_source_names[] = {"observed", "synthetic", "test"};

int check_new_model(size_t count, const char *name, emd_error *err)
{
    if (count == EMD_MAX_MODELS)
        return EMD_FAIL(err, EMD_BAD_DATA, "there are more than the limit of %d models",
                        EMD_MAX_MODELS);
    return emd_name_check(name, err);
}

emd_model_losses *loss_table_find(const emd_loss_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->models[i].name, name) == 0)
            return &table->models[i];
    return NULL;
}

emd_model_losses *emd_loss_table_model(emd_loss_table *table, const char *name, emd_error *err)
{
    emd_model_losses *model = loss_table_find(table, name);
    if (model)
        return model;
    if (check_new_model(table->count, name, err) ||
        reserve(&table->models, &table->capacity, table->count + 1, sizeof *table->models, err))
        return NULL;
    model = &table->models[table->count];
    *model = (emd_model_losses){.name = copy_text(name, strlen(name), err), .cell = -1};
    if (!model->name)
        return NULL;
    table->count++;
    return model;
}

double *emd_losses_extend(emd_losses *losses, size_t n, emd_error *err)
{
    if (reserve(&losses->values, &losses->capacity, losses->count + n, sizeof(double), err))
        return NULL;
    losses->count += n;
    return losses->values + losses->count - n;
}

void emd_losses_free(emd_losses *losses)
{
    free(losses->values);
    *losses = (emd_losses){0};
}

/* Add column `slot` of rows [first, stop). */
static int append_cells(emd_losses *losses, const emd_rows *rows, size_t first, size_t stop,
                        size_t slot, emd_error *err)
{
    double *values = emd_losses_extend(losses, stop - first, err);
    if (!values)
        return -1;
    const emd_rows run = {
        .count = stop - first, .width = rows->width, .cells = rows->cells + first * rows->width};
    emd_rows_column(&run, slot, values);
    return 0;
}

/* The model that a row belongs to, or NULL. */
static emd_model_losses *model_of(emd_loss_table *table, const emd_reader *reader, double cell,
                                  size_t line, emd_error *err)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->models[i].cell == cell)
            return &table->models[i];
    emd_model_losses *model = emd_loss_table_model(table, emd_reader_text(reader, cell), err);
    if (model) {
        model->cell = cell;
        model->line = line;
    }
    return model;
}

/* The set that a cell of the column `source` names, or NULL. The paper calls observed losses
 * "mixed". */
static emd_losses *set_of(emd_model_losses *model, const char *word, emd_error *err)
{
    const char *name = strcasecmp(word, "mixed") == 0 ? "observed" : word;
    size_t source = 0;
    while (source < EMD_SOURCES && strcasecmp(name, emd_source_names[source]) != 0)
        source++;
    if (source == EMD_SOURCES)
        emd_error_set(err, EMD_BAD_DATA,
                      "column \"source\": \"%.60s\" is not observed, synthetic or test", word);
    else if (model->sets[source].closed)
        emd_error_set(err, EMD_BAD_DATA,
                      "model \"%.100s\" is given twice: an earlier table has its %s losses",
                      model->name, word);
    else
        return &model->sets[source];
    return NULL;
}

/* The slots of a table with the columns `model source loss`. Slot 0 stands for none. */
enum { LOSS_SLOT = 2 };
typedef struct {
    emd_loss_table *table;
    emd_source source; /* of a table with a column per model */
    size_t group_slot, experiment_slot;
    size_t rows_seen;
    double experiment;
} intake;

static int add_groups(emd_losses *groups, const emd_reader *reader, size_t first, size_t stop,
                      size_t slot, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = first; i < stop; i++) {
        const char *label = emd_reader_text(reader, rows->cells[i * rows->width + slot]);
        if (is_missing_group(label))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: the group is missing",
                            emd_reader_file(reader), rows->lines[i]);
    }
    return append_cells(groups, rows, first, stop, slot, err);
}

int loss_table_add_rows(emd_loss_table *table, const emd_reader *reader, size_t first, size_t stop,
                        size_t slot, size_t group_slot, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t end; first < stop; first = end) {
        const double *head = rows->cells + first * rows->width, *next = head;
        emd_model_losses *model = model_of(table, reader, head[0], rows->lines[first], err);
        emd_losses *set = model ? set_of(model, emd_reader_text(reader, head[1]), err) : NULL;
        if (!set)
            return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), rows->lines[first]);
        for (end = first; end < stop && next[0] == head[0] && next[1] == head[1]; end++) {
            if (isnan(next[slot]) && !model->missing_line)
                model->missing_line = rows->lines[end];
            next += rows->width;
        }
        if (append_cells(set, rows, first, end, slot, err))
            return -1;
        if (group_slot && set == &model->sets[EMD_OBSERVED] &&
            add_groups(&model->groups, reader, first, end, group_slot, err))
            return -1;
    }
    return 0;
}

static void close_sets(emd_loss_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        for (emd_losses *set = table->models[i].sets; set < table->models[i].sets + EMD_SOURCES;
             set++)
            set->closed = set->count > 0;
}

/* What the reader cannot know to refuse: an infinite loss among missing ones, and losses of
 * several experiments, which would otherwise be pooled. */
static int check_rows(intake *in, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->cells + i * rows->width;
        if (isinf(row[LOSS_SLOT]))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: column \"loss\": the value is not finite",
                            emd_reader_file(reader), rows->lines[i]);
        if (!in->experiment_slot)
            continue;
        if (isnan(in->experiment))
            in->experiment = row[in->experiment_slot];
        if (row[in->experiment_slot] != in->experiment)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: column \"experiment\": a second experiment begins; only "
                            "emd-calibrate takes several",
                            emd_reader_file(reader), rows->lines[i]);
    }
    return 0;
}

/* Add the rows in hand, and heed the records among them. */
static int take_long_batch(void *context, const emd_reader *reader, emd_error *err)
{
    intake *in = context;
    if (check_rows(in, reader, err))
        return -1;
    const emd_rows *rows = emd_reader_rows(reader);
    size_t first = 0;
    for (size_t i = 0; *emd_reader_kind(reader) && i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        const size_t stop = record->row - in->rows_seen;
        if (loss_table_add_rows(in->table, reader, first, stop, LOSS_SLOT, in->group_slot, err))
            return -1;
        first = stop;
        if (emd_comment_is(record, "end"))
            close_sets(in->table);
    }
    in->rows_seen += rows->count;
    return loss_table_add_rows(in->table, reader, first, rows->count, LOSS_SLOT, in->group_slot,
                               err);
}

/* The groups, if any, are in the first slot, and the models follow. */
static int take_wide_batch(void *context, const emd_reader *reader, emd_error *err)
{
    const intake *in = context;
    const emd_rows *rows = emd_reader_rows(reader);
    const size_t first_slot = rows->width - in->table->count;
    for (size_t i = 0; i < in->table->count; i++) {
        emd_model_losses *model = &in->table->models[i];
        if (append_cells(&model->sets[in->source], rows, 0, rows->count, first_slot + i, err))
            return -1;
        if (first_slot && in->source == EMD_OBSERVED &&
            add_groups(&model->groups, reader, 0, rows->count, 0, err))
            return -1;
    }
    return 0;
}

static int select_labels(emd_reader *reader, const char *name, size_t *slot, emd_error *err)
{
    *slot = emd_reader_rows(reader)->width;
    return emd_reader_select_named(reader, name, EMD_TEXT, err);
}

int emd_loss_table_read(emd_loss_table *table, emd_reader *reader, bool keep_missing,
                        emd_error *err)
{
    intake in = {table, .experiment = NAN};
    const char *group_column = table->group_column;
    if (!group_column && *emd_reader_kind(reader) && emd_reader_has(reader, "group"))
        group_column = "group";
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "loss", keep_missing ? EMD_REAL : EMD_FINITE, err))
        return -1;
    if (group_column && select_labels(reader, group_column, &in.group_slot, err))
        return -1;
    const bool groups_are_experiments = group_column && strcasecmp(group_column, "experiment") == 0;
    if (emd_reader_has(reader, "experiment") && !groups_are_experiments &&
        select_labels(reader, "experiment", &in.experiment_slot, err))
        return -1;
    for (size_t i = 0; i < table->count; i++)
        table->models[i].cell = -1;
    const int status = emd_reader_each(reader, take_long_batch, &in, err);
    close_sets(table);
    return status ? -1 : facts_read(table, reader, err);
}

static int choose_models(emd_loss_table *table, emd_reader *reader, emd_error *err)
{
    const emd_choice choice = {.role = "models", .settings = "models"};
    size_t count;
    const size_t *columns;
    if (emd_reader_choose(reader, &choice, &count, &columns, err))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (!emd_loss_table_model(table, emd_reader_name(reader, columns[i]), err))
            return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader),
                               emd_reader_header_line(reader));
    if (count == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: no column holds numbers",
                        emd_reader_file(reader), emd_reader_header_line(reader));
    return 0;
}

/* Only the observed losses need their groups; other tables may have the column or not. */
static int select_groups(const emd_loss_table *table, emd_reader *reader, emd_source source,
                         emd_error *err)
{
    const char *name = table->group_column;
    if (!name || (source != EMD_OBSERVED && !emd_reader_has(reader, name)))
        return 0;
    size_t column;
    if (emd_reader_find(reader, name, &column, err))
        return -1;
    if (source == EMD_OBSERVED)
        emd_reader_set_role(reader, column, "the groups");
    return emd_reader_select(reader, column, EMD_TEXT, err);
}

int emd_loss_table_read_columns(emd_loss_table *table, emd_reader *reader, emd_source source,
                                emd_error *err)
{
    if (select_groups(table, reader, source, err))
        return -1;
    if (table->count == 0 && choose_models(table, reader, err))
        return -1;
    for (size_t i = 0; i < table->count; i++) {
        emd_model_losses *model = &table->models[i];
        model->line = emd_reader_header_line(reader);
        if (source == EMD_OBSERVED)
            model->facts.order = EMD_ORDER_PRESUMED;
        if (emd_reader_select_named(reader, model->name, EMD_FINITE, err))
            return -1;
    }
    return emd_reader_each(reader, take_wide_batch, &(intake){table, .source = source}, err);
}

static size_t remove_nans(emd_losses *losses)
{
    const size_t before = losses->count;
    losses->count = 0;
    for (size_t i = 0; i < before; i++)
        if (!isnan(losses->values[i]))
            losses->values[losses->count++] = losses->values[i];
    return before - losses->count;
}

/* Mark in `to` the observations that are missing in `from`. */
static void spread_nans(const emd_losses *from, emd_losses *to)
{
    for (size_t i = 0; from->count == to->count && i < to->count; i++)
        if (isnan(from->values[i]))
            to->values[i] = NAN;
}

size_t emd_loss_table_drop_missing(emd_loss_table *table)
{
    emd_model_losses *models = table->models;
    size_t dropped = 0;
    for (size_t source = 0; source < EMD_SOURCES; source++) {
        const bool shared = source != EMD_SYNTHETIC;
        for (size_t i = 1; shared && i < table->count; i++)
            spread_nans(&models[i].sets[source], &models[0].sets[source]);
        for (size_t i = 1; shared && i < table->count; i++)
            spread_nans(&models[0].sets[source], &models[i].sets[source]);
        for (size_t i = 0; source == EMD_OBSERVED && i < table->count; i++) {
            spread_nans(&models[i].sets[source], &models[i].groups);
            remove_nans(&models[i].groups);
        }
        for (size_t i = 0; i < table->count; i++) {
            const size_t removed = remove_nans(&models[i].sets[source]);
            if (i == 0 || !shared)
                dropped += removed;
        }
    }
    return dropped;
}

void emd_loss_table_write(const emd_loss_table *table, emd_writer *writer)
{
    bool has_groups = false;
    for (size_t i = 0; i < table->count; i++) {
        facts_write(table->models[i].name, &table->models[i].facts, writer);
        has_groups |= table->models[i].groups.count > 0;
    }
    emd_writer_columns(writer, has_groups ? 4 : 3,
                       (const char *const[]){"model", "source", "loss", "group"});
    for (const emd_model_losses *m = table->models; m < table->models + table->count; m++)
        for (size_t source = 0; source < EMD_SOURCES; source++) {
            emd_series row[] = {{.text = m->name},
                                {.text = emd_source_names[source]},
                                {.values = m->sets[source].values, .stride = 1},
                                {.text = "NA"}};
            if (source == EMD_OBSERVED && m->groups.count == m->sets[source].count)
                row[3] = (emd_series){.values = m->groups.values, .stride = 1};
            emd_writer_rows(writer, m->sets[source].count, row);
        }
}

void emd_loss_table_remove(emd_loss_table *table, size_t index)
{
    emd_model_losses *model = &table->models[index];
    free(model->name);
    emd_losses_free(&model->groups);
    for (size_t source = 0; source < EMD_SOURCES; source++)
        emd_losses_free(&model->sets[source]);
    memmove(model, model + 1, (--table->count - index) * sizeof *model);
}

void emd_loss_table_free(emd_loss_table *table)
{
    while (table->count > 0)
        emd_loss_table_remove(table, table->count - 1);
    free(table->models);
    *table = (emd_loss_table){0};
}
