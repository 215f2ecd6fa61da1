/* The predictor of a formula: its graph, run over blocks of rows. */
#ifndef MODEL_EVALUATE_H
#define MODEL_EVALUATE_H

#include "model/graph.h"

/* The predictor's definition. The first `value_count` nodes are enough for the prediction and the
 * scale, and the rest are their derivatives. */
typedef struct {
    graph graph;
    size_t value_count, parameter_count;
    size_t prediction, scale;
    size_t prediction_slopes[EMD_MAX_FORMULA_PARAMETERS], scale_slopes[EMD_MAX_FORMULA_PARAMETERS];
} formula;

extern const emd_predictor formula_predictor;

#endif
