/* The syntax of formulas. What names mean is left to the caller. */
#ifndef MODEL_PARSE_H
#define MODEL_PARSE_H

#include "model/graph.h"

/* A name as a formula uses it: NAME, NAME[INDEX] or NAME == "TEXT". */
typedef struct {
    char *name, *index, *text; /* the last two may be NULL */
    bool quoted;               /* the name is between backquotes */
} reference;

/* A place in a model's text. */
typedef struct {
    const char *text, *at;
    size_t first_line; /* where the text starts in its file; 0 if it is from none */
} place;

typedef struct parser parser;

/* Give the node for a reference, which the parser has just passed, or call parser_fail(). */
typedef size_t name_resolver(parser *p, const reference *used);

struct parser {
    graph *graph; /* also keeps the first error */
    place place;
    name_resolver *resolve;
    void *context;
    size_t depth;
    size_t failed_line; /* in the file, or 0 */
};

/* Read a formula and return its node. The parser stops at the first thing that cannot belong. */
size_t parse_formula(parser *p);

/* Fail unless a semicolon or the end of the text comes next. */
void parse_end(parser *p);

/* Read NAME or NAME[INDEX], for reference_free(). Returns false if no name comes next. */
bool parse_reference(parser *p, reference *used);
void reference_free(reference *used);

/* Record an error, with the text around the parser's place and a mark there. Returns NODE_ZERO. */
size_t parser_fail(parser *p, const char *format, ...) EMD_PRINTF(2, 3);

/* Skip blanks, and then `token` if it comes next. */
bool parser_accept(parser *p, const char *token);

/* The first of the characters in `wanted` that is outside quotes, or else the end of the text. */
const char *find_unquoted(const char *text, const char *wanted);

#endif
