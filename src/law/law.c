/* What can be asked of any law. */
#include <emd/law.h>

#include "law/rows.h"

#include <math.h>

static const double *advanced(const double *values, size_t first)
{
    return values ? values + first : NULL;
}

emd_law_rows emd_law_rows_part(const emd_law_rows *rows, size_t first, size_t count)
{
    return (emd_law_rows){.count = count,
                          .observed = advanced(rows->observed, first),
                          .predicted = advanced(rows->predicted, first),
                          .scales = advanced(rows->scales, first),
                          .scale = rows->scale,
                          .trials = advanced(rows->trials, first),
                          .censored = advanced(rows->censored, first)};
}

bool emd_law_has_scale(const emd_law *law)
{
    return law->type->fit_scale != NULL;
}

bool emd_law_is_discrete(const emd_law *law)
{
    return law->type->observations == EMD_COUNTS;
}

static const char *const domain_words[] = {[EMD_ANY_NUMBER] = "a number",
                                           [EMD_POSITIVE] = "a value above 0",
                                           [EMD_NON_NEGATIVE] = "a value of 0 or more",
                                           [EMD_COUNTS] = "a whole number, 0 or more",
                                           [EMD_PROBABILITIES] = "a probability, from 0 to 1"};

/* Adding 2^52 rounds to a whole number, and is far quicker than floor() on baseline x86-64. */
static inline bool lies_in(emd_domain domain, double x)
{
    switch (domain) {
    case EMD_POSITIVE:
        return x > 0;
    case EMD_NON_NEGATIVE:
        return x >= 0;
    case EMD_COUNTS:
        return x >= 0x1p52 || (x >= 0 && (x + 0x1p52) - 0x1p52 == x);
    case EMD_PROBABILITIES:
        return x >= 0 && x <= 1;
    default:
        return true;
    }
}

static int refuse(const emd_law *law, const char *what, double value, emd_domain domain,
                  emd_error *err)
{
    return EMD_FAIL(err, EMD_BAD_DATA, "the %s is %.15g, but the %s law needs %s", what, value,
                    law->type->name, domain_words[domain]);
}

int emd_law_check_observations(const emd_law *law, const emd_law_rows *rows, size_t *row,
                               emd_error *err)
{
    const emd_domain domain = law->type->observations;
    for (size_t i = 0; domain != EMD_ANY_NUMBER && i < rows->count; i++) {
        const double y = rows->observed[i], trials = trials_of_row(rows, i);
        *row = i;
        if (!lies_in(domain, y))
            return refuse(law, "observation", y, domain, err);
        if (!law->type->has_trials)
            continue;
        if (!lies_in(EMD_COUNTS, trials))
            return refuse(law, "number of trials", trials, EMD_COUNTS, err);
        if (y > trials)
            return EMD_FAIL(err, EMD_BAD_DATA, "%.15g successes are more than the %.15g trial%s", y,
                            trials, trials == 1 ? "" : "s");
    }
    return 0;
}

int emd_law_check_predictions(const emd_law *law, const emd_law_rows *rows, size_t *row,
                              emd_error *err)
{
    const emd_domain domain = law->type->predictions;
    for (size_t i = 0; domain != EMD_ANY_NUMBER && i < rows->count; i++) {
        const double prediction = rows->predicted[i];
        *row = i;
        if (!lies_in(domain, prediction))
            return refuse(law, "prediction", prediction, domain, err);
        const bool is_certain = prediction == 0 || (domain == EMD_PROBABILITIES && prediction == 1);
        if (is_certain && rows->observed &&
            rows->observed[i] != prediction * trials_of_row(rows, i))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "a prediction of exactly %g makes the observation, %.15g, impossible",
                            prediction, rows->observed[i]);
    }
    return 0;
}

/* Counts move inwards as they do for the start of R's glm(). */
void emd_law_guess_predictions(const emd_law *law, const emd_law_rows *rows, double *predictions)
{
    for (size_t i = 0; i < rows->count; i++) {
        const double y = rows->observed[i];
        if (law->type->has_trials)
            predictions[i] = (y + 0.5) / (trials_of_row(rows, i) + 1);
        else
            predictions[i] = emd_law_is_discrete(law) ? y + 0.1 : y;
    }
}
