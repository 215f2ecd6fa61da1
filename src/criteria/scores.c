#include "criteria/scores.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

static const emd_estimate unknown = {false, NAN, NAN};

emd_estimate estimate_sum(size_t n, const double *a, const double *b)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] - (b ? b[i] : 0);
    for (size_t i = 0; i < n; i++) {
        const double deviation = a[i] - (b ? b[i] : 0) - sum / (double)n;
        squares += deviation * deviation;
    }
    return (emd_estimate){true, sum, n > 1 ? sqrt(squares * (double)n / (double)(n - 1)) : NAN};
}

static emd_estimate sum_terms(emd_terms terms, const double *subtracted)
{
    if (!terms.values)
        return unknown;
    const emd_estimate sum = estimate_sum(terms.count, terms.values, subtracted);
    return (emd_estimate){true, sum.value / terms.divisor, sum.se / fabs(terms.divisor)};
}

emd_estimate emd_criterion_of(const emd_criterion *criterion, const emd_assessment *model)
{
    if (criterion->compare || criterion->needs & ~model->has)
        return unknown;
    return criterion->value ? criterion->value(model) : sum_terms(criterion->terms(model), NULL);
}

double error_of_difference(const emd_criterion *criterion, const emd_assessment *a,
                           const emd_assessment *b)
{
    if (criterion->terms)
        return sum_terms(criterion->terms(a), criterion->terms(b).values).se;
    return hypot(criterion->value(a).se, criterion->value(b).se);
}

int score_models(const emd_criterion *criterion, size_t count, const emd_assessment *models,
                 uint64_t seed, emd_estimate *values, emd_error *err)
{
    bool comparable = criterion->compare && count > 1;
    for (size_t m = 0; m < count; m++) {
        values[m] = emd_criterion_of(criterion, &models[m]);
        comparable = comparable && isfinite(sum_terms(criterion->terms(&models[m]), NULL).value);
    }
    if (!comparable)
        return 0;

    int status = -1;
    const double **terms = allocate(count, sizeof *terms, err);
    double *results = terms ? allocate(2 * count, sizeof *results, err) : NULL;
    if (!results)
        goto done;
    double *errors = results + count;
    for (size_t m = 0; m < count; m++) {
        terms[m] = criterion->terms(&models[m]).values;
        errors[m] = NAN;
    }
    const emd_rivals rivals = {count, criterion->terms(models).count, terms, seed, results, errors};
    status = criterion->compare(&rivals, err);
    for (size_t m = 0; m < count; m++)
        values[m] = (emd_estimate){true, results[m], errors[m]};
done:
    free(terms);
    free(results);
    return status;
}
