#include "check.h"
#include "core/memory.h"

#include <emd/random.h>
#include <emd/reader.h>
#include <emd/writer.h>
#include <gsl/gsl_randist.h>
#include <omp.h>
#include <stdlib.h>

static const char *const awkward_names[] = {"plain",      "two words", " padded ", "a,b;c",
                                            "say \"hi\"", "\"",        "n#1",      "é∂",
                                            "1.5",        "NA",        "a\\\"b\\"};

static double cell_value(size_t row)
{
    emd_stream stream;
    return gsl_ran_cauchy(emd_stream_start(&stream, 1, "test", "", row), 1);
}

static FILE *write_long_table(size_t rows_per_name)
{
    emd_error err;
    FILE *file = tmpfile();
    double *values = calloc(rows_per_name, sizeof *values);
    emd_writer *writer = emd_writer_open(file, "t", "things", EMD_TSV, &err);
    emd_writer_columns(writer, 2, (const char *const[]){"name", "x"});
    for (size_t n = 0; n < COUNT_OF(awkward_names); n++) {
        for (size_t i = 0; i < rows_per_name; i++)
            values[i] = cell_value(n * rows_per_name + i);
        emd_writer_record(writer, "part");
        emd_writer_quantity(writer, "number", (double)n);
        emd_writer_rows(
            writer, rows_per_name,
            (emd_series[]){{.text = awkward_names[n]}, {.values = values, .stride = 1}});
    }
    assert_ok(emd_writer_finish(writer, &err));
    emd_writer_free(writer);
    free(values);
    rewind(file);
    return file;
}

static void check_round_trip(size_t rows_per_name)
{
    emd_error err;
    FILE *file = write_long_table(rows_per_name);
    emd_reader *reader = emd_reader_open(file, "t", NULL, &err);
    cr_assert(reader, "%s", err.message);
    cr_assert_str_eq(emd_reader_kind(reader), "things");
    assert_ok(emd_reader_select_named(reader, "x", EMD_FINITE, &err));
    assert_ok(emd_reader_select_named(reader, "NAME", EMD_NAME, &err));
    size_t row = 0, parts = 0;
    int more;
    while ((more = emd_reader_next(reader, &err)) > 0) {
        const emd_rows *rows = emd_reader_rows(reader);
        for (size_t i = 0; i < rows->count; i++, row++) {
            const size_t n = row / rows_per_name;
            if (rows->cells[2 * i] != cell_value(row) || rows->lines[i] != row + n + 4 ||
                strcmp(emd_reader_text(reader, rows->cells[2 * i + 1]), awkward_names[n]) != 0)
                cr_assert_fail("row %zu differs", row);
        }
        for (size_t i = 0; i < rows->comment_count; i++)
            if (emd_comment_is(&rows->comments[i], "part")) {
                cr_assert_eq(strtoul(emd_comment_value(&rows->comments[i], "number"), NULL, 10),
                             parts);
                cr_assert_eq(rows->comments[i].row, parts++ * rows_per_name);
            }
    }
    assert_ok(more);
    cr_assert_eq(row, rows_per_name * COUNT_OF(awkward_names));
    cr_assert_eq(parts, COUNT_OF(awkward_names));
    emd_reader_close(reader);
    fclose(file);
}

Test(table, writing_then_reading_is_the_identity)
{
    check_round_trip(1);
    check_round_trip(40);
    omp_set_num_threads(3);
    check_round_trip(20000);
}

Test(table, a_header_of_awkward_names_reads_back)
{
    emd_error err;
    FILE *file = tmpfile();
    emd_writer *writer = emd_writer_open(file, "t", "wide", EMD_TSV, &err);
    emd_writer_columns(writer, COUNT_OF(awkward_names), awkward_names);
    for (size_t i = 0; i < COUNT_OF(awkward_names); i++)
        emd_writer_number(writer, 0.5);
    assert_ok(emd_writer_finish(writer, &err));
    emd_writer_free(writer);
    rewind(file);
    emd_reader *reader = emd_reader_open(file, "t", NULL, &err);
    cr_assert_eq(emd_reader_columns(reader), COUNT_OF(awkward_names));
    for (size_t i = 0; i < COUNT_OF(awkward_names); i++)
        cr_assert_str_eq(emd_reader_name(reader, i), awkward_names[i]);
    emd_reader_close(reader);
    fclose(file);
}

