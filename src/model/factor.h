/* Factors and tests on text: the parts of a formula that depend on which levels the data have. */
#ifndef MODEL_FACTOR_H
#define MODEL_FACTOR_H

#include "model/program.h"

/* NAME[INDEX], for free(); or NULL. */
char *indexed_name(const char *name, const char *index, emd_error *err) EMD_MUST_USE;

/* Returns whether the setup holds a parameter at a value. The longest name that covers it counts,
 * and of equals the last. */
bool find_constant(const emd_model_setup *setup, const char *parameter, double *value);

/* The slot of each row's level, for free(); or NULL, as for a level that the factor lacks. */
uint32_t *find_slots(const formula *program, const term *factor, const emd_predictor_setup *rows,
                     emd_error *err) EMD_MUST_USE;

#endif
