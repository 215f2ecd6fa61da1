#include "emd/measure.h"

const char *const measure_names[] = {"unknown", "density", "probability", "squared", "absolute"};

static const char *const descriptions[EMD_MEASURES] = {NULL, "log densities", "log probabilities",
                                                       "squared errors", "absolute errors"};

emd_measure measure_of(emd_loss_kind kind)
{
    if (kind == EMD_SQUARED)
        return EMD_SQUARED_ERROR;
    if (kind == EMD_ABSOLUTE)
        return EMD_ABSOLUTE_ERROR;
    const emd_law law = emd_loss_law(&(emd_loss){.kind = kind});
    return emd_law_is_discrete(&law) ? EMD_LOG_PROBABILITY : EMD_LOG_DENSITY;
}

int check_comparable(const char *a, emd_measure of_a, const char *b, emd_measure of_b,
                     emd_error *err)
{
    if (of_a == of_b || of_a == EMD_MEASURE_UNKNOWN || of_b == EMD_MEASURE_UNKNOWN)
        return 0;
    const bool both_in_nats = of_a <= EMD_LOG_PROBABILITY && of_b <= EMD_LOG_PROBABILITY;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s cannot be compared with %s: model \"%.100s\" has the first, and \"%.100s\" "
                    "the second%s",
                    descriptions[of_b], descriptions[of_a], b, a,
                    both_in_nats ? "; give all a law of counts, or none" : "");
}
