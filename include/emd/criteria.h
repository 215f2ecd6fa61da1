/* The criteria for comparing models. emd-criteria(1) defines each, and <emd/report.h> computes them
 * for a set of models. */
#ifndef EMD_CRITERIA_H
#define EMD_CRITERIA_H

#include <emd/assess.h>

EMD_BEGIN_DECLS

/* A criterion that is a sum over observations: the sum of the values, over the divisor. */
typedef struct {
    size_t count;
    const double *values; /* NULL if they were not computed */
    double divisor;
} emd_terms;

/* The terms of several models on the same n observations, and room for what follows from them. */
typedef struct {
    size_t count, n;
    const double *const *terms;
    uint64_t seed;
    double *values, *errors; /* count each; the standard errors start as NaN */
} emd_rivals;

typedef enum {
    EMD_DETAIL,   /* computed unless others are chosen */
    EMD_HEADLINE, /* and belongs in a summary */
    EMD_VARIANT   /* computed on request */
} emd_prominence;

typedef struct {
    const char *name;
    unsigned needs; /* EMD_NEEDS_ flags */
    double nats;    /* what one unit of it adds to a model's score; 0 if it is no score */
    emd_prominence prominence;
    int priority; /* of several that find a lead doubtful, the highest is cited */

    /* It has a `value`, or is the sum of its `terms`, or comes of a `compare` of all the models'
     * terms. */
    emd_estimate (*value)(const emd_assessment *model);
    emd_terms (*terms)(const emd_assessment *model);
    int (*compare)(const emd_rivals *rivals, emd_error *err);

    const char *restates;      /* a criterion that this is a multiple of, or NULL */
    const char *stands_in_for; /* one whose place in a summary it takes if that is missing */
    const char *error_name;    /* of a row for its standard errors in a summary, or NULL */

} emd_criterion;

/* All of them, in the order of display. After the last comes one whose name is NULL. */
extern const emd_criterion emd_criteria[];

/* The criterion of that name, or NULL. */
const emd_criterion *emd_criterion_named(const char *name);

/* Its value for one model. It is not known if the assessment lacks what it needs, or if it
 * compares several models. */
emd_estimate emd_criterion_of(const emd_criterion *criterion, const emd_assessment *model);

EMD_END_DECLS

#endif
