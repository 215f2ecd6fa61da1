/* What is known of a model's observed losses besides their values. It decides their unit and the
 * sampling error of their mean, as emd(7) explains. */
#ifndef EMD_FACTS_H
#define EMD_FACTS_H

#include <emd/macros.h>
#include <stdbool.h>
#include <stddef.h>

EMD_BEGIN_DECLS

/* Is loss i of every model that of observation i? */
typedef enum {
    EMD_ORDER_UNKNOWN,
    EMD_ORDER_PRESUMED, /* yes, unless the losses are sorted: so it is with a column per model */
    EMD_ORDER_KNOWN
} emd_order;

/* What the losses are. Models can be compared only if theirs are the same. */
typedef enum {
    EMD_MEASURE_UNKNOWN,
    EMD_LOG_DENSITY,
    EMD_LOG_PROBABILITY,
    EMD_SQUARED_ERROR,
    EMD_ABSOLUTE_ERROR,
    EMD_MEASURES
} emd_measure;

/* All zeros: nothing is known. */
typedef struct {
    emd_order order;
    double unit;                /* 1 for nats; 0 to have it found from the synthetic losses */
    double residual_time;       /* the residuals' autocorrelation time in rows, or 0 */
    bool sorted_by_observation; /* so that likeness of neighbouring rows is no dependence */
    emd_measure measure;
    bool losses_follow_prediction; /* or a varying scale or censoring: a trend is no dependence */
} emd_loss_facts;

/* The facts about the losses of n predictions. `residuals` may be standardised ones, or NULL for
 * observed - predicted. `in_nats` says that the losses are negative log densities. */
emd_loss_facts emd_loss_facts_of(size_t n, const double *observed, const double *predicted,
                                 const double *residuals, bool in_nats);

EMD_END_DECLS

#endif
