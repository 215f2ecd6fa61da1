/* The syntax of formulas. What names mean is left to the caller. */
#ifndef MODEL_PARSE_H
#define MODEL_PARSE_H

#include "model/graph.h"

typedef struct parser parser;

/* Give the node for a name, which the parser has just passed, or call parser_fail(). */
typedef size_t name_resolver(parser *p, const char *name, bool quoted);

struct parser {
    graph *graph; /* also keeps the first error */
    const char *text, *at;
    name_resolver *resolve;
    void *context;
    size_t depth;
};

/* Read a formula from p->at up to the end of the text or a semicolon, and return its node. */
size_t parse_formula(parser *p);

/* Record an error, with the text around p->at and a mark there. Returns NODE_ZERO. */
size_t parser_fail(parser *p, const char *format, ...) EMD_PRINTF(2, 3);

/* Skip blanks, and then `token` if it comes next. */
bool parser_accept(parser *p, const char *token);

#endif
