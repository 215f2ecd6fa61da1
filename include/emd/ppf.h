/* Quantile functions (PPFs) of losses, and the models that EMD compares. */
#ifndef EMD_PPF_H
#define EMD_PPF_H

#include <emd/error.h>
#include <emd/prediction.h>
#include <stddef.h>

EMD_BEGIN_DECLS

#define EMD_MAX_RESOLUTION 20
#define EMD_MAX_MODELS 1000

/* A rising function on [0, 1], straight between evenly spaced knots. */
typedef struct {
    size_t knots;
    double *q; /* [knots], at phi = i / (knots - 1) */

    /* Of the losses that it came from: */
    size_t count;
    double mean, sd;
    double top_share; /* the part of their sum, above the least, that the largest few carry */
} emd_ppf;

/* Place n >= 2 sorted losses at phi = i / (n + 1), and extend the end segments to 0 and 1.
 * On success `ppf` needs emd_ppf_free(). */
int emd_ppf_from_losses(emd_ppf *ppf, size_t n, const double *losses, emd_error *err) EMD_MUST_USE;

int emd_check_resolution(size_t resolution, emd_error *err) EMD_MUST_USE;

/* Replace the knots by the function's values at 2^resolution + 1 points. */
int emd_ppf_resample(emd_ppf *ppf, size_t resolution, emd_error *err) EMD_MUST_USE;

double emd_ppf_at(const emd_ppf *ppf, double phi);

/* The function's mean over [from, to], within [0, 1]. */
double emd_ppf_mean(const emd_ppf *ppf, double from, double to);

/* The standard error of the mean loss, for independent losses. See also emd_risk_error(). */
double emd_ppf_error(const emd_ppf *ppf);

/* How many losses top_share is about: five, but no more than one in twenty. */
size_t emd_ppf_top_count(const emd_ppf *ppf);

void emd_ppf_free(emd_ppf *ppf);

/* What sorting the observed losses would lose. <emd/gap.h> makes sampling errors of it. */
typedef struct {
    bool sorted;        /* they came in rising or falling order */
    double time;        /* their autocorrelation time, in the order in which they came */
    size_t groups;      /* how many groups they are in, or 0 */
    double group_error; /* the standard error of their mean, with groups as independent units */
    double *deviations; /* loss - mean for each row, or its sum over each group; or NULL */

    /* A large table of quantiles holds emd_distances() in place of the deviations. */
    size_t table;      /* which one, counted from 1; or 0 */
    size_t place;      /* how many models came before this one in it */
    double *distances; /* [place], to each of those */
} emd_scatter;

/* A model as EMD sees it: its losses on the real data, and on data that it generated itself. */
typedef struct {
    char *name; /* keys its random streams */
    emd_ppf observed, synthetic;
    emd_loss_facts facts;
    emd_scatter scatter;
} emd_candidate;

/* Copies the name. The losses are of unknown unit, and presumed to be in the observations' order.
 * On success `candidate` needs emd_candidate_free(). */
int emd_candidate_from_losses(emd_candidate *candidate, const char *name, size_t observed_count,
                              const double *observed, size_t synthetic_count,
                              const double *synthetic, emd_error *err) EMD_MUST_USE;

/* The same with what is known of the observed losses. `groups` is NULL, or has a number for each
 * that is equal within a group, such as a subject, and differs between groups. */
int emd_candidate_from_facts(emd_candidate *candidate, const char *name, size_t observed_count,
                             const double *observed, size_t synthetic_count,
                             const double *synthetic, const emd_loss_facts *facts,
                             const double *groups, emd_error *err) EMD_MUST_USE;

/* The same from a prediction, with the n residuals of emd_prediction_synthetic_losses(). */
int emd_candidate_from_prediction(emd_candidate *candidate, const char *name,
                                  emd_prediction *prediction, const double *observed, size_t n,
                                  const double *noise, emd_error *err) EMD_MUST_USE;

/* How many rows or groups it has. */
size_t emd_deviation_count(const emd_candidate *candidate);

/* Which of count >= 1 candidates has the least mean loss. Their order does not settle a tie. */
size_t emd_least_risk(size_t count, const emd_candidate *candidates);

/* Leaves all zeros, and accepts them. */
void emd_candidate_free(emd_candidate *candidate);

EMD_END_DECLS

#endif
