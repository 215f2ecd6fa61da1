#ifndef SIM_CIRCUIT_INPUTS_H
#define SIM_CIRCUIT_INPUTS_H

#include "sim/circuit-parser.h"

/* Read what follows the word "input" in a statement "input CELLS KIND ...". */
int parse_input(circuit_parser *parser) EMD_MUST_USE;

#endif
