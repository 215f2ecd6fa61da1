/* Losses on new observations, which had no part in the fits or in their scales. */
#include <emd/prediction_table.h>

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static int add_test_losses(const emd_prediction_table *table, const emd_prediction_table *test,
                           size_t model, double *terms, double *sums, emd_error *err)
{
    memset(sums, 0, test->rows * sizeof *sums);
    for (size_t k = 0; k < emd_prediction_table_outputs(table); k++) {
        const emd_prediction known =
            emd_prediction_table_part(table, &table->models[model].prediction, k);
        emd_prediction part = emd_prediction_table_part(test, &test->models[model].prediction, k);
        part.loss = known.loss;
        if (!known.scales) {
            part.scale = known.scale;
            part.scales = NULL;
        } else if (!test->models[model].prediction.scales) {
            return EMD_FAIL(err, EMD_BAD_DATA, "its scale varies by row, and these rows have none");
        }
        if (emd_prediction_losses(&part, test->observed + k * test->rows, terms, err))
            return -1;
        for (size_t i = 0; i < test->rows; i++)
            sums[i] += terms[i];
    }
    return 0;
}

int emd_prediction_table_test(const emd_prediction_table *table, const emd_prediction_table *test,
                              emd_loss_table *losses, emd_error *err)
{
    if (test->count != table->count ||
        emd_prediction_table_outputs(test) != emd_prediction_table_outputs(table))
        return EMD_FAIL(err, EMD_BAD_DATA, "it has other models or outputs than the data");
    double *terms = allocate(test->rows, sizeof *terms, err);
    int status = terms ? 0 : -1;
    for (size_t i = 0; status == 0 && i < table->count; i++) {
        double *sums = emd_losses_extend(&losses->models[i].sets[EMD_TEST], test->rows, err);
        if (!sums || add_test_losses(table, test, i, terms, sums, err))
            status = EMD_FAIL_IN(err, "model \"%.100s\"", table->models[i].name);
    }
    free(terms);
    return status;
}
