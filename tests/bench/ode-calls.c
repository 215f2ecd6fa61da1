/* ode-calls DATA OUTPUTS MODEL PARAMETER...: microseconds for one solution and its likelihood. */
#include <emd/model_set.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_PARAMETERS = 16, BATCH = 20 };

static double time_solutions(const emd_likelihood *likelihood, double *parameters)
{
    const clock_t started = clock();
    size_t calls = 0;
    while (clock() - started < CLOCKS_PER_SEC / 4)
        for (int i = 0; i < BATCH; i++, calls++) {
            parameters[0] *= 1 + 1e-12; /* or the last solution would serve */
            if (!isfinite(emd_likelihood_total(likelihood, 0, parameters)))
                return NAN;
        }
    return (double)(clock() - started) / CLOCKS_PER_SEC / (double)calls * 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 5 || argc > 4 + MOST_PARAMETERS)
        return 2;
    double parameters[MOST_PARAMETERS] = {0};
    for (int i = 4; i < argc; i++)
        parameters[i - 4] = strtod(argv[i], NULL);
    const char *model = argv[3];
    const emd_model_request request = {.models = {1, &model}, .observed = argv[2]};
    emd_error err;
    emd_model_set set = {0};
    emd_table *data = emd_model_set_load(&set, &request, argv[1], &err);
    emd_likelihood *likelihood = data ? emd_likelihood_new(set.models[0], data, 1, &err) : NULL;
    const int status = likelihood ? 0 : 1;
    if (likelihood)
        printf("%g\n", time_solutions(likelihood, parameters));
    else
        fprintf(stderr, "ode-calls: %s\n", err.message);
    emd_likelihood_free(likelihood);
    emd_table_free(data);
    emd_model_set_free(&set);
    return status;
}
