/* What reading a circuit and varying it have in common. */
#ifndef SIM_CIRCUIT_H
#define SIM_CIRCUIT_H

#include <emd/circuit.h>

/* The index of a word in a list that ends with NULL, or -1. */
int index_among(const char *const *words, const char *word);

/* Refuse a value outside [low, high]. */
int check_range(const char *what, double value, double low, double high, emd_error *err)
    EMD_MUST_USE;

/* Refuse a gap junction from a cell to itself. Otherwise put a gap's lower cell first, so that
 * equal connections look equal. */
int normalise_connection(emd_connection *connection, emd_error *err) EMD_MUST_USE;

#endif
