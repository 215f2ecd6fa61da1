#include "table/field.h"

#include "core/memory.h"
#include "table/decimal.h"

#include <ctype.h>
#include <strings.h>

/* A quote with no partner this near is an ordinary character. */
enum { LONGEST_QUOTE = 1 << 16 };

/* Longer text that starts with a number is a note. */
enum { LONGEST_AMOUNT = 40 };

static bool is_blank(char c, char separator)
{
    return c == ' ' || c == '\r' || (c == '\t' && separator != '\t');
}

static bool is_separator(char c, char separator)
{
    if (separator == 0)
        return c == '\t' || c == ',' || c == ';' || c == ' ';
    return c == separator || (separator == ' ' && c == '\t');
}

static const char *skip_blanks(const char *p, char separator)
{
    while (is_blank(*p, separator))
        p++;
    return p;
}

/* #N/A, #DIV/0!, #NAME? and their translations, or the #### of a narrow column. */
static bool is_spreadsheet_error(const char *p)
{
    if (*p != '#')
        return false;
    if (strncmp(p, "###", 3) == 0)
        return is_separator(p[strspn(p, "#")], 0) && p[strspn(p, "#")] != ' ';
    const char *end = p + 1;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0' || *end & 0x80)
        end++;
    const bool known = strncmp(p, "#N/", 3) == 0 || strncmp(p, "#NV", 3) == 0;
    const bool marked = end > p + 2 && (*end == '!' || *end == '?');
    end += marked;
    return (known || marked) && (is_separator(*end, 0) || *end == '\r' || *end == '\n');
}

line_class line_classify(const char **p)
{
    if (strncmp(*p, BYTE_ORDER_MARK, 3) == 0)
        *p += 3;
    const char *first = *p + strspn(*p, " ");
    if (*first == '#' && !is_spreadsheet_error(first)) {
        *p = first;
        return LINE_COMMENT;
    }
    return first[strspn(first, " \t,;\r\x1a")] == '\n' ? LINE_BLANK : LINE_ROW;
}

static bool ends_field(const char *p, char separator)
{
    const char *next = skip_blanks(p, separator);
    return *next == '\n' || *next == 0 || is_separator(*p, separator) ||
           is_separator(*next, separator);
}

/* The quote that closes the field opened at p, or NULL, or the window's terminating zero.
 * CSV doubles a quote within a field; R's write.table puts a backslash before it. Quotes that
 * stand alone in their cells, on different lines, are ditto marks. */
static const char *closing_quote(const char *p, char separator)
{
    const char *open = p, *limit = p + LONGEST_QUOTE;
    for (p++; p < limit; p++) {
        if (*p == 0 || (*p == '"' && p[1] == 0))
            return p + (*p != 0);
        if (*p != '"')
            continue;
        const bool closes = ends_field(p + 1, separator);
        if (p[-1] == '\\' && (separator == ' ' || (!closes && p[1] != '"')))
            continue;
        if ((p[-1] == '\n' || is_separator(p[-1], separator)) && ends_field(open + 1, separator) &&
            memchr(open, '\n', (size_t)(p - open)))
            return NULL;
        if (p[1] != '"')
            return closes ? p : NULL;
        p++;
    }
    return NULL;
}

static bool opens_field(const char *line, const char *quote, char separator)
{
    while (quote > line && !is_separator(quote[-1], separator) && is_blank(quote[-1], separator))
        quote--;
    return quote == line || is_separator(quote[-1], separator);
}

const char *line_end(const char *p, char separator, bool at_end)
{
    const char *line = p;
    const bool is_row = line_classify(&line) == LINE_ROW;
    for (p = line; *(p += strcspn(p, is_row ? "\"\n" : "\n")) == '"'; p++) {
        const char *close = opens_field(line, p, separator) ? closing_quote(p, separator) : NULL;
        if (close && *close)
            p = close;
        else if (close && !at_end)
            return NULL;
    }
    return *p ? p : NULL;
}

const char *field_scan(const char *p, char separator, field *f, bool *last)
{
    p = skip_blanks(p, separator);
    const char *close = *p == '"' ? closing_quote(p, separator) : NULL;
    if (close && *close) {
        *f = (field){p + 1, (size_t)(close - p - 1), true};
        p = close + 1;
    } else {
        *f = (field){.text = p};
        p += strcspn(p, (const char[]){'\n', separator, separator == ' ' ? '\t' : 0, 0});
        f->length = (size_t)(p - f->text);
        while (f->length > 0 && is_blank(f->text[f->length - 1], separator))
            f->length--;
    }
    p = skip_blanks(p, separator);
    *last = *p == '\n';
    return p + (!*last && separator != ' ');
}

