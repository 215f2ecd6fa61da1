#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, FIRST_READ = 1 << 17 };

int reader_fail_cut_short(const emd_reader *reader, size_t line, emd_error *err)
{
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s:%zu: the table was cut short: it lacks its \"# end\" line", reader->in.name,
                    line);
}

char *reader_remark(emd_reader *reader)
{
    if (reader->remark[0])
        append_text(reader->remark, sizeof reader->remark, "; ");
    else
        append_text(reader->remark, sizeof reader->remark, "%.200s: ", reader->in.name);
    return reader->remark;
}

/* A spreadsheet may have padded these lines with separators, which the last one loses here. */
static int follow_frame(emd_reader *reader, char *text, size_t line, emd_error *err)
{
    if (strncmp(text, "end", 3) == 0 && text[3 + strspn(text + 3, " ,;")] == 0) {
        reader->awaits_end = false;
        text[3] = 0;
    }
    if (strncmp(text, "emd-table ", 10) != 0)
        return 0;
    if (reader->awaits_end)
        return reader_fail_cut_short(reader, line, err);
    reader->awaits_end = true;

    char *after, kind[sizeof reader->kind] = "";
    const long version = strtol(text + 10, &after, 10);
    if (version > FORMAT_VERSION)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: table format %ld needs a newer emd",
                        reader->in.name, line, version);
    sscanf(after, " %31[-a-z0-9]", kind);
    if (reader->kind[0] && strcmp(kind, reader->kind) != 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: a table of %s follows one of %s",
                        reader->in.name, line, kind, reader->kind);
    memcpy(reader->kind, kind, sizeof kind);
    return 0;
}

/* The fields' pointers and text share one allocation. */
static int split_comment(const field *line, emd_comment *comment, emd_error *err)
{
    const char *text = line->text + 1 + (line->text[1] == ' '), *end = line->text + line->length;
    while (end > text && (end[-1] == '\r' || end[-1] == '\t'))
        end--;
    const size_t count = count_bytes(text, end, '\t') + 1, length = (size_t)(end - text);
    if (!(comment->fields = allocate(count * sizeof(char *) + length + 1, 1, err)))
        return -1;
    char *rest = memcpy(comment->fields + count, text, length);
    while (rest)
        comment->fields[comment->field_count++] = strsep(&rest, "\t");
    return 0;
}

int reader_add_comment(emd_reader *reader, const field *text, size_t line, size_t row,
                       emd_error *err)
{
    if (reserve(&reader->comments, &reader->comment_capacity, reader->comment_count + 1,
                sizeof *reader->comments, err))
        return -1;
    emd_comment *comment = &reader->comments[reader->comment_count++];
    reader->rows.comments = comment - reader->rows.comment_count++;
    *comment = (emd_comment){.row = row, .line = line};
    if (!text->text)
        return 0;
    if (split_comment(text, comment, err))
        return -1;
    return follow_frame(reader, comment->fields[0], line, err);
}

void reader_clear_comments(emd_reader *reader)
{
    for (size_t i = 0; i < reader->comment_count; i++)
        free(reader->comments[i].fields);
    reader->rows.comment_count = reader->comment_count = 0;
}

/* Consume the lines before `stop`, keeping the comments. Gives the last of them. */
static int read_opening(emd_reader *reader, const char *stop, const char **comment, emd_error *err)
{
    source *in = &reader->in;
    for (char *end; in->text < in->end && (end = strchr(in->text, '\n')) < stop; in->line++) {
        const char *p = in->text;
        in->text = end + 1;
        if (line_classify(&p) != LINE_COMMENT)
            continue;
        *comment = p;
        if (reader_add_comment(reader, &(field){p, (size_t)(end - p), false}, in->line, 0, err))
            return -1;
    }
    return 0;
}

