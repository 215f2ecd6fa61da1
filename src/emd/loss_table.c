#include <emd/loss_table.h>

#include "core/memory.h"

#include <emd/loss.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const emd_source_names[] = {"observed", "synthetic", "test"};

emd_model_losses *emd_loss_table_model(emd_loss_table *table, const char *name, emd_error *err)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->models[i].name, name) == 0)
            return &table->models[i];
    if (table->count == EMD_MAX_MODELS) {
        emd_error_set(err, EMD_BAD_DATA, "there are more than the limit of %d models",
                      EMD_MAX_MODELS);
        return NULL;
    }
    if (emd_name_check(name, err) ||
        reserve(&table->models, &table->capacity, table->count + 1, sizeof *table->models, err))
        return NULL;
    emd_model_losses *model = &table->models[table->count];
    *model = (emd_model_losses){.name = copy_text(name, strlen(name), err), .cell = -1};
    table->count += model->name != NULL;
    return model->name ? model : NULL;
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
    deallocate(losses->values);
    *losses = (emd_losses){0};
}

static int add_cells(emd_losses *losses, const emd_rows *rows, size_t first, size_t stop,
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

/* The set that the word names, or NULL. The paper calls observed losses "mixed". */
static emd_losses *set_of(emd_model_losses *model, const char *word, emd_error *err)
{
    size_t source = 0;
    while (source < EMD_SOURCES && strcasecmp(word, emd_source_names[source]) != 0)
        source++;
    emd_losses *set = &model->sets[source % EMD_SOURCES];
    if (source == EMD_SOURCES && strcasecmp(word, "mixed") != 0)
        emd_error_set(err, EMD_BAD_DATA,
                      "column \"source\": \"%.60s\" is not observed, synthetic or test", word);
    else if (set->closed)
        emd_error_set(err, EMD_BAD_DATA,
                      "model \"%.100s\" is given twice: an earlier table has its %s losses",
                      model->name, word);
    else
        return set;
    return NULL;
}

int emd_loss_table_add_rows(emd_loss_table *table, const emd_reader *reader, size_t first,
                            size_t stop, size_t slot, emd_error *err)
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
        if (add_cells(set, rows, first, end, slot, err))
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

static int check_measure(emd_loss_table *table, const emd_comment *noise, emd_error *err)
{
    const char *name = emd_comment_value(noise, "loss");
    const char *measure = !name                                             ? table->measure
                          : strcmp(name, emd_loss_names[EMD_SQUARED]) == 0  ? "squared errors"
                          : strcmp(name, emd_loss_names[EMD_ABSOLUTE]) == 0 ? "absolute errors"
                                                                            : "log densities";
    if (table->measure && strcmp(table->measure, measure) != 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s cannot be compared with %s", measure,
                        table->measure);
    table->measure = measure;
    return 0;
}

/* Add the rows in hand, which `before` others preceded, and heed the records among them. */
static int add_batch(emd_loss_table *table, const emd_reader *reader, size_t before, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    size_t first = 0;
    for (size_t i = 0; *emd_reader_kind(reader) && i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        if (emd_loss_table_add_rows(table, reader, first, record->row - before, 2, err))
            return -1;
        first = record->row - before;
        if (emd_comment_is(record, "end"))
            close_sets(table);
        if (emd_comment_is(record, "noise") && check_measure(table, record, err))
            return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), record->line);
    }
    return emd_loss_table_add_rows(table, reader, first, rows->count, 2, err);
}

/* What the reader cannot know to refuse: an infinite loss among missing ones, and losses of
 * several experiments, which would otherwise be pooled. */
static int check_rows(const emd_reader *reader, double *experiment, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->cells + i * rows->width;
        if (rows->width > 3 && isnan(*experiment))
            *experiment = row[3];
        const char *fault = isinf(row[2]) ? "column \"loss\": the value is not finite"
                            : rows->width > 3 && row[3] != *experiment
                                ? "column \"experiment\": a second experiment begins; only "
                                  "emd-calibrate takes several"
                                : NULL;
        if (fault)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: %s", emd_reader_file(reader),
                            rows->lines[i], fault);
    }
    return 0;
}

typedef struct {
    emd_loss_table *table;
    emd_source source; /* of a table with a column per model */
    size_t rows_seen;
    double experiment;
} intake;

static int take_long_batch(void *context, const emd_reader *reader, emd_error *err)
{
    intake *in = context;
    if (check_rows(reader, &in->experiment, err) ||
        add_batch(in->table, reader, in->rows_seen, err))
        return -1;
    in->rows_seen += emd_reader_rows(reader)->count;
    return 0;
}

static int take_wide_batch(void *context, const emd_reader *reader, emd_error *err)
{
    const intake *in = context;
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < in->table->count; i++)
        if (add_cells(&in->table->models[i].sets[in->source], rows, 0, rows->count, i, err))
            return -1;
    return 0;
}

int emd_loss_table_read(emd_loss_table *table, emd_reader *reader, bool keep_missing,
                        emd_error *err)
{
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "loss", keep_missing ? EMD_REAL : EMD_FINITE, err) ||
        (emd_reader_has(reader, "experiment") &&
         emd_reader_select_named(reader, "experiment", EMD_TEXT, err)))
        return -1;
    for (size_t i = 0; i < table->count; i++)
        table->models[i].cell = -1;
    const int status =
        emd_reader_each(reader, take_long_batch, &(intake){table, .experiment = NAN}, err);
    close_sets(table);
    return status;
}

static int add_numeric_columns(emd_loss_table *table, const emd_reader *reader, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++)
        if (emd_reader_is_series(reader, column) &&
            !emd_loss_table_model(table, emd_reader_name(reader, column), err))
            return -1;
    return table->count ? 0 : EMD_FAIL(err, EMD_BAD_DATA, "no column holds numbers");
}

int emd_loss_table_read_columns(emd_loss_table *table, emd_reader *reader, emd_source source,
                                emd_error *err)
{
    if (table->count == 0 && add_numeric_columns(table, reader, err))
        return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), emd_reader_header_line(reader));
    for (size_t i = 0; i < table->count; i++) {
        table->models[i].line = emd_reader_header_line(reader);
        if (emd_reader_select_named(reader, table->models[i].name, EMD_FINITE, err))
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
        for (size_t i = 0; i < table->count; i++)
            dropped += remove_nans(&models[i].sets[source]) * (i == 0 || !shared);
    }
    return dropped;
}

void emd_loss_table_write(const emd_loss_table *table, emd_writer *writer)
{
    emd_writer_columns(writer, 3, (const char *const[]){"model", "source", "loss"});
    for (const emd_model_losses *m = table->models; m < table->models + table->count; m++)
        for (size_t source = 0; source < EMD_SOURCES; source++)
            emd_writer_rows(writer, m->sets[source].count,
                            (const emd_series[]){{.text = m->name},
                                                 {.text = emd_source_names[source]},
                                                 {.values = m->sets[source].values, .stride = 1}});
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
