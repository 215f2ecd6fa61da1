/* Writing a figure as a gnuplot script. */
#include <emd/figure.h>

#include "core/memory.h"
#include "plot/script.h"
#include "table/writing.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const emd_figure_type_names[] = {"terminal", "pdf", "svg", "png", NULL};

enum { LONGEST_TEXT = 400, MOST_WAITING = 128 };
enum { SETTINGS, VARIABLES, KEYS, SETS, DATA, PARTS };

/* Text that grows. Once it has failed to, it stays as it is. */
typedef struct {
    char *text;
    size_t length, capacity;
    bool failed;
} script_part;

struct emd_figure {
    const char *script;
    double width, height;
    script_part parts[PARTS];
    size_t keys, sets;
    bool set_is_empty, set_has_points;
    size_t waiting; /* numbers of DATA, which are quicker to write together */
    double values[MOST_WAITING];
    char endings[MOST_WAITING];
};

static void add_bytes(script_part *out, const char *bytes, size_t count)
{
    emd_error err;
    out->failed = out->failed || reserve(&out->text, &out->capacity, out->length + count, 1, &err);
    if (out->failed)
        return;
    memcpy(out->text + out->length, bytes, count);
    out->length += count;
}

/* For short texts of our own. */
EMD_PRINTF(2, 3) static void add(script_part *out, const char *format, ...)
{
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_bytes(out, text, strlen(text));
}

emd_figure *emd_figure_new(emd_error *err)
{
    return allocate(1, sizeof(emd_figure), err);
}

void emd_figure_free(emd_figure *figure)
{
    for (size_t i = 0; figure && i < PARTS; i++)
        free(figure->parts[i].text);
    free(figure);
}

void emd_figure_use(emd_figure *figure, const char *script, double width, double height)
{
    figure->script = script;
    figure->width = width;
    figure->height = height;
}

int emd_figure_use_grid(emd_figure *figure, const char *script, size_t panels, size_t columns,
                        double width, double height, emd_error *err)
{
    if (panels > EMD_MAX_FIGURE_PANELS)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%zu panels are more than the limit of %d for one figure", panels,
                        EMD_MAX_FIGURE_PANELS);
    if (columns == 0)
        columns = panels <= 3 ? larger(panels, 1) : (size_t)ceil(sqrt((double)panels));
    const size_t rows = (panels + columns - 1) / columns;
    emd_figure_number(figure, "panels", 0, (double)panels);
    emd_figure_number(figure, "columns", 0, (double)columns);
    emd_figure_number(figure, "rows", 0, (double)rows);
    emd_figure_use(figure, script, fmax(1.5 + (double)columns * width, 9),
                   1.5 + (double)rows * height);
    return 0;
}

