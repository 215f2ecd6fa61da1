/* The names of observations, and how two models' observations are paired. */
#ifndef EMD_LABELS_H
#define EMD_LABELS_H

#include <emd/error.h>
#include <stddef.h>

EMD_BEGIN_DECLS

/* Start from all zeros. An element of a variable is spelled as in log_lik.2.1. */
typedef struct {
    size_t count, capacity;
    char **names;
} emd_labels;

/* Add a copy of the name. */
int emd_labels_add(emd_labels *labels, const char *name, emd_error *err) EMD_MUST_USE;
void emd_labels_free(emd_labels *labels);

/* If the names `given` are those `wanted` in any order, set order[i] to the place among them of
 * wanted name i and return 1. Return 0 if they are other names, or -1. */
int emd_labels_match(const emd_labels *wanted, const emd_labels *given, size_t *order,
                     emd_error *err) EMD_MUST_USE;

/* Set `order` likewise for two models with as many observations. They are paired by name, or by
 * index if only the variable differs. They are paired by place if the names only count them, as
 * V1, V2, ... and y.0, y.1, ... do. Any other difference is an error. */
int emd_labels_pair(const emd_labels *wanted, const emd_labels *given, size_t *order,
                    emd_error *err) EMD_MUST_USE;

/* The place of the observation with this name, or else with this number, counting `count` of them
 * from 1. Returns `count` if there is none. */
size_t emd_labels_find(const emd_labels *labels, size_t count, const char *name);

EMD_END_DECLS

#endif
