/* A document as pages of A4, through one gnuplot script. Each page's text is a figure of labels,
 * drawn after the figures that lie on that page. Lengths are in cm. */
#include "plot/document.h"

#include "core/memory.h"
#include "core/temporary.h"
#include "plot/script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double page_width = 21, page_height = 29.7, margin = 2, text_width = 17;
static const double cm_per_point = 2.54 / 72, line_spacing = 1.45, column_gap = 0.55;
static const double sizes[] = {
    [TEXT_TITLE] = 15, [TEXT_HEADING] = 11.5, [TEXT_BODY] = 9, [TEXT_CAPTION] = 8}; /* points */

enum { MOST_LABELS = 1024, MOST_COLUMNS = 16, LINE_BYTES = 400 };

typedef struct {
    FILE *script;
    placement place; /* of the next figure, so from_top is how much of the page is used */
    emd_figure *text;
    size_t labels;
} pages;

/* In ems, and near to DejaVu Sans, the widest of the usual faces. */
static double character_width(char c)
{
    if ((c & 0xc0) == 0x80) /* it continues a character of UTF-8 */
        return 0;
    if (strchr(" iljI.,;:'!|", c))
        return 0.31;
    if (strchr("tfr()[]/-", c))
        return 0.39;
    if ((c & 0xe0) == 0xe0 || strchr("mwMW%@=+<>^", c))
        return 0.92;
    return c >= 'a' ? 0.61 : 0.67;
}

/* How many bytes of the text fit in that width. */
static size_t bytes_that_fit(const char *text, double points, double width)
{
    size_t count = 0;
    while (text[count] && count + 1 < LINE_BYTES &&
           (width -= character_width(text[count]) * points * cm_per_point) >= 0)
        count++;
    return count;
}

static double width_of(const char *text, double points)
{
    double ems = 0;
    for (; *text; text++)
        ems += character_width(*text);
    return ems * points * cm_per_point;
}

static int open_page(document *doc)
{
    pages *p = doc->state;
    emd_figure_free(p->text);
    if (!(p->text = emd_figure_new(doc->err)))
        return -1;
    emd_figure_use(p->text, "text", page_width, page_height);
    emd_figure_arrays(p->text, MOST_LABELS, "line at_x at_y size_of look");
    p->labels = 0;
    p->place.from_top = margin;
    p->place.opens_page = true;
    return 0;
}

static int close_page(document *doc)
{
    pages *p = doc->state;
    placement whole = p->place;
    whole.from_left = whole.from_top = 0;
    whole.closes_page = true;
    p->place.opens_file = false;
    emd_figure_number(p->text, "lines", 0, (double)p->labels);
    const emd_figure_style style = {.type = EMD_PDF, .folders = doc->folders};
    return figure_write_placed(p->text, &style, &whole, p->script, doc->err);
}

/* Turn the page unless that much is left of it. */
static int make_room(document *doc, double height)
{
    const pages *p = doc->state;
    if (p->place.from_top + height <= page_height - margin &&
        p->labels + MOST_COLUMNS < MOST_LABELS)
        return 0;
    return close_page(doc) ? -1 : open_page(doc);
}

static double line_height(double points)
{
    return line_spacing * points * cm_per_point;
}

/* On the current line. `look` is one of those in text.gp. */
static void put_label(pages *p, const char *text, size_t length, double x, double points,
                      const char *look)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%.*s", (int)length, text);
    emd_figure_text(p->text, "line", ++p->labels, line);
    emd_figure_number(p->text, "at_x", p->labels, margin + x);
    emd_figure_number(p->text, "at_y", p->labels, p->place.from_top + line_height(points) / 2);
    emd_figure_number(p->text, "size_of", p->labels, points);
    emd_figure_text(p->text, "look", p->labels, look);
}

static int begin(document *doc, const char *title)
{
    (void)title;
    pages *p = doc->state = allocate(1, sizeof *p, doc->err);
    if (!p || !(p->script = temporary_open(doc->err)))
        return -1;
    p->place = (placement){page_width, page_height, .opens_file = true};
    return open_page(doc);
}

