#include "table/layout.h"

#include "core/memory.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NOTE_WIDTH = 96 };

void grid_add(grid *g, const char *text, bool is_number, emd_error *err)
{
    if (reserve(&g->cells, &g->capacity, g->count + 1, sizeof *g->cells, err))
        return;
    char *copy = copy_text(text, strlen(text), err);
    if (!copy)
        return;
    for (char *p = copy; *p; p++)
        *p = (char)((unsigned char)*p < ' ' ? ' ' : *p);
    g->cells[g->count++] = (grid_cell){copy, is_number};
}

/* Four digits, but never less than two decimals: criteria matter by their differences. */
void grid_add_number(grid *g, double x, emd_error *err)
{
    char text[EMD_NUMBER_SIZE] = "";
    if (isinf(x) || (x == rint(x) && fabs(x) < 1e15))
        emd_number_format(x + 0.0, text);
    else if (!isnan(x))
        snprintf(text, sizeof text, fabs(x) >= 10 && fabs(x) < 1e9 ? "%.2f" : "%.4g", x);
    grid_add(g, text, true, err);
}

void grid_free(grid *g)
{
    for (size_t i = 0; i < g->count; i++)
        free(g->cells[i].text);
    free(g->cells);
}

/* Characters, not bytes, of UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void write_markdown_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|$&~#", *text))
            fputc('\\', out);
        fputc(*text, out);
    }
}

static void write_latex_text(FILE *out, const char *text)
{
    static const char *const commands[128] = {['\\'] = "\\textbackslash{}",
                                              ['~'] = "\\textasciitilde{}",
                                              ['^'] = "\\textasciicircum{}",
                                              ['<'] = "\\textless{}",
                                              ['>'] = "\\textgreater{}",
                                              ['|'] = "\\textbar{}",
                                              ['`'] = "\\textasciigrave{}",
                                              ['['] = "{[}",
                                              ['*'] = "{*}"};
    for (; *text; text++) {
        const unsigned char c = (unsigned char)*text;
        if (c < COUNT_OF(commands) && commands[c])
            fputs(commands[c], out);
        else
            fprintf(out, strchr("&%$#_{}", c) ? "\\%c" : "%c", c);
    }
}

static void write_latex_cell(FILE *out, const grid_cell *cell)
{
    const char *text = cell->text, *exponent = strchr(text, 'e');
    if (!cell->is_number || !*text)
        write_latex_text(out, text);
    else if (exponent)
        fprintf(out, "$%.*s\\times10^{%ld}$", (int)(exponent - text), text,
                strtol(exponent + 1, NULL, 10));
    else
        fprintf(out, "$%s$", !strchr(text, 'I') ? text : *text == '-' ? "-\\infty" : "\\infty");
}

typedef struct {
    size_t width;
    bool is_numeric;
} column_style;

static void write_aligned_row(FILE *out, const grid_cell *row, size_t columns,
                              const column_style *styles)
{
    size_t owed = 0; /* spaces, written only if something follows */
    for (size_t c = 0; c < columns; c++) {
        const size_t slack = styles[c].width - width_of(row[c].text);
        owed += styles[c].is_numeric ? slack : 0;
        if (row[c].text[0]) {
            fprintf(out, "%*s%s", (int)owed, "", row[c].text);
            owed = 0;
        }
        owed += 2 + (styles[c].is_numeric ? 0 : slack);
    }
    fputc('\n', out);
}

static void write_wrapped(FILE *out, const char *text)
{
    while (strlen(text) > NOTE_WIDTH) {
        const char *space = memrchr(text, ' ', NOTE_WIDTH + 1);
        if (!space)
            break;
        fprintf(out, "%.*s\n  ", (int)(space - text), text);
        text = space + 1;
    }
    fprintf(out, "%s\n", text);
}

static void write_aligned(FILE *out, const grid *g, size_t columns, const column_style *styles,
                          const grid *notes)
{
    for (size_t i = 0; i + columns <= g->count; i += columns)
        write_aligned_row(out, g->cells + i, columns, styles);
    for (size_t i = 0; i < notes->count; i++) {
        fputs(i == 0 ? "\n" : "", out);
        write_wrapped(out, notes->cells[i].text);
    }
}

static void write_markdown(FILE *out, const grid *g, size_t columns, const column_style *styles,
                           const grid *notes)
{
    for (size_t i = 0; i < g->count; i++) {
        fputs("| ", out);
        write_markdown_text(out, g->cells[i].text);
        fputs((i + 1) % columns ? " " : " |\n", out);
        for (size_t c = 0; i + 1 == columns && c < columns; c++)
            fprintf(out, "|%s%s", styles[c].is_numeric ? "--:" : ":--",
                    c + 1 < columns ? "" : "|\n");
    }
    for (size_t i = 0; i < notes->count; i++) {
        fputc('\n', out);
        write_markdown_text(out, notes->cells[i].text);
        fputc('\n', out);
    }
}

static void write_latex(FILE *out, const grid *g, size_t columns, const column_style *styles,
                        const grid *notes)
{
    fputs("\\begin{tabular}{", out);
    for (size_t c = 0; c < columns; c++)
        fputc(styles[c].is_numeric ? 'r' : 'l', out);
    fputs("}\n\\hline\n", out);
    for (size_t i = 0; i < g->count; i++) {
        write_latex_cell(out, &g->cells[i]);
        fputs((i + 1) % columns ? " & " : i + 1 == columns ? " \\\\\n\\hline\n" : " \\\\\n", out);
    }
    fputs("\\hline\n\\end{tabular}\n", out);
    for (size_t i = 0; i < notes->count; i++)
        fprintf(out, "%% %s\n", notes->cells[i].text);
}

int layout_write(FILE *out, emd_format format, const grid *cells, size_t columns, const grid *notes,
                 emd_error *err)
{
    columns = larger(columns, 1);
    column_style *styles = allocate(columns, sizeof *styles, err);
    if (!styles)
        return -1;
    for (size_t i = 0; i < cells->count; i++) {
        column_style *style = &styles[i % columns];
        style->width = larger(style->width, width_of(cells->cells[i].text));
        style->is_numeric |= cells->cells[i].is_number;
    }
    (format == EMD_MARKDOWN ? write_markdown
     : format == EMD_LATEX  ? write_latex
                            : write_aligned)(out, cells, columns, styles, notes);
    free(styles);
    return 0;
}
