/* What depends on the order of the pieces: texts, comments, decimal marks and errors. */
#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <emd/writer.h>
#include <string.h>

/* Replace the sighting's index by the number of its text. */
static int number_text(emd_reader *reader, sighting *cell, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    const emd_cell_type type = plan->uses[cell->index].type;
    const char *text = type == EMD_NAME ? emd_reader_renamed(reader, cell->copy) : cell->copy;
    if (type == EMD_NAME && emd_name_check(text, err))
        return EMD_FAIL_IN(err, "%s:%zu: column \"%.100s\"", plan->file, cell->line,
                           plan->names[cell->index - plan->row_labels]);
    /* The piece replaced the commas that are beyond doubt; the rest depend on earlier pieces. */
    if (type != EMD_NAME && reader->comma_is_decimal)
        field_replace_comma(&cell->f, true, cell->copy);
    return type == EMD_VERBATIM ? texts_append(&reader->cell_texts, cell->copy, &cell->index, err)
                                : texts_add(&reader->cell_texts, text, &cell->index, err);
}

static int gather_texts(emd_reader *reader, piece *part, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    if (plan->has_verbatim) {
        char *block = part->copies;
        part->copies = NULL;
        if (texts_adopt(&reader->cell_texts, block, err))
            return -1;
    }
    for (size_t i = 0; i < part->texts.count; i++)
        if (number_text(reader, &part->texts.items[i], err))
            return -1;
    for (size_t f = 0; part->texts.count > 0 && f < plan->fields; f++) {
        if (!plan->uses[f].selected || plan->uses[f].type <= EMD_REAL)
            continue;
        double *cell = part->cells + plan->uses[f].slot;
        for (size_t row = 0; row < part->rows; row++, cell += plan->width)
            *cell = (double)(int64_t)part->texts.items[(int64_t)*cell].index;
    }
    return 0;
}

static void gather_marks(emd_reader *reader, const piece *part)
{
    if (part->point.line && !reader->point.cause) {
        cell_fail(&reader->plan, &part->point,
                  "has a point where other numbers have a decimal comma: save the numbers without "
                  "separators of thousands, and with one decimal mark",
                  &reader->point);
        cell_fail(&reader->plan, &part->point,
                  "has an ambiguous point: give --decimal point, or save the numbers without "
                  "separators of thousands",
                  &reader->grouped_point);
    }
    if (part->comma.line && !reader->comma.cause)
        cell_fail(&reader->plan, &part->comma,
                  "has an ambiguous comma: give --decimal comma, or save the numbers without "
                  "separators of thousands, and with one decimal mark",
                  &reader->comma);
    reader->point_is_decimal |= part->point_is_decimal;
    reader->comma_is_decimal |= part->comma_is_decimal;
}

/* When the marks clash, blame the one that came second. */
static int check_marks(emd_reader *reader, bool comma_came_first, emd_error *err)
{
    if (!reader->comma.cause || !reader->point.cause)
        return 0;
    *err = comma_came_first ? reader->point : reader->comma;
    return -1;
}

static int gather_rows(emd_reader *reader, const piece *part, emd_error *err)
{
    emd_rows *rows = &reader->rows;
    const size_t count = rows->count + part->rows;
    if (reserve(&rows->cells, &reader->cell_capacity, count * rows->width, sizeof(double), err) ||
        reserve(&reader->lines, &reader->line_capacity, count, sizeof *reader->lines, err))
        return -1;
    memcpy(rows->cells + rows->count * rows->width, part->cells,
           part->rows * rows->width * sizeof *part->cells);
    memcpy(reader->lines + rows->count, part->lines, part->rows * sizeof *part->lines);
    rows->lines = reader->lines;
    rows->count = count;

    reader->totals = part->totals + (part->totals == part->rows ? reader->totals : 0);
    if (part->rows > 0)
        reader->last_line = part->lines[part->rows - 1];
    reader->rows_read += part->rows;
    reader->dropped += part->dropped;
    reader->empty += part->empty;
    reader->empty_at_end = part->empty_at_end + (part->rows ? 0 : reader->empty_at_end);
    return 0;
}

/* More rows than this with such a label are a group of the data. */
enum { MOST_TOTALS = 3 };

static int check_ending(emd_reader *reader, emd_error *err)
{
    const source *in = &reader->in;
    if (reader->awaits_end)
        return reader_fail_cut_short(reader, in->line - 1, err);
    const emd_error *doubt = !reader->comma_is_decimal && reader->comma.cause ? &reader->comma
                             : !reader->point_is_decimal && reader->point.cause
                                 ? &reader->grouped_point
                                 : NULL;
    if (doubt) {
        *err = *doubt;
        return -1;
    }
    if (!reader->kind[0] && reader->totals > 0 && reader->totals <= MOST_TOTALS &&
        reader->totals < reader->rows_read)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: this row is labelled as a total or a summary, not as data: "
                        "remove it, or start it with # and a space",
                        in->name, reader->last_line);
    if (reader->rows_read == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: the table has no %srows", in->name,
                        in->line - 1, reader->dropped ? "complete " : "");
    const size_t gaps = reader->empty - reader->empty_at_end;
    if (gaps)
        append_text(reader_remark(reader), sizeof reader->remark,
                    "passed over %zu row%s of empty cells among the data", gaps,
                    gaps == 1 ? "" : "s");
    reader_give_account(reader);
    return 0;
}

int reader_gather(emd_reader *reader, piece *part, emd_error *err)
{
    for (size_t i = 0; i < part->comments.count; i++) {
        const sighting *comment = &part->comments.items[i];
        if (reader_add_comment(reader, &comment->f, comment->line,
                               reader->rows_read + comment->index, err))
            return -1;
    }
    if (part->status) {
        if (reader->awaits_end && part->is_last && part->line + 1 == part->end_line)
            return reader_fail_cut_short(reader, part->line, err);
        *err = part->err;
        return -1;
    }
    const bool comma_came_first =
        reader->comma.cause || (!reader->point.cause && part->comma.line < part->point.line);
    gather_marks(reader, part);
    if (check_marks(reader, comma_came_first, err) || gather_texts(reader, part, err) ||
        gather_rows(reader, part, err))
        return -1;
    return part->is_last ? check_ending(reader, err) : 0;
}
