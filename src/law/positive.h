/* What the laws of the form y = prediction * noise share. In the lognormal and Weibull laws
 * ln y = ln prediction + s z, and the loss is ln y + ln s + rho(z). */
#ifndef LAW_POSITIVE_H
#define LAW_POSITIVE_H

#include <emd/law.h>

/* ln(y / prediction), which is NaN for a prediction below 0. `out` may not overlap the rows. */
void log_ratios(const emd_law_rows *rows, double *out);

/* The same divided by s, which is z. */
void standardise_logs(const emd_law_rows *rows, double *z);

/* out = factor / (s prediction). */
void divide_by_spreads(const emd_law_rows *rows, double factor, double *out);

/* Turn each z into prediction * exp(s z). */
void scale_and_exponentiate(const emd_law_rows *rows, double *z);

/* A law's losses, from those of ln y. `of_logs` gets an array that does not overlap the rows. */
typedef void losses_of_logs(const emd_law_rows *rows, double *losses);
void positive_losses(const emd_law_rows *rows, losses_of_logs *of_logs, double *losses);

/* The root mean square of ln(y / prediction). Fails if that is 0 or not finite. */
int measure_log_ratios(const emd_law_rows *rows, double *size, emd_error *err) EMD_MUST_USE;

/* Refuse a mean measure of the ratios y / prediction that is 0 or not finite. */
int check_ratio_measure(double measure, emd_error *err) EMD_MUST_USE;

#endif