/* Returns 0 if the first `length` bytes read as a whole table. */
static int read_prefix(char *text, size_t length, emd_error *err)
{
    FILE *file = fmemopen(text, length, "r");
    emd_reader *reader = emd_reader_open(file, "t", NULL, err);
    const bool whole =
        reader && !emd_reader_select(reader, 0, EMD_FINITE, err) && emd_reader_rest(reader, err);
    emd_reader_close(reader);
    fclose(file);
    return whole ? 0 : -1;
}

Test(table, is_refused_wherever_it_is_cut)
{
    emd_error err;
    char text[] = "# emd-table 1 things\n# note\na\tb\n1.25\t2\n3\t4e-1\n# end";
    for (size_t length = strlen("# emd-table 1"); length < strlen(text); length++)
        assert_fails(read_prefix(text, length, &err), "cut short");
    assert_ok(read_prefix(text, strlen(text), &err));
}

Test(table, quoted_line_breaks_survive_any_cut_into_pieces)
{
    enum { ROWS = 100000 };
    emd_error err;
    FILE *file = tmpfile();
    fputs("note,x\n", file);
    for (int i = 0; i < ROWS; i++)
        fprintf(file, "\"first,1\n# \"\"second\"\"\",%d\n", i);
    rewind(file);
    emd_reader *reader = emd_reader_open(file, "t", NULL, &err);
    assert_ok(emd_reader_select_named(reader, "x", EMD_FINITE, &err));
    const emd_rows *rows = emd_reader_rest(reader, &err);
    cr_assert(rows && rows->count == ROWS);
    for (size_t i = 0; i < ROWS; i++)
        if (rows->cells[i] != (double)i || rows->lines[i] != 2 * i + 2)
            cr_assert_fail("row %zu differs", i);
    emd_reader_close(reader);
    fclose(file);
}

static void check_layout(emd_format format, const char *expected)
{
    emd_error err;
    char text[512] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    emd_writer *writer = emd_writer_open(file, "t", "things", format, &err);
    emd_writer_columns(writer, 2, (const char *const[]){"model", "risk"});
    emd_writer_text(writer, "é_|%");
    emd_writer_number(writer, -70913.8333);
    emd_writer_text(writer, "=1+1");
    emd_writer_number(writer, 1.23456e-7);
    emd_writer_note(writer, "A note.");
    assert_ok(emd_writer_finish(writer, &err));
    emd_writer_free(writer);
    fclose(file);
    cr_assert_str_eq(text, expected);
}

Test(table, text_stays_text_in_every_format)
{
    check_layout(EMD_TSV, "# emd-table 1 things\nmodel\trisk\né_|%\t-70913.8333\n"
                          "'=1+1\t1.23456e-07\n# A note.\n# end\n");
    check_layout(EMD_ALIGNED, "model       risk\né_|%   -70913.83\n=1+1   1.235e-07\n\nA note.\n");
    check_layout(EMD_MARKDOWN, "| model | risk |\n|:--|--:|\n| é\\_\\|% | -70913.83 |\n"
                               "| =1+1 | 1.235e-07 |\n\nA note.\n");
    check_layout(EMD_LATEX,
                 "\\begin{tabular}{lr}\n\\hline\nmodel & risk \\\\\n\\hline\n"
                 "é\\_\\textbar{}\\% & $-70913.83$ \\\\\n"
                 "=1+1 & $1.235\\times10^{-7}$ \\\\\n\\hline\n\\end{tabular}\n% A note.\n");
}
