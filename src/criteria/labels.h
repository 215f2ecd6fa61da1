/* The names of observations, and how two models' observations are paired. */
#ifndef CRITERIA_LABELS_H
#define CRITERIA_LABELS_H

#include <emd/draws.h>

/* Add a copy of the name. */
int labels_add(emd_labels *labels, const char *name, emd_error *err) EMD_MUST_USE;
void labels_free(emd_labels *labels);

/* If the names `given` are those `wanted` in any order, set order[i] to the place among them of
 * wanted name i and return 1. Return 0 if they are other names, or -1. */
int labels_match(const emd_labels *wanted, const emd_labels *given, size_t *order, emd_error *err)
    EMD_MUST_USE;

/* Set `order` likewise for two models with as many observations. They are paired by name, or by
 * index if only the variable differs. They are paired by place if the names only count them, as
 * V1, V2, ... and y.0, y.1, ... do. Any other difference is an error. */
int labels_pair(const emd_labels *wanted, const emd_labels *given, size_t *order, emd_error *err)
    EMD_MUST_USE;

/* The place of the observation with this name, or else with this number, counting `count` of them
 * from 1. Returns `count` if there is none. */
size_t labels_find(const emd_labels *labels, size_t count, const char *name);

/* Put the observations, which have these labels, in the order of another model's, as
 * labels_pair() pairs them. */
int pointwise_pair(emd_pointwise *points, const emd_labels *labels, const emd_labels *wanted,
                   emd_error *err) EMD_MUST_USE;

#endif
