#include "emd/facts_table.h"

#include "core/memory.h"
#include "emd/candidates.h"
#include "emd/measure.h"

#include <emd/gap.h>
#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const order_names[] = {"unknown", "presumed", "known"};

/* Up to this many deviations in all are written even where distances would be fewer, since they
 * also pair the models of tables that were written apart. */
enum { FEW_DEVIATIONS = 16384 };

static void begin_record(emd_writer *writer, const char *key, const char *name)
{
    emd_writer_record(writer, key);
    emd_writer_field(writer, name);
}

void facts_write(const char *name, const emd_loss_facts *facts, emd_writer *writer)
{
    if (facts->order == EMD_ORDER_UNKNOWN && facts->unit == 0)
        return;
    begin_record(writer, "facts", name);
    emd_writer_setting(writer, "order", order_names[facts->order]);
    if (facts->measure != EMD_MEASURE_UNKNOWN)
        emd_writer_setting(writer, "measure", measure_names[facts->measure]);
    if (facts->unit > 0)
        emd_writer_quantity(writer, "unit", facts->unit);
    if (facts->residual_time > 0)
        emd_writer_quantity(writer, "residual-time", facts->residual_time);
    if (facts->sorted_by_observation)
        emd_writer_setting(writer, "sorted-by-observation", "yes");
    if (facts->losses_follow_prediction)
        emd_writer_setting(writer, "losses-follow-prediction", "yes");
}

/* A setting that is absent reads as 0. */
static int read_amount(const emd_comment *record, const char *name, double *x, emd_error *err)
{
    const char *text = emd_comment_value(record, name);
    *x = 0;
    if (text && (emd_number_parse(text, x, err) || *x < 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "%s=%.60s is not a number from 0 up", name, text);
    return 0;
}

static bool says_yes(const emd_comment *record, const char *name)
{
    const char *text = emd_comment_value(record, name);
    return text && strcmp(text, "yes") == 0;
}

static int parse_facts(const emd_comment *record, emd_loss_facts *facts, emd_error *err)
{
    const char *order = emd_comment_value(record, "order");
    const char *measure = emd_comment_value(record, "measure");
    *facts =
        (emd_loss_facts){.sorted_by_observation = says_yes(record, "sorted-by-observation"),
                         .measure = facts->measure,
                         .losses_follow_prediction = says_yes(record, "losses-follow-prediction")};
    for (emd_measure i = 0; measure && i < EMD_MEASURES; i++)
        if (strcmp(measure, measure_names[i]) == 0)
            facts->measure = i;
    for (size_t i = 0; order && i < COUNT_OF(order_names); i++)
        if (strcmp(order, order_names[i]) == 0)
            facts->order = (emd_order)i;
    if (read_amount(record, "unit", &facts->unit, err))
        return -1;
    return read_amount(record, "residual-time", &facts->residual_time, err);
}

/* emd-loss writes its losses in order, and names them in a `noise` record. */
static emd_loss_facts facts_of_noise(const emd_comment *record)
{
    const char *name = emd_comment_value(record, "loss");
    emd_loss_facts facts = {.order = EMD_ORDER_KNOWN};
    for (emd_loss_kind kind = 0; name && emd_loss_names[kind]; kind++)
        if (strcmp(name, emd_loss_names[kind]) == 0) {
            facts.measure = measure_of(kind);
            facts.unit = emd_loss_is_nats(&(emd_loss){.kind = kind}) ? 1 : 0;
        }
    return facts;
}

static int fail_in_record(const emd_reader *reader, const emd_comment *record, emd_error *err)
{
    return EMD_FAIL_IN(err, "%s:%zu: the record \"%s\"", emd_reader_file(reader), record->line,
                       record->fields[0]);
}

/* The model that a record of one of our tables is about, or "". */
static const char *subject_of(const emd_reader *reader, const emd_comment *record)
{
    const bool has_subject = *emd_reader_kind(reader) && record->field_count > 1;
    return has_subject ? emd_reader_renamed(reader, record->fields[1]) : "";
}

int facts_read(emd_loss_table *table, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        emd_model_losses *model = loss_table_find(table, subject_of(reader, record));
        emd_loss_facts *facts = model ? &model->facts : NULL;
        if (facts && emd_comment_is(record, "noise") && facts->order == EMD_ORDER_UNKNOWN)
            *facts = facts_of_noise(record);
        if (facts && emd_comment_is(record, "facts") && parse_facts(record, facts, err))
            return fail_in_record(reader, record, err);
    }
    return 0;
}

/* A record with the values in one field, between blanks. */
static int write_values(emd_writer *writer, const char *key, const char *name, size_t count,
                        const double *values, emd_error *err)
{
    char *text = allocate(count, EMD_NUMBER_SIZE, err), *end = text;
    if (!text)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            *end++ = ' ';
        end += emd_number_format(values[i], end);
    }
    begin_record(writer, key, name);
    if (count > 0)
        emd_writer_field(writer, text);
    free(text);
    return 0;
}

