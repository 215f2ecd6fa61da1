/* What stands in for a law in the search for starts, where predictions must be positive or
 * probabilities: least squares in their logarithms or logits. It has no scale, its loss is
 * quadratic for the usual links, and no parameter runs off to infinity under it. */
#ifndef MODEL_WORKING_LAW_H
#define MODEL_WORKING_LAW_H

#include "model/objective.h"

/* Replace the law of `f`, and its observations by predictions that would suit them. Those are kept
 * in `targets`, which has room for f->observations. Any `parameters` will do. */
void use_working_law(objective *f, const double *parameters, double *targets);

#endif
