/* Telling a table of data or predictions from a matrix of log-likelihoods. */
#include "criteria/matrix.h"

#include <ctype.h>
#include <gsl/gsl_statistics_double.h>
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

/* The sum of squared differences between column c and the last. */
static double distance_from_last(const emd_draws *draws, size_t c)
{
    double sum = 0;
    for (size_t row = 0; row < draws->rows; row++)
        sum += pow(matrix_row(draws, row)[c] - matrix_row(draws, row)[draws->width - 1], 2);
    return sum;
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
        const double squares = gsl_stats_tss(draws->values + c, draws->width, draws->rows);
        const double largest = gsl_stats_max(draws->values + c, draws->width, draws->rows);
        widely_spread += squares > LARGEST_VARIANCE * (double)draws->rows;
        predicted += distance_from_last(draws, c) < squares && largest > 0;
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
