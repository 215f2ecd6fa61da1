#include <emd/ppf.h>

#include "core/memory.h"

#include <stdlib.h>

int emd_candidate_from_prediction(emd_candidate *candidate, const char *name,
                                  emd_prediction *prediction, const double *observed, size_t n,
                                  const double *noise, emd_error *err)
{
    const size_t count = prediction->count;
    *candidate = (emd_candidate){0};
    double *losses = allocate(count + n, sizeof *losses, err);
    if (!losses)
        return -1;
    const emd_loss_facts facts = emd_prediction_facts(prediction, observed, losses);
    int status = emd_prediction_losses(prediction, observed, losses, err);
    if (status == 0)
        status = emd_prediction_synthetic_losses(prediction, n, noise, losses + count, err);
    if (status == 0)
        status = emd_candidate_from_facts(candidate, name, count, losses, n, losses + count, &facts,
                                          NULL, err);
    else
        emd_error_prefix(err, "model \"%.100s\"", name);
    free(losses);
    return status;
}
