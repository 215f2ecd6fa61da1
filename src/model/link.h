/* The scale on which a prediction is unbounded: its logarithm if it must be positive, its log odds
 * if it is a probability, and otherwise itself. A linear move there stays within the domain. */
#ifndef MODEL_LINK_H
#define MODEL_LINK_H

#include <emd/law.h>
#include <math.h>

static inline double link_of(emd_domain domain, double prediction)
{
    if (domain == EMD_ANY_NUMBER)
        return prediction;
    return log(domain == EMD_PROBABILITIES ? prediction / (1 - prediction) : prediction);
}

/* How fast the prediction changes with the linked one. */
static inline double link_slope(emd_domain domain, double prediction)
{
    if (domain == EMD_ANY_NUMBER)
        return 1;
    return domain == EMD_PROBABILITIES ? prediction * (1 - prediction) : prediction;
}

/* The prediction after a move on that scale. One on the edge of its domain stays there. */
static inline double link_move(emd_domain domain, double prediction, double move)
{
    if (domain == EMD_ANY_NUMBER)
        return prediction + move;
    if (link_slope(domain, prediction) == 0 || move == 0)
        return prediction;
    if (domain == EMD_PROBABILITIES)
        return prediction / (prediction + (1 - prediction) * exp(-move));
    return prediction * exp(move);
}

#endif
