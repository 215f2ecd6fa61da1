/* Tables for people: set in columns, as Markdown, or as LaTeX. */
#include "table/writing.h"

#include "core/memory.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NOTE_WIDTH = 96 };

typedef struct {
    size_t width;
    bool is_numeric;
} column_style;

/* Four digits, but never less than two decimals: criteria matter by their differences. */
void layout_round(double x, char *text)
{
    *text = 0;
    if (isinf(x) || (x == rint(x) && fabs(x) < 1e15))
        emd_number_format(x + 0.0, text);
    else if (!isnan(x))
        snprintf(text, EMD_NUMBER_SIZE, fabs(x) >= 10 && fabs(x) < 1e9 ? "%.2f" : "%.4g", x);
}

/* Characters, not bytes, of UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* So that Markdown or LaTeX shows the text as it is. */
static void write_escaped(FILE *out, emd_format format, const char *text)
{
    static const char named[] = "\\~^<>|`";
    static const char *const names[] = {"backslash", "asciitilde", "asciicircum", "less",
                                        "greater",   "bar",        "asciigrave"};
    const bool is_latex = format == EMD_LATEX;
    for (; *text; text++)
        if (strchr(is_latex ? "&%$#_{}" : "\\`*_[]<>|$&~#", *text))
            fprintf(out, "\\%c", *text);
        else if (is_latex && strchr(named, *text))
            fprintf(out, "\\text%s{}", names[strchr(named, *text) - named]);
        else
            fprintf(out, is_latex && strchr("[*", *text) ? "{%c}" : "%c", *text);
}

static void write_latex_cell(FILE *out, const char *item)
{
    const char *text = item + 1, *exponent = strchr(text, 'e');
    if (*item != ITEM_NUMBER || !*text)
        write_escaped(out, EMD_LATEX, text);
    else if (exponent)
        fprintf(out, "$%.*s\\times10^{%ld}$", (int)(exponent - text), text,
                strtol(exponent + 1, NULL, 10));
    else
        fprintf(out, "$%s$", !strchr(text, 'I') ? text : *text == '-' ? "-\\infty" : "\\infty");
}

/* Spaces are `owed` until something follows them, so that no line ends with any. */
static void write_aligned_cell(FILE *out, const char *text, column_style style, size_t *owed)
{
    const size_t slack = style.width - width_of(text);
    *owed += style.is_numeric ? slack : 0;
    if (*text) {
        fprintf(out, "%*s%s", (int)*owed, "", text);
        *owed = 0;
    }
    *owed += 2 + (style.is_numeric ? 0 : slack);
}

static void write_cells(FILE *out, emd_format format, size_t columns, const column_style *styles,
                        const char *item, const char *end)
{
    for (size_t cell = 0, owed = 0; item < end; item += strlen(item) + 1) {
        if (*item == ITEM_NOTE)
            continue;
        const size_t column = cell++ % columns;
        const bool ends_row = column + 1 == columns, ends_header = cell == columns;
        if (format == EMD_LATEX) {
            write_latex_cell(out, item);
            fputs(ends_header ? " \\\\\n\\hline\n" : ends_row ? " \\\\\n" : " & ", out);
        } else if (format == EMD_MARKDOWN) {
            fputs("| ", out);
            write_escaped(out, format, item + 1);
            fputs(ends_row ? " |\n" : " ", out);
            for (size_t c = 0; ends_header && c < columns; c++)
                fprintf(out, "|%s%s", styles[c].is_numeric ? "--:" : ":--",
                        c + 1 < columns ? "" : "|\n");
        } else {
            owed = column == 0 ? 0 : owed;
            write_aligned_cell(out, item + 1, styles[column], &owed);
            fputs(ends_row ? "\n" : "", out);
        }
    }
}

static void write_wrapped(FILE *out, const char *text)
{
    while (strlen(text) > NOTE_WIDTH && strcspn(text, " ") <= NOTE_WIDTH) {
        int length = NOTE_WIDTH;
        while (text[length] != ' ')
            length--;
        fprintf(out, "%.*s\n  ", length, text);
        text += length + 1;
    }
    fputs(text, out);
}

static void write_notes(FILE *out, emd_format format, const char *item, const char *end)
{
    for (bool is_first = true; item < end; item += strlen(item) + 1) {
        if (*item != ITEM_NOTE)
            continue;
        fputs(format == EMD_LATEX ? "% " : format == EMD_MARKDOWN || is_first ? "\n" : "", out);
        if (format == EMD_LATEX)
            fputs(item + 1, out);
        else if (format == EMD_MARKDOWN)
            write_escaped(out, format, item + 1);
        else
            write_wrapped(out, item + 1);
        fputc('\n', out);
        is_first = false;
    }
}

int layout_write(FILE *out, emd_format format, size_t columns, const char *items, const char *end,
                 emd_error *err)
{
    columns = larger(columns, 1);
    column_style *styles = allocate(columns, sizeof *styles, err);
    if (!styles)
        return -1;
    size_t cell = 0;
    for (const char *item = items; item < end; item += strlen(item) + 1)
        if (*item != ITEM_NOTE) {
            column_style *style = &styles[cell++ % columns];
            style->width = larger(style->width, width_of(item + 1));
            style->is_numeric |= *item == ITEM_NUMBER;
        }
    for (size_t c = 0; format == EMD_LATEX && c < columns; c++)
        fprintf(out, "%s%c%s", c == 0 ? "\\begin{tabular}{" : "", styles[c].is_numeric ? 'r' : 'l',
                c + 1 == columns ? "}\n\\hline\n" : "");
    write_cells(out, format, columns, styles, items, end);
    fputs(format == EMD_LATEX ? "\\hline\n\\end{tabular}\n" : "", out);
    write_notes(out, format, items, end);
    free(styles);
    return 0;
}