static int plan_rows(emd_reader *reader, emd_error *err)
{
    row_plan *plan = &reader->plan;
    const dialect *found = &plan->dialect;
    plan->file = reader->in.name;
    plan->drop_missing = reader->options.drop_missing;
    plan->header_is_guess =
        found->header_is_numbers && !reader->kind[0] && reader->options.header == EMD_HEADER_DETECT;
    if (plan->header_is_guess)
        append_text(reader_remark(reader), sizeof reader->remark,
                    "took line %zu for the numbers that pandas gives to columns; if it is data, "
                    "set the header to \"no\"",
                    reader->header_line);
    if (found->header && (plan->header_is_guess || !found->header_is_numbers)) {
        plan->header_length = strcspn(found->header, "\r\n");
        if (!(plan->header = copy_text(found->header, plan->header_length, err)))
            return -1;
    }
    plan->uses = allocate(found->fields, sizeof *plan->uses, err);
    reader->roles = allocate(found->fields, sizeof *reader->roles, err);
    return plan->uses && reader->roles ? 0 : -1;
}

static int start(emd_reader *reader, emd_error *err)
{
    source *in = &reader->in;
    dialect *found = &reader->plan.dialect;
    if (source_fill(in, FIRST_READ, err) || dialect_detect(in, &reader->options, found, err))
        return -1;
    const char *comment = NULL, *top = found->header ? found->header : found->data;
    if (read_opening(reader, top ? top : in->end, &comment, err))
        return -1;
    reader->header_line = in->line;
    if (!top && reader->awaits_end)
        return reader_fail_cut_short(reader, in->line - 1, err);
    if (!top)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: the input is empty", in->name, in->line);
    if (plan_rows(reader, err) || reader_name_columns(reader, comment, err))
        return -1;
    return read_opening(reader, found->data, &comment, err);
}

emd_reader *emd_reader_open(FILE *in, const char *name, const emd_read_options *options,
                            emd_error *err)
{
    emd_reader *reader = allocate(1, sizeof *reader, err);
    if (!reader)
        return NULL;
    reader->in = (source){.in = in, .name = copy_text(name, strlen(name), err), .line = 1};
    if (options)
        reader->options = *options;
    if (reader->in.name && start(reader, err) == 0)
        return reader;
    emd_reader_close(reader);
    return NULL;
}

void emd_reader_close(emd_reader *reader)
{
    if (!reader || reader->sharers-- > 0)
        return;
    for (size_t i = 0; reader->pieces && i < reader->slots; i++)
        piece_free(&reader->pieces[i]);
    for (text_block *block; (block = reader->blocks); free(block))
        reader->blocks = block->next;
    reader_clear_comments(reader);
    void *const owned[] = {
        reader->pieces,      reader->plan.names,         reader->plan.uses,
        reader->plan.header, reader->plan.dialect.facts, reader->roles,
        reader->chosen,      reader->cell_texts.items,   reader->cell_texts.slots,
        reader->comments,    reader->in.buffer.bytes,    reader->in.name};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    free(reader);
}

const char *emd_reader_file(const emd_reader *reader)
{
    return reader->in.name;
}

const char *emd_reader_kind(const emd_reader *reader)
{
    return reader->kind;
}

const char *emd_reader_remark(const emd_reader *reader)
{
    return reader->remark[0] ? reader->remark : NULL;
}

bool emd_comment_is(const emd_comment *comment, const char *key)
{
    return comment->field_count > 0 && strcmp(comment->fields[0], key) == 0;
}

const emd_comment *emd_reader_record(const emd_reader *reader, const char *key, const char *name)
{
    const emd_comment *comments = reader->rows.comments;
    for (size_t i = 0; reader->kind[0] && i < reader->rows.comment_count; i++)
        if (emd_comment_is(&comments[i], key) && comments[i].field_count > 1 &&
            (!name || strcmp(emd_reader_renamed(reader, comments[i].fields[1]), name) == 0))
            return &comments[i];
    return NULL;
}

const char *emd_comment_value(const emd_comment *comment, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = comment->field_count; i-- > 1;)
        if (strncmp(comment->fields[i], name, length) == 0 && comment->fields[i][length] == '=')
            return comment->fields[i] + length + 1;
    return NULL;
}
