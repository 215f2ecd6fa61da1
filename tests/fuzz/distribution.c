/* A distribution that parses must read back as it is written. */
#include "fuzz.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    emd_error err;
    emd_distribution read, again;
    char *text = strndup((const char *)data, size), written[EMD_DISTRIBUTION_SIZE];
    if (emd_distribution_parse(text, &read, &err) == 0) {
        emd_distribution_format(&read, written);
        if (emd_distribution_parse(written, &again, &err) || again.family != read.family ||
            again.a != read.a || again.b != read.b || isnan(emd_distribution_quantile(&read, 0.3)))
            abort();
    }
    free(text);
    return 0;
}