size_t field_unquote(const field *f, char *text)
{
    size_t length = 0;
    for (const char *p = f->text, *end = p + f->length; p < end; p++) {
        if (f->quoted && end - p > 1 && p[1] == '"' &&
            (*p == '"' || (*p == '\\' && (end - p == 2 || p[2] != '"'))))
            p++;
        text[length++] = *p;
    }
    text[length] = 0;
    return length;
}

bool field_is(const field *f, const char *word)
{
    return f->length == strlen(word) && strncasecmp(f->text, word, f->length) == 0;
}

bool field_is_unnamed(const field *f)
{
    return f->length == 0 || strncmp(f->text, "Unnamed: ", 9) == 0;
}

static cell_class word_value(const field *f, double *x)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"true", 1},         {"false", 0},
                 {"inf", INFINITY},   {"+inf", INFINITY},
                 {"-inf", -INFINITY}, {"infinity", INFINITY},
                 {"", NAN},           {"-infinity", -INFINITY},
                 {"na", NAN},         {"n/a", NAN},
                 {"<na>", NAN},       {"nan", NAN},
                 {"-nan", NAN},       {"null", NAN},
                 {"none", NAN},       {"missing", NAN},
                 {"-", NAN},          {"?", NAN}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (field_is(f, words[i].word)) {
            *x = words[i].value;
            return isnan(*x) ? CELL_MISSING : CELL_NUMBER;
        }
    *x = NAN;
    return is_spreadsheet_error(f->text) ? CELL_MISSING : CELL_TEXT;
}

bool label_is_missing(const char *text, size_t length)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && memcmp(words[i], text, length) == 0)
            return true;
    return false;
}

cell_class field_value(const field *f, double *x, char *mark)
{
    field bare = *f;
    for (; bare.length > 0 && *bare.text == ' '; bare.length--)
        bare.text++;
    while (bare.length > 0 && bare.text[bare.length - 1] == ' ')
        bare.length--;
    /* Typesetting's minus sign, U+2212. */
    const bool minus = bare.length > 3 && strncmp(bare.text, "\xe2\x88\x92", 3) == 0;
    const char *start = bare.text + (minus && is_digit(bare.text[3]) ? 3 : 0);
    const char other_mark = memchr(bare.text, ',', bare.length) ? ',' : '.';
    if (decimal_scan(start, other_mark, x, mark) == bare.text + bare.length) {
        *x = minus ? -*x : *x;
        return CELL_NUMBER;
    }
    *mark = 0;
    return word_value(&bare, x);
}

size_t count_fields(const char *line, char separator)
{
    size_t count = 0;
    field f;
    for (bool last = false; !last; count++)
        line = field_scan(line, separator, &f, &last);
    return count;
}

bool cursor_step(cursor *c)
{
    if (c->last)
        return false;
    c->p = field_scan(c->p, c->separator, &c->f, &c->last);
    c->holds = field_value(&c->f, &c->x, &c->mark);
    c->index++;
    return true;
}

bool field_is_amount(const field *f)
{
    char text[LONGEST_AMOUNT + 1] = "";
    memcpy(text, f->text, smaller(f->length, LONGEST_AMOUNT));
    const char *number = strpbrk(text, "0123456789");
    if (!number || f->length > LONGEST_AMOUNT)
        return false;
    const char *bracket = text + strcspn(text, "( "),
               *rest = number + strspn(number, "0123456789.,");
    if (*text == '[' || (*bracket == '(' && strchr("0123456789+-.[", bracket[1])))
        return strchr(text, *text == '[' ? ']' : ')');
    const char *mark = number + strspn(number, "0123456789"),
               *dot = strchr(mark + (*mark != 0), '.');
    if (*mark == '.' && dot && dot < rest && dot != mark + 4)
        return false; /* 1.2.2026 */
    const bool is_fraction = mark + 1 < rest;
    if (isalpha((unsigned char)*text))
        return !*rest && (number[-1] == '$' || (is_fraction && strchr(text, ' ')));
    rest += strspn(rest, "0123456789.,' ");
    /* Further digits make it a date or a time, unless they are an error bar or more thousands. */
    return is_fraction || !strpbrk(rest, "0123456789") || strchr("(+\xc2\xe2", *rest);
}

bool field_may_be_grouped(const field *f)
{
    if (f->length < 5 || is_digit(f->text[f->length - 4]))
        return false;
    const char *digits = f->text + strspn(f->text, " +-");
    const size_t count = strspn(digits, "0123456789");
    return count >= 1 && count <= 3 && *digits != '0' &&
           digits + count + 4 == f->text + f->length &&
           strspn(digits + count + 1, "0123456789") == 3;
}
