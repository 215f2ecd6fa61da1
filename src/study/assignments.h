/* The fixed values, bounds, starts and priors of a request, and their way to the parameters. */
#ifndef STUDY_ASSIGNMENTS_H
#define STUDY_ASSIGNMENTS_H

#include <emd/formula.h>
#include <emd/model_set.h>

typedef struct emd_assignments assignments;

/* Returns them for assignments_free(), or NULL. */
assignments *assignments_read(const emd_model_request *request, emd_error *err) EMD_MUST_USE;
void assignments_free(assignments *list);

/* Give `setup` the fixed values of the model whose name is the first `length` bytes of `name`. They
 * last until the next call. */
void assignments_fix(assignments *list, const char *name, size_t length, emd_model_setup *setup);

/* Apply those with a name in brackets, which must wait for the levels, or those without. It is an
 * error if one of them names no parameter. */
int assignments_apply(assignments *list, bool with_brackets, emd_model_set *set, emd_error *err)
    EMD_MUST_USE;

#endif
