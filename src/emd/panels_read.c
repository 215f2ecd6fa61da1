/* Reading calibration tables. */
#include <emd/curve.h>

#include "emd/advice.h"
#include "emd/method_record.h"

#include <math.h>

enum { EXPERIMENT, C, BEMD, BCONF, OPTIONAL };

typedef struct {
    emd_panels *panels;
    const emd_reader *reader;
    const char *file;
    bool seeded, paired, labelled; /* which optional columns there are */
    emd_panel_key key;
    size_t rows_seen;
} intake;

static int select_columns(const intake *in, emd_reader *reader, emd_error *err)
{
    static const char *const needed[OPTIONAL] = {"experiment", "c", "bemd", "bconf"};
    for (size_t i = 0; i < OPTIONAL; i++)
        if (emd_reader_select_named(reader, needed[i], EMD_FINITE, err))
            return -1;
    if (in->seeded && emd_reader_select_named(reader, "seed", EMD_FINITE, err))
        return -1;
    if (in->paired && (emd_reader_select_named(reader, "a", EMD_TEXT, err) ||
                       emd_reader_select_named(reader, "b", EMD_TEXT, err)))
        return -1;
    return in->labelled ? emd_reader_select_named(reader, "panel", EMD_TEXT, err) : 0;
}

static int add_row(intake *in, const double *row, size_t line, emd_error *err)
{
    if (row[BCONF] != 0 && row[BCONF] != 1)
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"bconf\": %g is not 0 or 1", row[BCONF]);
    emd_trial trial = {.experiment = row[EXPERIMENT],
                       .bemd = row[BEMD],
                       .bconf = row[BCONF] == 1,
                       .line = line,
                       .file = in->file};
    const double *optional = row + OPTIONAL;
    if (in->seeded)
        trial.seed = *optional++;
    if (in->paired) {
        in->key.a = emd_reader_text(in->reader, *optional++);
        in->key.b = emd_reader_text(in->reader, *optional++);
    }
    if (in->labelled)
        in->key.name = emd_reader_text(in->reader, *optional);
    return emd_panels_add(in->panels, &in->key, row[C], trial, err);
}

static int add_rows(intake *in, size_t first, size_t stop, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(in->reader);
    for (size_t i = first; i < stop; i++)
        if (add_row(in, rows->cells + i * rows->width, rows->lines[i], err))
            return EMD_FAIL_IN(err, "%s:%zu", in->file, rows->lines[i]);
    return 0;
}

/* Joined tables each have their own records. Unless a run was given its pair, the order of the two
 * models is only that in which they came, and may differ from shard to shard. */
static int add_batch(intake *in, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(in->reader);
    size_t first = 0;
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *comment = &rows->comments[i];
        const size_t stop = comment->row - in->rows_seen;
        if (add_rows(in, first, stop, err))
            return -1;
        first = stop;
        if (method_follow(&in->key.method, comment, err))
            return EMD_FAIL_IN(err, "%s:%zu", in->file, comment->line);
        if (emd_comment_is(comment, "stage"))
            in->key.any_order = !emd_comment_value(comment, "pair");
    }
    in->rows_seen += rows->count;
    return add_rows(in, first, rows->count, err);
}

int emd_panels_read(emd_panels *panels, emd_reader *reader, const char *file, emd_error *err)
{
    intake in = {.panels = panels,
                 .reader = reader,
                 .file = file,
                 .seeded = emd_reader_has(reader, "seed"),
                 .paired = emd_reader_has(reader, "a") && emd_reader_has(reader, "b"),
                 .labelled = emd_reader_has(reader, "panel"),
                 .key = {.name = file, .a = "", .b = "", .method = EMD_PAPER_METHOD}};
    if (select_columns(&in, reader, err))
        return -1;
    int more;
    while ((more = emd_reader_next(reader, err)) > 0)
        if (add_batch(&in, err))
            return -1;
    return more;
}

int emd_advice_read(emd_advice *advice, emd_method *method, emd_reader *reader, emd_error *err)
{
    int status = -1;
    emd_panels panels = {0};
    const char *file = emd_reader_file(reader);
    char methods[2 * EMD_METHOD_SIZE], remedy[EMD_REMEDY_SIZE];
    if (emd_panels_read(&panels, reader, file, err) || emd_panels_assess(&panels, 0, err))
        goto done;
    if (methods_differ(&panels, methods)) {
        emd_error_set(err, EMD_BAD_DATA, "%s: it joins runs of different methods (%s)", file,
                      methods);
    } else if (isnan(panels.advice.c)) {
        emd_advice_remedy(&panels.advice, remedy);
        emd_error_set(err, EMD_BAD_DATA, "%s: no value of c is shown to be acceptable: try %s",
                      file, remedy);
    } else {
        *advice = panels.advice;
        *method = panels.panels->method;
        status = 0;
    }
done:
    emd_panels_free(&panels);
    return status;
}