/* The length of the UTF-8 character at p, or 0 if it is invalid or XML would refuse it. */
static size_t character_length(const unsigned char *p)
{
    static const unsigned least[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    const size_t length = *p < 0x7f   ? 1
                          : *p < 0xc0 ? 0
                          : *p < 0xe0 ? 2
                          : *p < 0xf0 ? 3
                          : *p < 0xf8 ? 4
                                      : 0;
    unsigned code = length == 1 ? *p : *p & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((p[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (p[i] & 0x3f);
    }
    const bool reserved =
        (code >= 0xd800 && code < 0xe000) || (code | 1) == 0xffff || code > 0x10ffff;
    return code < least[length] || reserved ? 0 : length;
}

/* Within double quotes gnuplot would run backquotes, so all but plain characters are written in
 * octal. So is a digit after such an escape, which gnuplot would take as part of it. */
static void write_string(script_part *out, const char *text)
{
    const unsigned char *p = (const unsigned char *)text;
    bool escaped = false;
    add(out, "\"");
    for (size_t written = 0; *p && written < LONGEST_TEXT; written++) {
        const size_t length = character_length(p);
        const bool letter = (*p | ' ') >= 'a' && (*p | ' ') <= 'z', digit = *p >= '0' && *p <= '9';
        escaped = length > 0 && !letter && !strchr(" .,:=()/+-", *p) && (!digit || escaped);
        for (size_t i = 0; escaped && i < length; i++)
            add(out, "\\%03o", p[i]);
        if (!escaped)
            add(out, "%c", length ? *p : '?');
        p += larger(length, 1);
    }
    add(out, "\"");
}

/* gnuplot has no infinity, and reads a long run of digits as an integer that may overflow. */
static void write_numbers(script_part *out, size_t count, double *values, const char *endings)
{
    numeral numerals[MOST_WAITING];
    char text[MOST_WAITING * (LONGEST_NUMBER + 1)], *end = text;
    for (size_t i = 0; i < count; i++)
        values[i] = isinf(values[i]) ? NAN : values[i];
    format_numbers(count, values, numerals);
    for (size_t i = 0; i < count; i++) {
        char *start = end;
        memcpy(start, numerals[i].text, numerals[i].length);
        end += numerals[i].length;
        *end = 0;
        if (fabs(values[i]) > INT_MAX && !strpbrk(start, ".e"))
            end = stpcpy(end, ".0");
        *end++ = endings[i];
    }
    add_bytes(out, text, (size_t)(end - text));
}

static void write_waiting(emd_figure *figure)
{
    write_numbers(&figure->parts[DATA], figure->waiting, figure->values, figure->endings);
    figure->waiting = 0;
}

static script_part *begin_assignment(script_part *out, const char *name, size_t index)
{
    add(out, index ? "%s[%zu] = " : "%s = ", name, index);
    return out;
}

static void assign_number(script_part *out, const char *name, size_t index, double x)
{
    write_numbers(begin_assignment(out, name, index), 1, &x, "\n");
}

static void assign_text(script_part *out, const char *name, size_t index, const char *text)
{
    write_string(begin_assignment(out, name, index), text);
    add(out, "\n");
}

static void declare_arrays(script_part *out, size_t count, const char *names)
{
    while (*(names += strspn(names, " "))) {
        const int length = (int)strcspn(names, " ");
        add(out, "array %.*s[%zu]\n", length, names, larger(count, 1));
        names += length;
    }
}

void emd_figure_arrays(emd_figure *figure, size_t count, const char *names)
{
    declare_arrays(&figure->parts[VARIABLES], count, names);
}

void emd_figure_number(emd_figure *figure, const char *name, size_t index, double x)
{
    assign_number(&figure->parts[VARIABLES], name, index, x);
}

void emd_figure_text(emd_figure *figure, const char *name, size_t index, const char *text)
{
    assign_text(&figure->parts[VARIABLES], name, index, text);
}

/* gnuplot does not count a set that has no rows. */
static void end_set(emd_figure *figure)
{
    if (figure->set_is_empty)
        EMD_FIGURE_ROW(figure, NAN, NAN, NAN, NAN, NAN, NAN);
    write_waiting(figure);
    if (figure->sets)
        assign_number(&figure->parts[SETS], "has_points", figure->sets, figure->set_has_points);
}

void emd_figure_set(emd_figure *figure, const char *description)
{
    end_set(figure);
    add(&figure->parts[DATA], "%s# [%zu] %s\n", figure->sets ? "\n\n" : "", figure->sets,
        description);
    figure->sets++;
    figure->set_is_empty = true;
    figure->set_has_points = false;
}

void emd_figure_row(emd_figure *figure, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) {
        figure->values[figure->waiting] = values[i];
        figure->endings[figure->waiting] = i + 1 < count ? ' ' : '\n';
        if (++figure->waiting == MOST_WAITING)
            write_waiting(figure);
    }
    if (count == 0 && !figure->set_is_empty) {
        write_waiting(figure);
        add(&figure->parts[DATA], "\n");
    }
    figure->set_is_empty &= count == 0;
    figure->set_has_points |= count > 1 && isfinite(values[0]) && isfinite(values[1]);
}

void emd_figure_key(emd_figure *figure, const char *text, emd_key_style style, const char *colour,
                    ...)
{
    static const char *const styles[] = {"line", "dashed", "band", "point"};
    char expression[64];
    va_list arguments;
    va_start(arguments, colour);
    vsnprintf(expression, sizeof expression, colour, arguments);
    va_end(arguments);
    script_part *out = &figure->parts[KEYS];
    figure->keys++;
    assign_text(out, "key_text", figure->keys, text);
    assign_text(out, "key_style", figure->keys, styles[style]);
    assign_text(out, "key_colour", figure->keys, expression);
}

const char *emd_figure_fraction(double x, char *text)
{
    int exponent;
    const bool is_halving = frexp(x, &exponent) == 0.5 && x < 1 && x > 1e-5;
    snprintf(text, EMD_FRACTION_SIZE, is_halving ? "1/%g" : "%g", is_halving ? 1 / x : x);
    return text;
}

static int copy_script(const char *const *folders, const char *name, FILE *out, emd_error *err)
{
    char path[PATH_MAX] = "", buffer[4096];
    FILE *in = NULL;
    errno = ENOENT;
    for (; !in && errno == ENOENT && *folders; folders++) {
        snprintf(path, sizeof path, "%s/%s.gp", *folders, name);
        in = fopen(path, "re");
    }
    if (!in)
        return EMD_FAIL_ERRNO(err, path);
    fputc('\n', out);
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, in)) > 0;)
        fwrite(buffer, 1, count, out);
    const int status = ferror(in) ? EMD_FAIL_ERRNO(err, path) : 0;
    fclose(in);
    return status;
}