static int add_text(document *doc, text_role role, const char *text)
{
    pages *p = doc->state;
    const bool is_bold = role == TEXT_TITLE || role == TEXT_HEADING;
    const double points = sizes[role], width = text_width * (is_bold ? 0.87 : 1);
    if (role == TEXT_HEADING) {
        p->place.from_top += 0.4;
        if (make_room(doc, 3)) /* for the start of what it heads */
            return -1;
    }
    while (*(text += strspn(text, " "))) {
        size_t length = bytes_that_fit(text, points, width), end_of_word = length;
        while (end_of_word > 0 && text[end_of_word] && text[end_of_word] != ' ')
            end_of_word--;
        length = end_of_word > 0 ? end_of_word : length;
        if (make_room(doc, line_height(points)))
            return -1;
        put_label(p, text, length, 0, points,
                  is_bold                ? "bold"
                  : role == TEXT_CAPTION ? "grey"
                                         : "plain");
        p->place.from_top += line_height(points);
        text += length;
    }
    p->place.from_top += 0.2;
    return 0;
}

/* Give each column's width at the body's size, and return their sum with the gaps. */
static double measure_columns(const text_table *table, size_t columns, double *widths)
{
    double total = 0;
    for (size_t c = 0; c < columns; c++) {
        widths[c] = 0;
        for (size_t row = 0; row < table->rows; row++)
            widths[c] =
                fmax(widths[c], width_of(table->cells[row * table->columns + c], sizes[TEXT_BODY]));
        total += widths[c] + column_gap;
    }
    return total;
}

/* A table that is too wide is set smaller. */
static int add_table(document *doc, const text_table *table)
{
    pages *p = doc->state;
    const size_t columns = smaller(table->columns, MOST_COLUMNS);
    double widths[MOST_COLUMNS];
    const double scale = fmin(1, text_width / measure_columns(table, columns, widths));
    const double points = scale * sizes[TEXT_BODY];
    if (make_room(doc, (double)smaller(table->rows, 8) * line_height(points)))
        return -1;
    for (size_t row = 0; row < table->rows; row++) {
        if (make_room(doc, line_height(points)))
            return -1;
        double x = 0;
        for (size_t c = 0; c < columns; c++) {
            const char *cell = table->cells[row * table->columns + c];
            const bool right = table->is_numeric[c];
            put_label(p, cell, strlen(cell), x + (right ? scale * widths[c] : 0), points,
                      right ? "right" : "plain");
            x += scale * (widths[c] + column_gap);
        }
        p->place.from_top += line_height(points);
        if (row == 0) {
            p->place.from_top -= line_height(points) / 2 - 0.04;
            put_label(p, "", 0, x - scale * column_gap, points, "rule");
            p->place.from_top += line_height(points) / 2 + 0.04;
        }
    }
    p->place.from_top += 0.3;
    return 0;
}

static int add_figure(document *doc, emd_figure *figure, const char *caption)
{
    pages *p = doc->state;
    emd_figure_style style = {.type = EMD_PDF, .folders = doc->folders};
    figure_size(figure, &style.width, &style.height);
    const double caption_height = ceil(1.1 * width_of(caption, sizes[TEXT_CAPTION]) / text_width) *
                                  line_height(sizes[TEXT_CAPTION]);
    style.height *= fmin(1, 1.1 * text_width / style.width);
    style.height = fmin(style.height, page_height - 2 * margin - caption_height - 0.1);
    style.width = fmin(style.width, text_width);
    if (make_room(doc, style.height + caption_height))
        return -1;
    p->place.from_left = (page_width - style.width) / 2;
    if (figure_write_placed(figure, &style, &p->place, p->script, doc->err))
        return -1;
    p->place.opens_file = p->place.opens_page = false;
    p->place.from_top += style.height;
    return add_text(doc, TEXT_CAPTION, caption);
}

static int end(document *doc)
{
    const pages *p = doc->state;
    picture drawn = {0};
    const int status = close_page(doc) ? -1 : script_draw(p->script, &drawn, doc->err);
    if (status == 0)
        fwrite(drawn.bytes, 1, drawn.length, doc->out);
    free(drawn.bytes);
    return status;
}

static void release(void *state)
{
    pages *p = state;
    if (!p)
        return;
    if (p->script)
        fclose(p->script);
    emd_figure_free(p->text);
    free(p);
}

const document_format pdf_document = {begin, add_text, add_table, add_figure, end, release};
