/* criteria-input DRAWS OBSERVATIONS SEED [stan]: the log-likelihoods of heavy-tailed data under a
 * Gaussian model, at draws like its posterior's. With "stan", as CmdStan's four joined chains. */
#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void write_header(size_t n, bool stan)
{
    fputs(stan ? "# method = sample (Default)\nlp__," : "", stdout);
    for (size_t i = 1; i <= n; i++)
        printf("log_lik.%zu%c", i, i < n ? ',' : '\n');
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    const size_t draws = strtoul(argv[1], NULL, 10), n = strtoul(argv[2], NULL, 10);
    const bool stan = argc > 4;
    double *y = calloc(n, sizeof *y), shift = 0, width = 0;
    if (!y)
        return 1;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "data", "", 0);
    for (size_t i = 0; i < n; i++)
        y[i] = gsl_ran_tdist(rng, 5);
    rng = emd_stream_start(&stream, strtoul(argv[3], NULL, 10), "draws", "", 0);
    const double memory = stan ? 0.6 : 0, kick = sqrt((1 - memory * memory) / (double)n);
    for (size_t draw = 0; draw < draws; draw++) {
        if (draw == 0 || (stan && 4 * draw % draws == 0))
            write_header(n, stan);
        shift = memory * shift + gsl_ran_gaussian(rng, kick);
        width = memory * width + gsl_ran_gaussian(rng, kick);
        const double sd = 1.3 * exp(width), peak = -log(sd * sqrt(2 * M_PI));
        fputs(stan ? "0," : "", stdout);
        for (size_t i = 0; i < n; i++)
            printf("%.6g%c", peak - pow((y[i] - shift) / sd, 2) / 2, i + 1 < n ? ',' : '\n');
    }
    free(y);
    return 0;
}
