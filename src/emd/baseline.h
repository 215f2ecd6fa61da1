#ifndef EMD_BASELINE_H
#define EMD_BASELINE_H

#include <emd/prediction_table.h>

/* The risk of the model that emd_prediction_table_add_baseline() would add; NaN if no constant can
 * be fitted. To save time, it is approximate where it is clearly above or below the best model's.
 */
int baseline_risk(const emd_prediction_table *table, double *risk, emd_error *err) EMD_MUST_USE;

/* Are all the models constants themselves, and the best of them near the observations? */
bool need_not_beat_constant(const emd_prediction_table *table, size_t best);

#endif
