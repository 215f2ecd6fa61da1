/* What a formula's graph tells a search for starts: the predictor's `hint` and `why_undefined`. */
#ifndef MODEL_HINTS_H
#define MODEL_HINTS_H

#include <emd/predictor.h>

emd_hint formula_hint(const void *definition, const emd_block *row, size_t parameter);
const char *formula_why_undefined(const void *definition, const emd_block *row);

#endif
