/* What depends on the order of the pieces: texts, comments, decimal marks, summaries and errors. */
#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <emd/writer.h>

/* Replace the text cells by the numbers of their texts, and keep the copies if any is new. */
static int gather_texts(emd_reader *reader, piece *part, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    const size_t known = reader->cell_texts.count;
    for (size_t i = 0; i < part->texts.count; i++) {
        excerpt *cell = &part->texts.items[i];
        const emd_cell_type type = plan->uses[cell->index].type;
        const char *text = type == EMD_NAME ? emd_reader_renamed(reader, cell->copy) : cell->copy;
        if (type == EMD_NAME && emd_name_check(text, err))
            return EMD_FAIL_IN(err, "%s:%zu: column \"%.100s\"", plan->file, cell->line,
                               plan->names[cell->index - plan->dialect.row_labels]);
        if (texts_add(&reader->cell_texts, text, type != EMD_VERBATIM, &cell->index, err))
            return -1;
    }
    if (reader->cell_texts.count > known) {
        part->copies->next = reader->blocks;
        reader->blocks = part->copies;
        part->copies = NULL;
    }
    for (size_t f = 0; part->texts.count > 0 && f < plan->dialect.fields; f++) {
        if (!plan->uses[f].selected || plan->uses[f].type <= EMD_REAL)
            continue;
        double *cell = part->cells + plan->uses[f].slot;
        for (size_t row = 0; row < part->rows; row++, cell += plan->width)
            *cell = (double)(int64_t)part->texts.items[(int64_t)*cell].index;
    }
    return 0;
}

static int check_summaries(emd_reader *reader, const piece *part, emd_error *err)
{
    summary_watch *watch = &reader->plan.watch;
    if (reader->kind[0] || watch->width == 0)
        return 0;
    for (size_t j = 0; j < FOLLOWED; j++) {
        reader->dropped_totals.sums[j] += part->dropped_totals.sums[j];
        reader->dropped_totals.counts[j] += part->dropped_totals.counts[j];
    }
    size_t line = summary_follow(watch, part->rows, reader->plan.width, part->cells, part->lines);
    if (!line && part->is_last)
        line = summary_in_footer(watch, &reader->dropped_totals);
    if (!line)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s:%zu: this row is the sum or the mean of rows above it: remove it and any "
                    "other summaries, or start them with # and a space",
                    reader->in.name, line);
}

static int check_ending(emd_reader *reader, emd_error *err)
{
    const source *in = &reader->in;
    if (reader->awaits_end)
        return reader_fail_cut_short(reader, in->line - 1, err);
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
        const excerpt *comment = &part->comments.items[i];
        if (reader_add_comment(reader, &comment->f, comment->line,
                               reader->rows_read + comment->index, err))
            return -1;
    }
    if (part->status) {
        if (reader->awaits_end && part->is_last && part->line + 1 == part->end_line &&
            part->err.cause == EMD_BAD_DATA)
            return reader_fail_cut_short(reader, part->line, err);
        *err = part->err;
        return -1;
    }
    reader->rows_read += part->rows;
    reader->dropped += part->dropped;
    reader->empty += part->empty;
    reader->empty_at_end = part->empty_at_end + (part->rows ? 0 : reader->empty_at_end);
    reader->decimal_is_sure |= part->decimal_is_sure;
    if (part->doubtful.line && !reader->doubt.cause)
        cell_fail(&reader->plan, &part->doubtful, "decimal",
                  reader->plan.dialect.decimal == '.'
                      ? "has an ambiguous point, which may mark a fraction or thousands"
                      : "has an ambiguous comma, which may mark a fraction or thousands",
                  &reader->doubt);
    if (part->is_last && reader->doubt.cause && !reader->decimal_is_sure) {
        *err = reader->doubt;
        return -1;
    }
    if (check_summaries(reader, part, err) || reader_check_ranges(reader, part, err) ||
        gather_texts(reader, part, err))
        return -1;
    reader->rows.count = part->rows;
    reader->rows.cells = part->cells;
    reader->rows.lines = part->lines;
    return part->is_last ? check_ending(reader, err) : 0;
}
