/* criteria-evidence SEEDS LIVE [LANDSCAPE]: the evidence's actual errors beside those that it
 * reports, and its cost, on likelihoods whose evidence is known. */
#include "../unit/landscapes.h"
#include "core/memory.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static int survey(const landscape *land, size_t seeds, size_t live, emd_error *err)
{
    double bias = 0, squares = 0, reported = 0, calls = 0;
    size_t flagged = 0;
    const double started = omp_get_wtime(), n = (double)seeds;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const emd_inference problem = inference_on(land);
        emd_posterior posterior;
        const int status = emd_evidence_sample(&problem, live, EMD_DEFAULT_DLOGZ, 0, &posterior,
                                               &(emd_context){.seed = seed}, err);
        const double error = posterior.log_evidence - log(land->evidence);
        bias += error / n;
        squares += error * error / n;
        reported += posterior.error / n;
        calls += (double)posterior.calls / n;
        flagged += posterior.mixed_poorly;
        emd_posterior_free(&posterior);
        if (status)
            return -1;
    }
    printf("%-34s bias %+.3f  rms %.3f  reported %.3f %9.0f calls %7.3f s%s\n", land->name, bias,
           sqrt(squares), reported, calls, (omp_get_wtime() - started) / n,
           flagged ? "  (warned)" : "");
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    emd_error err;
    for (size_t i = 0; i < COUNT_OF(landscapes); i++)
        if ((argc == 3 || strtoul(argv[3], NULL, 10) == i) &&
            survey(&landscapes[i], strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10), &err)) {
            fprintf(stderr, "criteria-evidence: %s\n", err.message);
            return 1;
        }
    return 0;
}
