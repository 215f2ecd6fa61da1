/* Recursive descent over:
 *     formula   = name ("==" | "!=") text | text ("==" | "!=") name
 *               | sum [("<" | ">" | "<=" | ">=" | "==" | "!=") sum]
 *     sum       = product {("+" | "-") product}
 *     product   = signed {("*" | "/") signed}
 *     signed    = ("+" | "-") signed | atom [("^" | "**") signed]
 *     atom      = number | name ["[" name "]"] | word "(" arguments ")" | "(" formula ")"
 *     name      = word | `anything` */
#include "model/parse.h"

#include "core/memory.h"

#include <ctype.h>
#include <emd/number.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 40 };

static const struct {
    const char *name;
    operation op;
} functions[] = {
    {"abs", OP_ABS},           {"sign", OP_SIGN},       {"sqrt", OP_SQRT},    {"exp", OP_EXP},
    {"expm1", OP_EXPM1},       {"log", OP_LOG},         {"ln", OP_LOG},       {"log1p", OP_LOG1P},
    {"log2", OP_LOG2},         {"log10", OP_LOG10},     {"sin", OP_SIN},      {"cos", OP_COS},
    {"tan", OP_TAN},           {"asin", OP_ASIN},       {"acos", OP_ACOS},    {"atan", OP_ATAN},
    {"sinh", OP_SINH},         {"cosh", OP_COSH},       {"tanh", OP_TANH},    {"erf", OP_ERF},
    {"pow", OP_POWER},         {"min", OP_MIN},         {"max", OP_MAX},      {"floor", OP_FLOOR},
    {"logistic", OP_LOGISTIC}, {"normcdf", OP_NORMCDF}, {"lgamma", OP_LGAMMA}};

