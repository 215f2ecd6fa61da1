#include "emd/method_record.h"

#include "core/text.h"

#include <emd/number.h>
#include <stdlib.h>
#include <string.h>

/* Up to this many, equal counts of observed and synthetic losses are matched as they stand. */
enum { MOST_MATCHED = 4096 };

bool emd_method_equal(const emd_method *a, const emd_method *b)
{
    return a->unit == b->unit && a->matched == b->matched && a->resolution == b->resolution;
}

void emd_method_describe(const emd_method *method, char *text)
{
    if (method->unit == EMD_UNIT_OF_SPREAD)
        snprintf(text, EMD_METHOD_SIZE, "unit from the spread");
    else
        snprintf(text, EMD_METHOD_SIZE, "unit %g", method->unit);
    if (method->resolution)
        append_text(text, EMD_METHOD_SIZE, ", resolution %zu", method->resolution);
    else
        append_text(text, EMD_METHOD_SIZE, ", %s counts",
                    method->matched ? "matched" : "unmatched");
}

void method_write(const emd_method *method, emd_writer *writer)
{
    emd_writer_record(writer, "method");
    if (method->unit == EMD_UNIT_OF_SPREAD)
        emd_writer_setting(writer, "unit", "spread");
    else
        emd_writer_quantity(writer, "unit", method->unit);
    emd_writer_setting(writer, "counts", method->matched ? "matched" : "unmatched");
    if (method->resolution)
        emd_writer_quantity(writer, "res", (double)method->resolution);
}

static size_t count_in(const emd_comment *record, const char *name)
{
    const char *value = emd_comment_value(record, name);
    return value ? strtoull(value, NULL, 10) : 0;
}

/* Release 0.1.0 wrote no `method` record, and never matched the counts. Its built-in studies,
 * which alone have a `length`, gave both sets of losses that many. */
static emd_method method_of_stage(const emd_comment *stage)
{
    emd_method method = EMD_PAPER_METHOD;
    const size_t length = count_in(stage, "length");
    method.resolution = count_in(stage, "res");
    method.matched = !method.resolution && length > 0 && length <= MOST_MATCHED;
    return method;
}

static int read_record(emd_method *method, const emd_comment *record, emd_error *err)
{
    const char *unit = emd_comment_value(record, "unit");
    const char *counts = emd_comment_value(record, "counts");
    if (!unit || !counts || (strcmp(counts, "matched") != 0 && strcmp(counts, "unmatched") != 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "the record \"method\" is damaged");
    *method = (emd_method){.unit = EMD_UNIT_OF_SPREAD,
                           .matched = strcmp(counts, "matched") == 0,
                           .resolution = count_in(record, "res")};
    if (strcmp(unit, "spread") == 0)
        return 0;
    if (emd_number_parse(unit, &method->unit, err) || !(method->unit > 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "the record \"method\": \"%.60s\" is not a unit", unit);
    return 0;
}

int method_follow(emd_method *method, const emd_comment *comment, emd_error *err)
{
    if (emd_comment_is(comment, "method") && comment->field_count > 1)
        return read_record(method, comment, err);
    if (emd_comment_is(comment, "stage"))
        *method = method_of_stage(comment);
    else if (emd_comment_is(comment, "end"))
        *method = EMD_PAPER_METHOD;
    return 0;
}