static void write_scatter(const emd_candidate *candidate, emd_writer *writer)
{
    const emd_scatter *scatter = &candidate->scatter;
    begin_record(writer, "scatter", candidate->name);
    emd_writer_quantity(writer, "time", scatter->time);
    if (scatter->sorted)
        emd_writer_setting(writer, "sorted", "yes");
    if (scatter->groups) {
        emd_writer_quantity(writer, "groups", (double)scatter->groups);
        emd_writer_quantity(writer, "group-error", scatter->group_error);
    }
}

static bool has_few_deviations(const emd_candidates *candidates)
{
    size_t total = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (!candidates->items[i].scatter.deviations)
            return false;
        total += emd_deviation_count(&candidates->items[i]);
    }
    return total <= larger(FEW_DEVIATIONS, candidates->count * candidates->count / 2);
}

int scatter_write(const emd_candidates *candidates, emd_writer *writer, emd_error *err)
{
    const size_t count = candidates->count;
    double *distances = NULL;
    if (!has_few_deviations(candidates)) {
        distances = emd_distances(count, candidates->items, err);
        if (!distances)
            return -1;
    }
    int status = 0;
    for (size_t i = 0; status == 0 && i < count; i++) {
        const emd_candidate *model = &candidates->items[i];
        facts_write(model->name, &model->facts, writer);
        write_scatter(model, writer);
        if (distances)
            status = write_values(writer, "distances", model->name, i, distances + i * count, err);
        else
            status = write_values(writer, "deviations", model->name, emd_deviation_count(model),
                                  model->scatter.deviations, err);
    }
    free(distances);
    return status;
}

/* Replace `*values` by the numbers that follow the model's name. */
static int parse_values(const emd_comment *record, double **values, size_t *count, emd_error *err)
{
    const char *text = record->field_count > 2 ? record->fields[2] : "";
    size_t capacity = 0;
    free(*values);
    *values = NULL;
    for (*count = 0; *text; ++*count) {
        double x = NAN;
        const char *end = strncmp(text, "NaN", 3) == 0 ? text + 3 : emd_number_scan(text, &x);
        if (!end || (*end && *end != ' ') || isinf(x))
            return EMD_FAIL(err, EMD_BAD_DATA, "value %zu is not a finite number", *count + 1);
        if (reserve(values, &capacity, *count + 1, sizeof x, err))
            return -1;
        (*values)[*count] = x;
        text = end + strspn(end, " ");
    }
    return 0;
}

static int parse_scatter(const emd_comment *record, emd_candidate *candidate, emd_error *err)
{
    emd_scatter *scatter = &candidate->scatter;
    double groups;
    if (read_amount(record, "time", &scatter->time, err) ||
        read_amount(record, "groups", &groups, err) ||
        read_amount(record, "group-error", &scatter->group_error, err))
        return -1;
    if (scatter->deviations)
        return EMD_FAIL(err, EMD_BAD_DATA, "it must come before the model's deviations");
    if (groups != 0 && (groups < 2 || groups > (double)candidate->observed.count))
        return EMD_FAIL(err, EMD_BAD_DATA, "%zu losses cannot be in %g groups",
                        candidate->observed.count, groups);
    scatter->groups = (size_t)groups;
    scatter->sorted = says_yes(record, "sorted");
    return 0;
}

static int parse_deviations(const emd_comment *record, emd_candidate *candidate, emd_error *err)
{
    size_t count;
    if (parse_values(record, &candidate->scatter.deviations, &count, err))
        return -1;
    if (count != emd_deviation_count(candidate))
        return EMD_FAIL(err, EMD_BAD_DATA, "it has %zu values, not %zu", count,
                        emd_deviation_count(candidate));
    return 0;
}

static int parse_distances(const emd_comment *record, size_t table, emd_scatter *scatter,
                           emd_error *err)
{
    if (parse_values(record, &scatter->distances, &scatter->place, err))
        return -1;
    scatter->table = table;
    for (size_t i = 0; i < scatter->place; i++)
        if (scatter->distances[i] < 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "a distance is negative");
    return 0;
}

static int parse_record(const emd_comment *record, size_t table, emd_candidate *candidate,
                        emd_error *err)
{
    if (emd_comment_is(record, "facts"))
        return parse_facts(record, &candidate->facts, err);
    if (emd_comment_is(record, "scatter"))
        return parse_scatter(record, candidate, err);
    if (emd_comment_is(record, "deviations"))
        return parse_deviations(record, candidate, err);
    if (emd_comment_is(record, "distances"))
        return parse_distances(record, table, &candidate->scatter, err);
    return 0;
}

int scatter_read(emd_candidates *candidates, size_t first, const emd_reader *reader, emd_error *err)
{
    size_t table = 1; /* a number that no earlier table has */
    for (size_t i = 0; i < first; i++)
        table = larger(table, candidates->items[i].scatter.table + 1);
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        table += emd_comment_is(record, "end");
        emd_candidate *candidate = candidates_find(candidates, first, subject_of(reader, record));
        if (candidate && parse_record(record, table, candidate, err))
            return fail_in_record(reader, record, err);
    }
    return 0;
}
