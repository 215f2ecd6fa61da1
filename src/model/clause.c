#include "model/clause.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const keywords[CLAUSE_HELPER] = {"loss", "scale", "df", "trials"};

static bool is_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

clause *clause_find(const clause_list *clauses, clause_kind kind, const char *name,
                    const char *index)
{
    for (size_t i = 0; i < clauses->count; i++) {
        clause *c = &clauses->items[i];
        if (c->kind == kind && is_same(c->left.index, index) &&
            (kind < CLAUSE_HELPER || is_same(c->left.name, name)))
            return c;
    }
    return NULL;
}

static void clause_free(clause *c)
{
    reference_free(&c->left);
    reference_free(&c->time);
}

/* Go on from the slash of dNAME/dTIME. */
static void read_rate_side(parser *p, clause *c)
{
    char *name = c->left.name;
    c->kind = CLAUSE_RATE;
    if (name[0] != 'd' || !name[1] || c->left.index || !parser_accept(p, "d") ||
        !parse_reference(p, &c->time) || c->time.index || !parser_accept(p, "="))
        CLAUSE_FAIL(p, c, "expected a derivative, such as \"dS/dt = FORMULA\"");
    memmove(name, name + 1, strlen(name));
    c->body = p->place;
}

/* Go on from the parenthesis of NAME(MOMENT). */
static void read_start_side(parser *p, clause *c)
{
    c->kind = CLAUSE_START;
    c->moment = p->place;
    p->place.at = find_unquoted(p->place.at, "=;");
    if (c->left.index || !parser_accept(p, "="))
        CLAUSE_FAIL(p, c, "expected a start value, such as \"S(0) = FORMULA\"");
    c->body = p->place;
}

/* Read as far as the body, and find the kind. */
static void read_left_side(parser *p, clause *c)
{
    const bool has_name = parse_reference(p, &c->left) && !c->left.quoted;
    if (has_name && parser_accept(p, "/")) {
        read_rate_side(p, c);
        return;
    }
    if (has_name && parser_accept(p, "(")) {
        read_start_side(p, c);
        return;
    }
    if (!has_name || !parser_accept(p, "=")) {
        CLAUSE_FAIL(p, c, "expected a clause, such as \"loss = LAW\" or \"scale = FORMULA\"");
        return;
    }
    c->body = p->place;
    while (c->kind < CLAUSE_HELPER && strcmp(c->left.name, keywords[c->kind]) != 0)
        c->kind++;
    if (c->left.index && c->kind != CLAUSE_SCALE && c->kind != CLAUSE_TRIALS)
        CLAUSE_FAIL(p, c, "only scale and trials can be given for one output");
}

static void read_clause(parser *p, clause_list *clauses)
{
    clause c = {.start = p->place};
    read_left_side(p, &c);
    emd_error *failure = &p->graph->failure;
    if (!failure->cause && clause_find(clauses, c.kind, c.left.name, c.left.index))
        CLAUSE_FAIL(p, &c, "\"%.80s\" is given twice", c.left.name);
    if (failure->cause ||
        reserve(&clauses->items, &clauses->capacity, clauses->count + 1, sizeof c, failure))
        clause_free(&c);
    else
        clauses->items[clauses->count++] = c;
}

void clauses_read(parser *p, clause_list *clauses)
{
    for (;;) {
        p->place.at = find_unquoted(p->place.at, ";");
        if (!parser_accept(p, ";"))
            return;
        while (parser_accept(p, ";"))
            continue;
        if (*p->place.at)
            read_clause(p, clauses);
    }
}

void clauses_free(clause_list *clauses)
{
    for (size_t i = 0; i < clauses->count; i++)
        clause_free(&clauses->items[i]);
    free(clauses->items);
}
