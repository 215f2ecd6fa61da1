/* Which losses can be compared with which. */
#ifndef EMD_MEASURE_H
#define EMD_MEASURE_H

#include <emd/facts.h>
#include <emd/loss.h>

/* For each emd_measure, its word in a record. */
extern const char *const measure_names[EMD_MEASURES];

emd_measure measure_of(emd_loss_kind kind);

/* Refuse two models whose measures are known and differ. */
int check_comparable(const char *a, emd_measure of_a, const char *b, emd_measure of_b,
                     emd_error *err) EMD_MUST_USE;

#endif
