/* Each row's prediction from a fit that has not seen it. */
#ifndef EMD_HELD_OUT_H
#define EMD_HELD_OUT_H

#include <emd/model.h>

EMD_BEGIN_DECLS

typedef struct {
    size_t refits;       /* rows or groups for which the model was fitted again */
    size_t split_groups; /* groups with a parameter of their own, left out a row at a time */
    size_t failed_row;   /* one that the others cannot predict, or else the number of rows */
} emd_held_out_report;

/* Fill in `predictions`, one for each row and output as from emd_model_predict(),
 * given the `parameters` of the fit to all the rows.
 *
 * If `groups` is NULL, one row is left out at a time. Otherwise it has a finite label for each row,
 * and rows with equal labels are left out together, unless the other groups then fail to determine
 * a parameter.
 *
 * The result is exact for linear least squares. For other models it is one step of Fisher's
 * scoring where that is small, and a true refit elsewhere; emd-fit(1) gives the rule. Where
 * the other rows have no maximum, as when they are separated, it is that step. It is the
 * same on any number of threads. */
int emd_model_predict_held_out(const emd_model *model, const double *parameters,
                               const emd_table *data, const double *groups, double *predictions,
                               emd_held_out_report *report, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
