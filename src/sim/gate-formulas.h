#ifndef SIM_GATE_FORMULAS_H
#define SIM_GATE_FORMULAS_H

#include <emd/conditions.h>

/* Fill in all of a gate but its power from "steady = FORMULA; tau = FORMULA" and other clauses.
 * `formulas` points into `line`, which a syntax error quotes. */
int gate_from_formulas(const char *line, const char *formulas, emd_own_gate *gate, emd_error *err)
    EMD_MUST_USE;

#endif
