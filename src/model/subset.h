/* Some of the rows, copied from the columns that a model reads. */
#ifndef MODEL_SUBSET_H
#define MODEL_SUBSET_H

#include <emd/model.h>

typedef struct {
    emd_data data;
    double *values; /* the observations, and then each of the model's inputs */
    const double **columns;
} subset;

/* Take the listed rows, in that order. `part` needs subset_free() even on failure. */
int subset_take(subset *part, const emd_model *model, const emd_data *all, size_t count,
                const size_t *rows, emd_error *err) EMD_MUST_USE;
void subset_free(subset *part);

#endif
