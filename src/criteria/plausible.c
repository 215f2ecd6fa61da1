/* Telling a table of data or predictions from a matrix of log-likelihoods. */
#include "criteria/matrix.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_COLUMNS = 64 };

/* A log-likelihood that varies by more than this leaves WAIC and LOO without meaning. */
#define LARGEST_VARIANCE 1.0

/* As V1, V2, ... or s3, s7, ... are: one stem, and a number. */
static bool are_numbered(const emd_labels *labels)
{
    const size_t stem = strcspn(labels->names[0], "0123456789");
    for (size_t c = 0; c < labels->count; c++)
        if (strncmp(labels->names[c], labels->names[0], stem) != 0 ||
            !isdigit((unsigned char)labels->names[c][stem]))
            return false;
    return true;
}

typedef struct {
    double mean, variance, largest;
    double gap; /* the mean squared difference from the last column */
} column_summary;

static column_summary summarise(const emd_draws *draws, size_t c)
{
    const double rows = (double)draws->rows;
    column_summary s = {.largest = -INFINITY};
    for (size_t row = 0; row < draws->rows; row++)
        s.mean += matrix_row(draws, row)[c] / rows;
    for (size_t row = 0; row < draws->rows; row++) {
        const double *x = matrix_row(draws, row);
        s.variance += (x[c] - s.mean) * (x[c] - s.mean) / rows;
        s.gap += (x[c] - x[draws->width - 1]) * (x[c] - x[draws->width - 1]) / rows;
        s.largest = fmax(s.largest, x[c]);
    }
    return s;
}

int emd_draws_check_plausible(const emd_draws *draws, emd_error *err)
{
    if (!draws->is_plain || are_numbered(&draws->labels))
        return 0;
    for (size_t c = 0; c < draws->width; c++)
        if (strcasecmp(draws->labels.names[c], "observed") == 0)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "with its column \"%s\", this is data or predictions, not draws",
                            draws->labels.names[c]);
    if (draws->width > MOST_COLUMNS)
        return 0;

    /* A prediction is nearer to the observations than their own mean is. */
    size_t widely_spread = 0, predicted = 0;
    for (size_t c = 0; c < draws->width; c++) {
        const column_summary s = summarise(draws, c);
        widely_spread += s.variance > LARGEST_VARIANCE;
        predicted += s.gap < s.variance && s.largest > 0;
    }
    if (2 * widely_spread > draws->width)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "this looks like data or predictions, not draws: %zu of its %zu columns "
                        "vary too much for log-likelihoods",
                        widely_spread, draws->width);
    if (predicted > 1 && 2 * predicted > draws->width)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "this looks like predictions, not draws: %zu of its %zu columns follow one "
                        "another closely",
                        predicted, draws->width);
    return 0;
}
