/* What the names in a model's formulas mean: helpers, columns, constants and parameters. */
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
    bool any_case; /* columns match in any letter case */

    /* While a scale is read, `sigma` and `prediction` are those of this output. */
    bool in_scale;
    size_t output;
} naming;

name_resolver resolve_name;

/* The usual scale: the parameter sigma, even if a column has that name. */
size_t use_sigma(parser *p);

/* Go on to the formulas of an output's scale, or with `in_scale` false to any others. */
void names_enter(naming *names, bool in_scale, size_t output);

/* Refuse a helper whose name is taken. */
void check_helper_names(parser *p);

/* Refuse a parameter that may be a column's name in another letter case. */
int check_letter_case(const emd_model *model, const emd_model_setup *setup, emd_error *err)
    EMD_MUST_USE;

#endif
