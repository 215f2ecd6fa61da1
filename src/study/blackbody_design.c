#include <emd/studies.h>

#include "core/memory.h"
#include "study/experiment.h"

#include <emd/radiation.h>
#include <emd/random.h>
#include <inttypes.h>
#include <stdlib.h>

enum { SCALE, BIAS, TEMPERATURE, SHORTEST, SPAN, CONDITIONS };
static const char *const condition_names[CONDITIONS] = {"scale", "bias", "temperature", "shortest",
                                                        "span"};

/* Three independent spectra: one to fit to, one for B, and one for bconf. */
enum { FIT, DATA, TEST, SPECTRA };

typedef struct {
    emd_blackbody_conditions conditions;
    size_t lengths[SPECTRA];
    double *noise;
} study;

typedef struct {
    double *wavelengths, *readings, *predicted;
} spectrum;

static emd_blackbody draw_body(const emd_blackbody_conditions *conditions,
                               emd_experiment *experiment)
{
    const emd_distribution *const laws[CONDITIONS] = {&conditions->scale, &conditions->bias,
                                                      &conditions->temperature,
                                                      &conditions->shortest, &conditions->span};
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, experiment->seed, "conditions", "", 0);
    const emd_radiation_law truth = (emd_radiation_law)gsl_rng_uniform_int(rng, 2);
    double *drawn = experiment->conditions;
    for (size_t i = 0; i < CONDITIONS; i++)
        drawn[i] = emd_distribution_draw(laws[i], rng);
    experiment->truth = emd_radiation_law_names[truth];
    return (emd_blackbody){truth,           drawn[TEMPERATURE],
                           drawn[SHORTEST], drawn[SHORTEST] + drawn[SPAN],
                           drawn[SCALE],    drawn[BIAS]};
}

static int fit(const study *s, emd_radiation_law law, const spectrum *to, double *temperature,
               double *sigma, emd_error *err)
{
    const size_t n = s->lengths[FIT];
    if (!s->conditions.temperature_is_known)
        return emd_radiation_fit(law, n, to->wavelengths, to->readings, temperature, sigma, err);
    emd_blackbody_radiance(law, *temperature, n, to->wavelengths, to->predicted);
    for (size_t i = 0; i < n; i++)
        to->predicted[i] -= to->readings[i];
    return emd_loss_fit_scale(&(emd_loss){EMD_GAUSSIAN, 0}, n, to->predicted, sigma, err);
}

static int simulate_one(const study *s, emd_experiment *experiment, double *room, emd_error *err)
{
    const emd_blackbody body = draw_body(&s->conditions, experiment);
    spectrum spectra[SPECTRA];
    for (size_t i = 0; i < SPECTRA; room += 3 * s->lengths[i++]) {
        spectra[i].wavelengths = room;
        spectra[i].readings = room + s->lengths[i];
        spectra[i].predicted = room + 2 * s->lengths[i];
        emd_stream stream;
        if (emd_blackbody_observe(&body, s->lengths[i],
                                  emd_stream_start(&stream, experiment->seed, "photons", "", i),
                                  spectra[i].wavelengths, spectra[i].readings, err))
            return -1;
    }
    for (emd_radiation_law law = EMD_PLANCK; law <= EMD_RAYLEIGH_JEANS; law++) {
        double temperature = body.temperature, sigma;
        if (fit(s, law, &spectra[FIT], &temperature, &sigma, err))
            return -1;
        data_set sets[SPECTRA];
        for (size_t i = DATA; i < SPECTRA; i++) {
            emd_blackbody_radiance(law, temperature, s->lengths[i], spectra[i].wavelengths,
                                   spectra[i].predicted);
            sets[i] = (data_set){s->lengths[i], spectra[i].readings, spectra[i].predicted};
        }
        if (add_gaussian_model(experiment, emd_radiation_law_names[law], sigma, sets[DATA],
                               sets[TEST], s->noise, err))
            return -1;
    }
    return 0;
}

static int simulate(const void *context, size_t count, emd_experiment *experiments, emd_error *err)
{
    const study *s = context;
    double *room =
        allocate(3 * (s->lengths[FIT] + s->lengths[DATA] + s->lengths[TEST]), sizeof *room, err);
    int status = room ? 0 : -1;
    for (size_t i = 0; status == 0 && i < count; i++)
        if (simulate_one(s, &experiments[i], room, err))
            status = EMD_FAIL_IN(err, "experiment %" PRIu64, experiments[i].number);
    free(room);
    return status;
}

static void release(void *context)
{
    study *s = context;
    free(s->noise);
    free(s);
}

int emd_design_blackbody(emd_design *design, const emd_blackbody_conditions *conditions,
                         emd_error *err)
{
    const study plan = {
        *conditions, {conditions->fit_length, conditions->length, conditions->test_length}, NULL};
    for (size_t i = 0; i < SPECTRA; i++)
        if (check_study_length(plan.lengths[i], err))
            return -1;
    study *s = allocate(1, sizeof *s, err);
    if (!s)
        return -1;
    *s = plan;
    *design = (emd_design){simulate, s, release, 1, CONDITIONS, condition_names, true};
    if ((s->noise = gaussian_noise(conditions->length, err)))
        return 0;
    emd_design_free(design);
    return -1;
}