/* Word processors put the curly ones for the straight. */
static const struct {
    const char *open, *close;
} quotes[] = {{"`", "`"}, {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

typedef struct {
    const char *start, *end; /* of what is between the quotes */
    const char *after;       /* NULL if the quote is never closed */
} quotation;

/* Returns whether a quote opens here. */
static bool find_quotation(const char *at, quotation *found)
{
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (strncmp(at, quotes[i].open, strlen(quotes[i].open)) == 0) {
            found->start = at + strlen(quotes[i].open);
            found->end = strstr(found->start, quotes[i].close);
            found->after = found->end ? found->end + strlen(quotes[i].close) : NULL;
            return true;
        }
    return false;
}

const char *find_unquoted(const char *text, const char *wanted)
{
    while (*text && !strchr(wanted, *text)) {
        quotation quoted;
        text = find_quotation(text, &quoted) && quoted.after ? quoted.after : text + 1;
    }
    return text;
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

size_t parser_fail(parser *p, const char *format, ...)
{
    emd_error *failure = &p->graph->failure;
    if (failure->cause)
        return NODE_ZERO;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    /* Of a file, only the line is shown. */
    const char *at = p->place.at, *start = p->place.text, *end = at + strlen(at);
    if (p->place.first_line) {
        p->failed_line = p->place.first_line;
        for (const char *c = start; c < at; c++)
            if (*c == '\n') {
                p->failed_line++;
                start = c + 1;
            }
        end = at + strcspn(at, "\n");
        if (end > at && end[-1] == ';')
            end--;
    }
    size_t position = 1;
    for (const char *c = start; c < at; c++)
        position += !continues_character(*c);
    const char *from = at - smaller((size_t)(at - start), SHOWN_BYTES);
    const char *to = at + smaller((size_t)(end - at), SHOWN_BYTES);
    while (from < at && continues_character(*from))
        from++;
    while (to > at && continues_character(*to))
        to--;
    emd_error_set(failure, EMD_BAD_ARGUMENT, "character %zu: %s: %s%.*s<HERE>%.*s%s", position,
                  cause, from > start ? "..." : "", (int)(at - from), from, (int)(to - at), at,
                  to < end ? "..." : "");
    for (char *c = failure->message; (c = strpbrk(c, "\r\n"));)
        *c = ' ';
    return NODE_ZERO;
}

static const char *skip_blanks(parser *p)
{
    p->place.at += strspn(p->place.at, " \t\r\n");
    return p->place.at;
}

bool parser_accept(parser *p, const char *token)
{
    if (strncmp(skip_blanks(p), token, strlen(token)) != 0 || p->graph->failure.cause)
        return false;
    p->place.at += strlen(token);
    return true;
}

static void expect(parser *p, const char *token)
{
    if (!parser_accept(p, token))
        parser_fail(p, "expected an operator or \"%s\"", token);
}

/* Letters beyond ASCII count, but not the signs that word processors put for * and -. */
static bool is_letter(const char *c)
{
    static const char *const signs[] = {"\u00a0", "\u00b2", "\u00b3", "\u00b7",
                                        "\u00d7", "\u00f7", "\u2013", "\u2212"};
    for (size_t i = 0; *c & 0x80 && i < COUNT_OF(signs); i++)
        if (strncmp(c, signs[i], strlen(signs[i])) == 0)
            return false;
    return ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z') || *c == '_' || *c & 0x80;
}

static const char *end_of_word(const char *at)
{
    if (!is_letter(at))
        return at;
    while (is_letter(at) || isdigit((unsigned char)*at) || *at == '.')
        at++;
    return at;
}

/* Pass the quotation that comes next, and return what it holds for free(); or NULL. */
static char *take_quotation(parser *p)
{
    quotation quoted;
    if (!find_quotation(skip_blanks(p), &quoted))
        return NULL;
    if (!quoted.after) {
        parser_fail(p, "this quote is never closed");
        return NULL;
    }
    p->place.at = quoted.after;
    return copy_text(quoted.start, (size_t)(quoted.end - quoted.start), &p->graph->failure);
}

static bool is_at_text(parser *p)
{
    quotation quoted;
    return *skip_blanks(p) != '`' && find_quotation(p->place.at, &quoted);
}

/* The same for a name. */
static char *take_name(parser *p)
{
    const char *start = skip_blanks(p);
    if (*start == '`')
        return take_quotation(p);
    p->place.at = end_of_word(start);
    if (p->place.at == start)
        return NULL;
    return copy_text(start, (size_t)(p->place.at - start), &p->graph->failure);
}

bool parse_reference(parser *p, reference *used)
{
    *used = (reference){.quoted = *skip_blanks(p) == '`'};
    used->name = take_name(p);
    if (used->name && parser_accept(p, "[")) {
        used->index = take_name(p);
        if (!used->index)
            parser_fail(p, "expected the name of a column");
        else if (!parser_accept(p, "]"))
            parser_fail(p, "expected \"]\"");
    }
    return used->name != NULL;
}

void reference_free(reference *used)
{
    free(used->name);
    free(used->index);
    free(used->text);
}

static void parse_arguments(parser *p, size_t count, size_t *arguments)
{
    for (size_t i = 0; i < count; i++) {
        arguments[i] = parse_formula(p);
        expect(p, i + 1 < count ? "," : ")");
    }
}

static bool is_word(const char *start, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(word, start, length) == 0;
}

static size_t parse_call(parser *p, const char *name, size_t length)
{
    size_t arguments[3];
    if (is_word(name, length, "if")) {
        parse_arguments(p, 3, arguments);
        return graph_choice(p->graph, arguments[0], arguments[1], arguments[2]);
    }
    if (is_word(name, length, "mod")) {
        parse_arguments(p, 2, arguments);
        return graph_modulo(p->graph, arguments[0], arguments[1]);
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (!is_word(name, length, functions[i].name))
            continue;
        const operation op = functions[i].op;
        parse_arguments(p, op >= OP_NEGATE ? 1 : 2, arguments);
        return op >= OP_NEGATE ? graph_unary(p->graph, op, arguments[0])
                               : graph_binary(p->graph, op, arguments[0], arguments[1]);
    }
    p->place.at = name;
    return parser_fail(p, "no function is named \"%.*s\"", (int)smaller(length, SHOWN_BYTES), name);
}

static size_t parse_number(parser *p)
{
    double number;
    const char *end = emd_number_scan(p->place.at, &number);
    if (!end || !isfinite(number))
        return parser_fail(p, "expected a finite number");
    p->place.at = end;
    return graph_number(p->graph, number);
}

static size_t refuse_text(parser *p)
{
    return parser_fail(p, "a text can only be compared with a column, as in (COLUMN == \"TEXT\")");
}

static size_t parse_atom(parser *p)
{
    if (parser_accept(p, "(")) {
        const size_t inner = parse_formula(p);
        expect(p, ")");
        return inner;
    }
    const char *start = p->place.at, *end = end_of_word(start);
    if (isdigit((unsigned char)*start) || *start == '.')
        return parse_number(p);
    if (is_at_text(p))
        return refuse_text(p);
    p->place.at = end;
    if (end > start && parser_accept(p, "("))
        return parse_call(p, start, (size_t)(end - start));
    p->place.at = start;
    reference used;
    size_t result = NODE_ZERO;
    if (!parse_reference(p, &used))
        parser_fail(p, "expected a number, a name or \"(\"");
    else if (!p->graph->failure.cause)
        result = p->resolve(p, &used);
    reference_free(&used);
    return result;
}

/* Every kind of nesting passes through here. */
static size_t parse_signed(parser *p)
{
    if (p->depth > EMD_MAX_FORMULA_DEPTH)
        return parser_fail(p, "the limit is %d levels of nesting", EMD_MAX_FORMULA_DEPTH);
    p->depth++;
    size_t result;
    if (parser_accept(p, "-")) {
        result = graph_unary(p->graph, OP_NEGATE, parse_signed(p));
    } else if (parser_accept(p, "+")) {
        result = parse_signed(p);
    } else {
        result = parse_atom(p);
        if (parser_accept(p, "^") || parser_accept(p, "**"))
            result = graph_binary(p->graph, OP_POWER, result, parse_signed(p));
    }
    p->depth--;
    return result;
}

static size_t parse_product(parser *p)
{
    size_t result = parse_signed(p);
    for (bool multiply; (multiply = parser_accept(p, "*")) || parser_accept(p, "/");)
        result =
            graph_product(p->graph, multiply ? OP_MULTIPLY : OP_DIVIDE, result, parse_signed(p));
    return result;
}

static size_t parse_sum(parser *p)
{
    size_t result = parse_product(p);
    for (bool add; (add = parser_accept(p, "+")) || parser_accept(p, "-");)
        result = graph_binary(p->graph, add ? OP_ADD : OP_SUBTRACT, result, parse_product(p));
    return result;
}

static size_t negation(parser *p, size_t test)
{
    return graph_binary(p->graph, OP_SUBTRACT, NODE_ONE, test);
}

/* Read a comparison of a column with a text, or return false and stay in place. */
static bool parse_text_test(parser *p, size_t *result)
{
    const char *start = p->place.at;
    reference used = {0};
    if (is_at_text(p))
        used.text = take_quotation(p);
    else
        used.name = take_name(p);
    const bool equal = parser_accept(p, "==");
    if (equal || parser_accept(p, "!=")) {
        if (used.text && !is_at_text(p))
            used.name = take_name(p);
        else if (used.name && is_at_text(p))
            used.text = take_quotation(p);
    }
    const bool is_test = used.name && used.text;
    if (is_test) {
        const size_t matches = p->resolve(p, &used);
        *result = equal ? matches : negation(p, matches);
    } else {
        p->place.at = start;
    }
    reference_free(&used);
    return is_test;
}

size_t parse_formula(parser *p)
{
    graph *g = p->graph;
    size_t a;
    if (parse_text_test(p, &a))
        return a;
    a = parse_sum(p);
    if (parser_accept(p, "=="))
        return graph_binary(g, OP_EQUAL, a, parse_sum(p));
    if (parser_accept(p, "!="))
        return negation(p, graph_binary(g, OP_EQUAL, a, parse_sum(p)));
    if (parser_accept(p, "<="))
        return negation(p, graph_binary(g, OP_LESS, parse_sum(p), a));
    if (parser_accept(p, ">="))
        return negation(p, graph_binary(g, OP_LESS, a, parse_sum(p)));
    if (parser_accept(p, "<"))
        return graph_binary(g, OP_LESS, a, parse_sum(p));
    if (parser_accept(p, ">"))
        return graph_binary(g, OP_LESS, parse_sum(p), a);
    return a;
}

void parse_end(parser *p)
{
    const char next = *skip_blanks(p);
    if (next && next != ';')
        parser_fail(p, next == ')' ? "this \")\" closes nothing" : "expected an operator");
}
