/* A model's formulas, compiled: the definition behind both predictors that a text can give. */
#ifndef MODEL_PROGRAM_H
#define MODEL_PROGRAM_H

#include "model/graph.h"
#include "model/level.h"

/* A parameter as the formulas name it. Until the levels are found, term j is the model's parameter
 * j. From then on, a factor stands for a run of parameters, one for each level that is not fixed.
 */
typedef struct {
    size_t first_parameter;
    bool is_factor;

    /* For a factor. */
    size_t input;
    level_list levels; /* empty until they are found */
    size_t free_count;
    uint32_t *slots; /* for each level, its place among the free ones and then the fixed ones */
    double *values;  /* for each slot; those of the fixed levels are set */
} term;

/* COLUMN == "TEXT" */
typedef struct {
    size_t input;
    char *text;
} text_test;

/* The nodes for an output, and their slopes by each term. A law without a scale or trials has
 * NODE_ONE for them. */
typedef struct {
    size_t prediction, scale, trials;
    size_t prediction_slopes[EMD_MAX_FORMULA_PARAMETERS], scale_slopes[EMD_MAX_FORMULA_PARAMETERS];
} output_nodes;

typedef struct equations equations;

/* The first `value_count` nodes are enough for the values, and the rest are their derivatives. */
typedef struct {
    const emd_model *model; /* which owns this */
    graph graph;
    size_t value_count;
    output_nodes *outputs; /* one for each of the model's */
    size_t term_count, test_count, test_capacity;
    term terms[EMD_MAX_FORMULA_PARAMETERS];
    text_test *tests;
    equations *system; /* NULL if there are no differential equations */
    bool has_levels;   /* they have been found */
} formula;

extern const emd_predictor formula_predictor, ode_predictor;

/* A model's formulas, or NULL if it was not made from a text. */
static inline formula *formula_of(const emd_model *model)
{
    const bool is_parsed =
        model->predictor == &formula_predictor || model->predictor == &ode_predictor;
    return is_parsed ? model->definition : NULL;
}

void free_formula(void *definition);

/* Does a formula take this input as a number, and not only as a label? */
bool formula_reads_number(const formula *program, size_t input);

/* Say what each term does, and whether the model has kinks and a scale that varies. */
void find_roles(emd_model *model, const formula *program);

#endif
