#include <emd/blackbody.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/vector.h"
#include "sim/poisson.h"
#include "sim/traces.h"

#include <emd/random.h>
#include <stdlib.h>

const char *const emd_radiation_law_names[] = {"planck", "rayleigh-jeans", NULL};

INLINE double fourth_power(double x)
{
    return (x * x) * (x * x);
}

VECTORISED static void planck(double temperature, size_t n, const double *lambda, double *radiance)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        radiance[i] = EMD_PLANCK_C1 / (fourth_power(lambda[i]) * lambda[i] *
                                       expm1(EMD_PLANCK_C2 / (lambda[i] * temperature)));
}

VECTORISED static void rayleigh_jeans(double temperature, size_t n, const double *lambda,
                                      double *radiance)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        radiance[i] = EMD_RAYLEIGH_JEANS_C3 * temperature / fourth_power(lambda[i]);
}

void emd_blackbody_radiance(emd_radiation_law law, double temperature, size_t n,
                            const double *wavelengths, double *radiance)
{
    if (law == EMD_PLANCK)
        planck(temperature, n, wavelengths, radiance);
    else
        rayleigh_jeans(temperature, n, wavelengths, radiance);
}

static int check_settings(const emd_blackbody *body, size_t n, emd_error *err)
{
    if (n < 2)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a spectrum needs at least 2 wavelengths");
    if (!(body->shortest > 0 && body->shortest < body->longest))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the window must run from a positive wavelength to a longer one, "
                        "not from %g to %g um",
                        body->shortest, body->longest);
    if (!(body->temperature > 0 && body->scale > 0 && isfinite(body->bias)))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the temperature and the scale must be positive, and the bias finite");
    return 0;
}

typedef struct {
    const emd_blackbody *body;
    size_t n;
    bool noisy;
    uint64_t seed;
    double *wavelengths, *readings;
} spectrum;

static int observe_block(void *context, size_t first, size_t count, emd_error *err)
{
    const spectrum *s = context;
    const emd_blackbody *body = s->body;
    const double spacing = (body->longest - body->shortest) / (double)(s->n - 1);
    for (size_t i = first; i < first + count; i++)
        s->wavelengths[i] = i + 1 < s->n ? body->shortest + (double)i * spacing : body->longest;
    emd_blackbody_radiance(body->law, body->temperature, count, s->wavelengths + first,
                           s->readings + first);
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, s->seed, "photons", "", first);
    for (size_t i = first; i < first + count; i++) {
        const double mean = body->scale * s->readings[i];
        if (!isfinite(mean))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the radiance at %g um overflows",
                            s->wavelengths[i]);
        s->readings[i] =
            (s->noisy ? poisson_draw(rng, mean) / body->scale : s->readings[i]) + body->bias;
    }
    return 0;
}

int emd_blackbody_observe(const emd_blackbody *body, size_t n, const gsl_rng *rng,
                          double *wavelengths, double *readings, emd_error *err)
{
    if (check_settings(body, n, err))
        return -1;
    spectrum s = {.body = body, .n = n, .noisy = rng != NULL};
    s.seed = rng ? (uint64_t)(gsl_rng_uniform(rng) * 0x1p53) : 0;
    s.wavelengths = wavelengths;
    s.readings = readings;
    return run_blocks(n, observe_block, &s, err);
}

int emd_blackbody_write(const emd_blackbody *body, size_t n, bool noisy, emd_writer *writer,
                        emd_context *context, emd_error *err)
{
    static const char *const names[] = {"lambda_um", "radiance"};
    USE_THREADS_OF(context);
    if (check_length(n, err))
        return -1;
    double *wavelengths = allocate(2 * n, sizeof *wavelengths, err);
    if (!wavelengths)
        return -1;
    double *readings = wavelengths + n;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, context_seed(context), "photons", "", 0);
    int status = emd_blackbody_observe(body, n, noisy ? rng : NULL, wavelengths, readings, err);
    if (status == 0) {
        record_unit(writer, names[0], "um");
        record_unit(writer, names[1], "kW/(m^2 sr nm)");
        emd_writer_columns(writer, COUNT_OF(names), names);
        const emd_series series[] = {{.values = wavelengths, .stride = 1},
                                     {.values = readings, .stride = 1}};
        emd_writer_rows(writer, n, series);
        status = emd_writer_check(writer, err);
    }
    free(wavelengths);
    return status;
}
