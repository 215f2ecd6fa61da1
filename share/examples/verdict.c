/* Compare two predictions with libemd:  cc verdict.c $(pkg-config --cflags --libs emd) */
#include <emd/compare.h>
#include <emd/prediction.h>
#include <emd/random.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdio.h>

enum { COUNT = 1000, MODELS = 2 };

int main(void)
{
    static double observed[COUNT], predicted[MODELS][COUNT], noise[EMD_DEFAULT_SYNTHETIC_COUNT];
    const char *const names[MODELS] = {"sine", "flat"};
    const emd_loss gaussian = {EMD_GAUSSIAN, 0};
    gsl_set_error_handler_off();

    emd_stream stream;
    emd_loss_noise_draws(&gaussian, emd_stream_start(&stream, 1, "data", "", 0), COUNT, observed);
    for (int i = 0; i < COUNT; i++) {
        predicted[0][i] = 5 * sin(i / 20.0);
        observed[i] += predicted[0][i];
    }
    emd_loss_noise_quantiles(&gaussian, EMD_DEFAULT_SYNTHETIC_COUNT, noise);

    emd_error err;
    emd_candidate candidates[MODELS] = {0};
    int status = 0;
    for (int m = 0; status == 0 && m < MODELS; m++) {
        emd_prediction prediction = {COUNT, predicted[m], gaussian, .scale = NAN};
        status = emd_candidate_from_prediction(&candidates[m], names[m], &prediction, observed,
                                               EMD_DEFAULT_SYNTHETIC_COUNT, noise, &err);
    }
    const emd_sampling sampling = {EMD_DEFAULT_C, EMD_DEFAULT_PATHS, 0};
    emd_comparison comparison = {0};
    if (status == 0)
        status = emd_compare(MODELS, candidates, &sampling, &comparison, NULL, &err);
    if (status == 0)
        printf("B(sine, flat) = %.2f\n", comparison.contests[1].b);
    else
        fprintf(stderr, "verdict: %s\n", err.message);

    emd_comparison_free(&comparison);
    for (int m = 0; m < MODELS; m++)
        emd_candidate_free(&candidates[m]);
    return -status;
}
