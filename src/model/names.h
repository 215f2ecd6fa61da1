/* What the names in a model's formulas mean: states, helpers, columns, constants and parameters. */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include "model/clause.h"
#include "model/program.h"

/* A parser's context. Columns, texts and parameters are added to the model as they are met. */
typedef struct {
    emd_model *model;
    formula *program;
    const emd_model_setup *setup;
    clause_list clauses;
    const char *time; /* as the derivatives spell it, or NULL */
    bool any_case;    /* columns match in any letter case */

    /* While a scale is read, `sigma` and `prediction` are those of this output. */
    bool in_scale;
    size_t output;
} naming;

name_resolver resolve_name;

/* The input for a column's name, which is added if it is new; or SIZE_MAX on failure. */
size_t use_input(parser *p, const char *name);

/* The node for that column. */
size_t use_column(parser *p, const char *name);

/* The usual scale: the parameter sigma, even if a column has that name. */
size_t use_sigma(parser *p);

/* Go on to the formulas of an output's scale, or with `in_scale` false to any others. */
void names_enter(naming *names, bool in_scale, size_t output);

/* Refuse a helper whose name is taken. */
void check_helper_names(parser *p);

/* Refuse a parameter that may be a column's name in another letter case. */
int check_letter_case(const emd_model *model, const emd_model_setup *setup, emd_error *err)
    EMD_MUST_USE;

/* Differential equations, in equations.c. The first step gives the program a system if it has any
 * states, and comes before any formula is read. */
void declare_states(parser *p, naming *names);
void read_equations(parser *p, naming *names);
void differentiate_equations(formula *program);

#endif
