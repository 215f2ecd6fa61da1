/* Reading what differs between replications. */
#include <emd/self_calibration.h>

#include "core/memory.h"

#include <emd/number.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[EMD_VARY_COUNT] = {"offset", "gain", "noise"};

static int parse_item(char *item, emd_variation *variation, emd_error *err)
{
    const char *name = strsep(&item, "=");
    size_t i = 0;
    while (i < EMD_VARY_COUNT && strcmp(name, names[i]) != 0)
        i++;
    if (!item || i == EMD_VARY_COUNT)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "\"%.60s\" is not offset=, gain= or noise= with a distribution", name);
    if (variation->given[i])
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s is given twice", name);
    if (emd_distribution_parse(item, &variation->laws[i], err))
        return EMD_FAIL_IN(err, "%s", name);
    if (i != EMD_VARY_OFFSET && !(emd_distribution_quantile(&variation->laws[i], 1e-4) > 0))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s is a factor and must stay above 0, as lognormal(0,0.05) does", name);
    variation->given[i] = true;
    return 0;
}

int emd_variation_parse(const char *text, emd_variation *variation, emd_error *err)
{
    *variation = (emd_variation){0};
    char *item = allocate(strlen(text) + 1, 1, err);
    int status = item ? 0 : -1;
    for (bool more = true; status == 0 && more; text++) {
        size_t length = 0;
        for (bool in_brackets = false; *text && (in_brackets || *text != ','); text++) {
            in_brackets = *text == '(' || (in_brackets && *text != ')');
            if (*text != ' ')
                item[length++] = *text;
        }
        item[length] = 0;
        more = *text == ',';
        status = parse_item(item, variation, err);
    }
    free(item);
    return status;
}