static void write_settings(script_part *out, const emd_figure *figure,
                           const emd_figure_style *style, const placement *place)
{
    add(out,
        "# Draws on standard output. For a file: gnuplot -e 'type = \"pdf\"' SCRIPT > figure.pdf\n"
        "set encoding utf8\n"
        "if (!exists(\"type\")) { type = \"%s\" }\n",
        emd_figure_type_names[style->type]);
    assign_number(out, "width", 0, style->width > 0 ? style->width : figure->width);
    assign_number(out, "height", 0, style->height > 0 ? style->height : figure->height);
    if (place) {
        add(out, "reset\nopens_file = %d; opens_page = %d; closes_page = %d\n", place->opens_file,
            place->opens_page, place->closes_page);
        assign_number(out, "page_width", 0, place->page_width);
        assign_number(out, "page_height", 0, place->page_height);
        assign_number(out, "from_left", 0, place->from_left);
        assign_number(out, "from_top", 0, place->from_top);
    }
    assign_number(out, "terminal_columns", 0, (double)style->terminal_columns);
    assign_number(out, "terminal_colours", 0, style->terminal_colours);
    assign_text(out, "heading", 0, style->title ? style->title : "");
    assign_number(out, "keys", 0, (double)figure->keys);
    declare_arrays(out, figure->keys, "key_text key_style key_colour");
    declare_arrays(out, figure->sets, "has_points");
}

void figure_size(const emd_figure *figure, double *width, double *height)
{
    *width = figure->width;
    *height = figure->height;
}

int figure_write_placed(emd_figure *figure, const emd_figure_style *style, const placement *place,
                        FILE *out, emd_error *err)
{
    end_set(figure);
    figure->parts[SETTINGS].length = 0;
    write_settings(&figure->parts[SETTINGS], figure, style, place);
    for (size_t i = 0; i < PARTS; i++)
        if (figure->parts[i].failed)
            return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory while making the figure");
    for (size_t i = 0; i < PARTS; i++) {
        if (i == DATA)
            fputs("\n$data << END\n", out);
        if (figure->parts[i].length > 0)
            fwrite(figure->parts[i].text, 1, figure->parts[i].length, out);
    }
    fputs("END\n", out);
    if (copy_script(style->folders, "style", out, err))
        return -1;
    return copy_script(style->folders, figure->script, out, err);
}

int emd_figure_write_script(emd_figure *figure, const emd_figure_style *style, FILE *out,
                            emd_error *err)
{
    return figure_write_placed(figure, style, NULL, out, err);
}
