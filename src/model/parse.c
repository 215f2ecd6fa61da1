/* Recursive descent over:
 *     comparison = sum [("<" | ">" | "<=" | ">=") sum]
 *     sum        = product {("+" | "-") product}
 *     product    = signed {("*" | "/") signed}
 *     signed     = ("+" | "-") signed | atom [("^" | "**") signed]
 *     atom       = number | name | `name` | name "(" arguments ")" | "(" comparison ")" */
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
} functions[] = {{"abs", OP_ABS},     {"sign", OP_SIGN},   {"sqrt", OP_SQRT}, {"exp", OP_EXP},
                 {"expm1", OP_EXPM1}, {"log", OP_LOG},     {"ln", OP_LOG},    {"log1p", OP_LOG1P},
                 {"log2", OP_LOG2},   {"log10", OP_LOG10}, {"sin", OP_SIN},   {"cos", OP_COS},
                 {"tan", OP_TAN},     {"asin", OP_ASIN},   {"acos", OP_ACOS}, {"atan", OP_ATAN},
                 {"sinh", OP_SINH},   {"cosh", OP_COSH},   {"tanh", OP_TANH}, {"erf", OP_ERF},
                 {"pow", OP_POWER},   {"min", OP_MIN},     {"max", OP_MAX}};

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

size_t parser_fail(parser *p, const char *format, ...)
{
    emd_error *failure = &p->graph->failure;
    if (failure->cause)
        return NODE_ZERO;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    size_t position = 1;
    for (const char *c = p->text; c < p->at; c++)
        position += !continues_character(*c);
    const char *from = p->at - smaller((size_t)(p->at - p->text), SHOWN_BYTES);
    const char *to = p->at + strnlen(p->at, SHOWN_BYTES);
    while (from < p->at && continues_character(*from))
        from++;
    while (to > p->at && continues_character(*to))
        to--;
    emd_error_set(failure, EMD_BAD_ARGUMENT, "character %zu: %s: %s%.*s<HERE>%.*s%s", position,
                  cause, from > p->text ? "..." : "", (int)(p->at - from), from, (int)(to - p->at),
                  p->at, *to ? "..." : "");
    return NODE_ZERO;
}

bool parser_accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t\r\n");
    if (p->graph->failure.cause || strncmp(p->at, token, strlen(token)) != 0)
        return false;
    p->at += strlen(token);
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

static size_t parse_comparison(parser *p);

static size_t parse_call(parser *p, const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strlen(functions[i].name) != length || strncmp(functions[i].name, name, length) != 0)
            continue;
        const operation op = functions[i].op;
        const size_t a = parse_comparison(p);
        if (op >= OP_NEGATE) {
            expect(p, ")");
            return graph_unary(p->graph, op, a);
        }
        expect(p, ",");
        const size_t b = parse_comparison(p);
        expect(p, ")");
        return graph_binary(p->graph, op, a, b);
    }
    p->at = name;
    return parser_fail(p, "no function is named \"%.*s\"", (int)smaller(length, SHOWN_BYTES), name);
}

static size_t resolve_name(parser *p, const char *start, size_t length, bool quoted)
{
    char *name = copy_text(start, length, &p->graph->failure);
    const size_t result = name ? p->resolve(p, name, quoted) : NODE_ZERO;
    free(name);
    return result;
}

static size_t parse_number(parser *p)
{
    double number;
    const char *end = emd_number_scan(p->at, &number);
    if (!end || !isfinite(number))
        return parser_fail(p, "expected a finite number");
    p->at = end;
    return graph_number(p->graph, number);
}

static size_t parse_atom(parser *p)
{
    if (parser_accept(p, "(")) {
        const size_t inner = parse_comparison(p);
        expect(p, ")");
        return inner;
    }
    const char *start = p->at;
    if (isdigit((unsigned char)*start) || *start == '.')
        return parse_number(p);
    if (*start == '`') {
        const char *end = strchr(start + 1, '`');
        if (!end)
            return parser_fail(p, "this ` is never closed");
        p->at = end + 1;
        return resolve_name(p, start + 1, (size_t)(end - start - 1), true);
    }
    if (!is_letter(start))
        return parser_fail(p, "expected a number, a name or \"(\"");
    while (is_letter(p->at) || isdigit((unsigned char)*p->at) || *p->at == '.')
        p->at++;
    const size_t length = (size_t)(p->at - start);
    return parser_accept(p, "(") ? parse_call(p, start, length)
                                 : resolve_name(p, start, length, false);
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

static size_t parse_comparison(parser *p)
{
    const size_t a = parse_sum(p);
    const bool less = parser_accept(p, "<");
    if (!less && !parser_accept(p, ">"))
        return a;
    const bool or_equal = *p->at == '=';
    p->at += or_equal;
    const size_t b = parse_sum(p);
    const size_t strict = less != or_equal ? graph_binary(p->graph, OP_LESS, a, b)
                                           : graph_binary(p->graph, OP_LESS, b, a);
    return or_equal ? graph_binary(p->graph, OP_SUBTRACT, NODE_ONE, strict) : strict;
}

size_t parse_formula(parser *p)
{
    const size_t root = parse_comparison(p);
    if (*p->at && *p->at != ';')
        parser_fail(p, *p->at == ')' ? "this \")\" closes nothing" : "expected an operator");
    return root;
}
