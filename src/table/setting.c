/* Numbers and distributions as users write them in options. */
#include <emd/number.h>

#include "core/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const family_names[] = {[EMD_UNIFORM] = "uniform",
                                           [EMD_LOGUNIFORM] = "loguniform",
                                           [EMD_NORMAL] = "normal",
                                           [EMD_LOGNORMAL] = "lognormal"};

static const char *skip_blanks(const char *p)
{
    return p + strspn(p, " \t");
}

/* A finite number or power, then the character `next`. Returns what follows that, or NULL. */
static const char *scan_setting(const char *p, char next, double *x)
{
    p = skip_blanks(p);
    const int negative = *p == '-';
    if (strncmp(p + negative, "e^", 2) == 0) {
        *x = M_E;
        p += negative + 1;
    } else if (!(p = emd_number_scan(p, x))) {
        return NULL;
    }
    if (*p == '^') {
        double exponent;
        if (!(p = emd_number_scan(p + 1, &exponent)))
            return NULL;
        *x = (negative ? -1 : 1) * (*x == M_E ? exp(exponent) : pow(fabs(*x), exponent));
    }
    p = skip_blanks(p);
    return *p == next && isfinite(*x) ? p + 1 : NULL;
}

int emd_number_parse(const char *text, double *x, emd_error *err)
{
    if (!scan_setting(text, 0, x))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "\"%.60s\" is not a finite number", text);
    return 0;
}

static const char *fault_of(const emd_distribution *d)
{
    if (d->family == EMD_NORMAL || d->family == EMD_LOGNORMAL)
        return d->b > 0 ? NULL : "the standard deviation must be above 0";
    if (d->family == EMD_LOGUNIFORM && d->a <= 0)
        return "the bounds must be above 0";
    if (!isfinite(d->b - d->a))
        return "the bounds are too far apart";
    return d->a < d->b ? NULL : "the first bound must be below the second";
}

int emd_distribution_parse(const char *text, emd_distribution *distribution, emd_error *err)
{
    *distribution = (emd_distribution){.family = EMD_FIXED};
    if (scan_setting(text, 0, &distribution->a))
        return 0;
    const char *name = skip_blanks(text);
    for (size_t family = EMD_UNIFORM; family < COUNT_OF(family_names); family++) {
        const size_t length = strlen(family_names[family]);
        if (strncmp(name, family_names[family], length) != 0)
            continue;
        const char *p = skip_blanks(name + length);
        if (*p != '(' || !(p = scan_setting(p + 1, ',', &distribution->a)) ||
            !(p = scan_setting(p, ')', &distribution->b)) || *skip_blanks(p))
            break;
        distribution->family = (emd_family)family;
        const char *fault = fault_of(distribution);
        return fault ? EMD_FAIL(err, EMD_BAD_ARGUMENT, "%.80s: %s", text, fault) : 0;
    }
    return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                    "\"%.80s\" is not uniform(a,b), loguniform(a,b), normal(m,s), lognormal(m,s) "
                    "or a number",
                    text);
}

void emd_distribution_format(const emd_distribution *distribution, char *text)
{
    char a[EMD_NUMBER_SIZE], b[EMD_NUMBER_SIZE];
    emd_number_format(distribution->a, a);
    emd_number_format(distribution->b, b);
    if (distribution->family == EMD_FIXED)
        stpcpy(text, a);
    else
        sprintf(text, "%s(%s,%s)", family_names[distribution->family], a, b);
}
