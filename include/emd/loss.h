/* The step from predictions to losses. Below, e = observation - prediction, and s is the scale.
 *
 * Most losses are minus the log density of a law, in nats. The squared and the absolute error
 * ignore s, which then only describes the noise that the model expects: Gaussian and Laplace. */
#ifndef EMD_LOSS_H
#define EMD_LOSS_H

#include <emd/law.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_GAUSSIAN, /* ln(sqrt(2 pi) s) + e^2 / (2 s^2) */
    EMD_CAUCHY,   /* ln(pi s) + ln(1 + e^2 / s^2) */
    EMD_LAPLACE,  /* ln(2 s) + |e| / s */
    EMD_STUDENT,  /* ln(sqrt(df) B(df/2, 1/2) s) + (df + 1)/2 ln(1 + e^2 / (df s^2)) */
    EMD_SQUARED,  /* e^2 */
    EMD_ABSOLUTE, /* |e| */

    /* Here r = observation / prediction. */
    EMD_UNIFORM_LOSS,   /* ln(2 s) for |e| <= s, and infinity beyond */
    EMD_LOGNORMAL_LOSS, /* ln r is Gaussian, with standard deviation s */
    EMD_GAMMA,          /* r has a gamma law, with mean 1 and standard deviation s */
    EMD_WEIBULL,        /* r^(1/s) is exponential, with mean 1 */

    /* Minus the log probability of a count. */
    EMD_POISSON, /* whose mean is the prediction */
    EMD_NEGBIN,  /* the same, with variance mean + (s mean)^2 */
    EMD_BINOMIAL /* of successes, whose probability in each trial is the prediction */
} emd_loss_kind;

#define EMD_DEFAULT_DF 4

/* The kinds' names in order, then NULL. */
extern const char *const emd_loss_names[];

typedef struct {
    emd_loss_kind kind;
    double df; /* degrees of freedom, for EMD_STUDENT */
} emd_loss;

/* The law that a model under this loss expects its observations to follow. */
emd_law emd_loss_law(const emd_loss *loss);

/* Whether the loss is minus that law's log density, and so in nats. */
bool emd_loss_is_nats(const emd_loss *loss);

/* The loss of each row. `losses` may be rows->observed or rows->predicted. A censored row's squared
 * or absolute error is the least that it can be, and so 0 if the prediction is above it. */
void emd_loss_of_rows(const emd_loss *loss, const emd_law_rows *rows, double *losses);

/* The rest is for laws of the form prediction + scale * noise, and works on residuals. */

/* The scale of greatest likelihood. Fails if that is 0, as for an exact prediction. */
int emd_loss_fit_scale(const emd_loss *loss, size_t n, const double *residuals, double *scale,
                       emd_error *err) EMD_MUST_USE;

/* The quantiles of |e| at i / (n + 1), i = 1..n, for the noise at scale 1. Every loss rises with
 * |e|, so the losses of s times these are the exact quantiles of the loss. */
void emd_loss_noise_quantiles(const emd_loss *loss, size_t n, double *residuals);

/* n random residuals of the noise at scale 1. */
void emd_loss_noise_draws(const emd_loss *loss, const gsl_rng *rng, size_t n, double *residuals);

EMD_END_DECLS

#endif
