#include "check.h"
#include "core/memory.h"

#include <emd/plot.h>
#include <emd/random.h>
#include <emd/table.h>
#include <emd/writer.h>
#include <gsl/gsl_randist.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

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

typedef struct {
    size_t rows_per_name, row, parts;
} progress;

static emd_reader *open_long_table(FILE *file)
{
    emd_error err;
    rewind(file);
    emd_reader *reader = emd_reader_open(file, "t", NULL, &err);
    cr_assert(reader, "%s", err.message);
    cr_assert_str_eq(emd_reader_kind(reader), "things");
    assert_ok(emd_reader_select_named(reader, "x", EMD_FINITE, &err));
    assert_ok(emd_reader_select_named(reader, "NAME", EMD_NAME, &err));
    return reader;
}

static int check_batch(void *context, const emd_reader *reader, emd_error *err)
{
    progress *seen = context;
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->count; i++, seen->row++) {
        const size_t n = seen->row / seen->rows_per_name;
        if (rows->cells[2 * i] != cell_value(seen->row) || rows->lines[i] != seen->row + n + 4 ||
            strcmp(emd_reader_text(reader, rows->cells[2 * i + 1]), awkward_names[n]) != 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "row %zu differs", seen->row);
    }
    for (const emd_comment *c = rows->comments; c < rows->comments + rows->comment_count; c++)
        if (emd_comment_is(c, "part") &&
            (strtoul(emd_comment_value(c, "number"), NULL, 10) != seen->parts ||
             c->row != seen->parts++ * seen->rows_per_name))
            return EMD_FAIL(err, EMD_BAD_DATA, "the comment on line %zu differs", c->line);
    return 0;
}

static void check_batches(FILE *file, size_t rows_per_name, bool by_visitor)
{
    emd_error err;
    emd_reader *reader = open_long_table(file);
    progress seen = {.rows_per_name = rows_per_name};
    if (by_visitor)
        assert_ok(emd_reader_each(reader, check_batch, &seen, &err));
    int more;
    while ((more = emd_reader_next(reader, &err)) > 0)
        assert_ok(check_batch(&seen, reader, &err));
    assert_ok(more);
    cr_assert_eq(seen.row, rows_per_name * COUNT_OF(awkward_names));
    cr_assert_eq(seen.parts, COUNT_OF(awkward_names));
    emd_reader_close(reader);
}

static void check_columns(FILE *file, size_t rows_per_name)
{
    emd_error err;
    emd_reader *reader = open_long_table(file);
    emd_table *table = emd_table_read(reader, &err);
    cr_assert(table, "%s", err.message);
    cr_assert_eq(emd_reader_rows(reader)->comment_count, COUNT_OF(awkward_names) + 2);
    emd_reader_close(reader);
    cr_assert_eq(table->rows, rows_per_name * COUNT_OF(awkward_names));
    const emd_column *names = &table->columns[1];
    for (size_t row = 0; row < table->rows; row++)
        if (table->columns[0].values[row] != cell_value(row) ||
            strcmp(names->levels[(size_t)names->values[row]], awkward_names[row / rows_per_name]) !=
                0 ||
            emd_table_line(table, row) != row + row / rows_per_name + 4)
            cr_assert_fail("row %zu differs", row);
    cr_assert_eq(table->comment_count, COUNT_OF(awkward_names) + 2);
    emd_table_free(table);
}

Test(table, writing_then_reading_is_the_identity)
{
    const size_t sizes[] = {1, 40, 40000};
    omp_set_num_threads(3);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        FILE *file = write_long_table(sizes[i]);
        check_batches(file, sizes[i], false);
        check_batches(file, sizes[i], true);
        check_columns(file, sizes[i]);
        fclose(file);
    }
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
    const bool selected = reader && !emd_reader_select(reader, 0, EMD_FINITE, err);
    emd_table *table = selected ? emd_table_read(reader, err) : NULL;
    const bool whole = table != NULL;
    emd_table_free(table);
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
    emd_table *table = emd_table_read(reader, &err);
    cr_assert(table && table->rows == ROWS);
    for (size_t i = 0; i < ROWS; i++)
        if (table->columns[0].values[i] != (double)i || emd_table_line(table, i) != 2 * i + 2)
            cr_assert_fail("row %zu differs", i);
    emd_table_free(table);
    emd_reader_close(reader);
    fclose(file);
}

Test(table, each_column_of_text_has_its_own_levels)
{
    emd_error err;
    char text[] = "site,y,state\nbay,1.5,on\non,NA,off\n\nbay,3.5,off\n";
    FILE *file = fmemopen(text, strlen(text), "r");
    emd_reader *reader = emd_reader_open(file, "t", NULL, &err);
    for (size_t c = 0; c < 3; c++)
        assert_ok(emd_reader_select(reader, c, c == 1 ? EMD_REAL : EMD_TEXT, &err));
    emd_table *table = emd_table_read(reader, &err);
    emd_reader_close(reader);
    fclose(file);
    cr_assert(table && table->rows == 3 && table->width == 3);
    const emd_column *state = emd_table_column(table, "STATE"), *y = emd_table_column(table, "y");
    cr_assert(!y->levels && y->values[2] == 3.5 && isnan(y->values[1]));
    cr_assert(state->level_count == 2 && state->values[0] == 0 && state->values[2] == 1);
    cr_assert_str_eq(state->levels[1], "off");
    cr_assert_eq(emd_table_line(table, 2), 5);
    cr_assert_null(emd_table_column(table, "x"));
    emd_table_free(table);
}

Test(table, an_array_is_checked_before_it_is_drawn)
{
    emd_error err;
    const double x[] = {1, NAN}, y[] = {3, 4};
    const emd_column columns[] = {{.name = "x", .values = x}, {.name = "y", .values = y}};
    const emd_table table = {.rows = 2, .width = 2, .columns = columns};
    emd_figure *figure = emd_figure_new(&err);
    emd_plot_options options = {.from = NAN, .to = NAN};
    cr_assert_eq(emd_plot_table(figure, &table, &options, &err), -1);
    cr_assert_str_eq(err.message, "table:2: column \"x\": nan is not finite");
    options.x = "y";
    assert_ok(emd_plot_table(figure, &table, &options, &err));
    emd_figure_free(figure);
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
