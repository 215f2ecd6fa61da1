/* The input is a model, and also a file of models. Whatever parses is evaluated too, with one
 * output and with two in groups. */
#include "fuzz.h"

#include <emd/model_set.h>
#include <stdlib.h>
#include <string.h>

static void predict(const emd_model *model, const emd_table *rows)
{
    emd_error err;
    double predictions[6], scales[6];
    double *parameters = calloc(model->parameter_count + 1, sizeof *parameters);
    for (size_t j = 0; j < model->parameter_count; j++)
        parameters[j] = 1 - 1.5 * (double)j;
    /* Differential equations may refuse the rows' times. */
    if (emd_model_predict(model, parameters, rows, predictions, scales, &err) &&
        (err.cause != EMD_BAD_DATA || !strstr(err.message, "time")))
        abort();
    free(parameters);
}

static void try_models(const char *text, const char *observed, const char *group)
{
    static char table[] = "x,a b,g,y,z\n-1,1,p,1,2\n0,1,q,2,3\n2.5,2,p,3,5\n";
    const emd_model_request request = {.models = {1, &text}, .observed = observed, .group = group};
    emd_error err;
    emd_model_set set = {0};
    emd_table *rows = NULL;
    FILE *in = fmemopen(table, strlen(table), "r");
    emd_reader *reader = emd_reader_open(in, "table", NULL, &err);
    if (emd_model_set_parse(&set, &request, reader, &err) == 0)
        rows = emd_model_set_read(&set, reader, false, &err);
    for (size_t m = 0; rows && m < set.count; m++)
        predict(set.models[m], rows);
    emd_table_free(rows);
    emd_model_set_free(&set);
    emd_reader_close(reader);
    fclose(in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (*text != '@') { /* which would open any file */
        try_models(text, "y", NULL);
        try_models(text, "y,z", "g");
    }
    free(text);

    FILE *file = tmpfile();
    if (!file || fwrite(data, 1, size, file) < size || fseek(file, 0, SEEK_SET))
        abort();
    char name[32];
    snprintf(name, sizeof name, "@/dev/fd/%d", fileno(file));
    try_models(name, "y", NULL);
    fclose(file);
    return 0;
}
