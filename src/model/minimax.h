/* Fits under the uniform law, whose likelihood has no slope to follow. */
#ifndef MODEL_MINIMAX_H
#define MODEL_MINIMAX_H

#include "model/objective.h"

/* descend() for that law. The start need not have every row within its support. */
bool descend_minimax(objective *f, fit_point *point);

#endif
