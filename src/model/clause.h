/* The clauses that follow a model's formula, found before any formula is read, so that their order
 * does not matter. */
#ifndef MODEL_CLAUSE_H
#define MODEL_CLAUSE_H

#include "model/parse.h"

typedef enum {
    CLAUSE_LOSS,
    CLAUSE_SCALE,
    CLAUSE_DF,
    CLAUSE_TRIALS,
    CLAUSE_HELPER,
    CLAUSE_RATE, /* dNAME/dTIME = BODY */
    CLAUSE_START /* NAME(MOMENT) = BODY */
} clause_kind;

/* NAME = BODY or NAME[INDEX] = BODY. */
typedef struct {
    clause_kind kind;
    reference left;
    place start, body;
    bool is_used;

    reference time; /* of a rate */
    size_t state;   /* of a rate: its number */
    place moment;   /* of a start value */

    /* A helper's node, while `is_known`. It is open while its own formula is being read. */
    size_t node;
    bool is_known, is_open;
} clause;

typedef struct {
    size_t count, capacity;
    clause *items;
} clause_list;

/* Add the clauses after each semicolon from the parser's place on. */
void clauses_read(parser *p, clause_list *clauses);
void clauses_free(clause_list *clauses);

/* The clause of a kind, for an index or for none; or NULL. Helpers and states need a name. */
clause *clause_find(const clause_list *clauses, clause_kind kind, const char *name,
                    const char *index);

/* parser_fail() at the start of a clause. */
#define CLAUSE_FAIL(p, clause, ...) ((p)->place = (clause)->start, parser_fail(p, __VA_ARGS__))

#endif
