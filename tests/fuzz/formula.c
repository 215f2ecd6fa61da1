/* A formula that parses is evaluated too. */
#include "fuzz.h"

#include <emd/formula.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const double x[] = {-1, 0, 2.5}, parameters[EMD_MAX_FORMULA_PARAMETERS] = {1, -2, 0.5};
    const emd_column columns[] = {{"x", .values = x}, {"a b", .values = x}};
    const emd_table rows = {.rows = 3, .width = 2, .columns = columns};
    const emd_model_setup setup = {.column_count = 2, .columns = (const char *const[]){"x", "a b"}};
    emd_error err;
    double predictions[3], scales[3];
    char *text = strndup((const char *)data, size);
    emd_model *model = emd_model_parse(text, &setup, &err);
    if (model && emd_model_predict(model, parameters, &rows, predictions, scales, &err))
        abort();
    emd_model_free(model);
    free(text);
    return 0;
}
