#include <emd/studies.h>

#include "core/memory.h"
#include "study/experiment.h"

#include <emd/pyloric.h>
#include <emd/random.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_SD, INPUT_TAU, WIDTH, CONDITIONS };
static const char *const condition_names[CONDITIONS] = {"input_sd", "input_tau", "width"};

/* The candidates have no input and no noise, so their traces serve every experiment. */
typedef struct {
    emd_pyloric_conditions conditions;
    emd_pyloric *cells;
    size_t longest;
    double *traces; /* 2 x longest */
    double *noise;
} study;

static int draw_conditions(const study *s, emd_experiment *experiment, emd_recording *recording,
                           emd_error *err)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, experiment->seed, "conditions", "", 0);
    const size_t truth = gsl_rng_uniform_int(rng, 2);
    double *drawn = experiment->conditions;
    drawn[INPUT_SD] = emd_distribution_draw(&s->conditions.input_sd, rng);
    drawn[INPUT_TAU] = emd_distribution_draw(&s->conditions.input_tau, rng);
    drawn[WIDTH] = emd_distribution_draw(&s->conditions.width, rng);
    experiment->truth = emd_pyloric_cell_name(s->cells, truth);
    *recording = (emd_recording){.cell = truth,
                                 .input_sd = drawn[INPUT_SD],
                                 .input_tau = drawn[INPUT_TAU],
                                 .electrode = {s->conditions.noise, drawn[WIDTH], true}};
    for (size_t i = 0; i < CONDITIONS; i++)
        if (!(drawn[i] >= 0 && drawn[i] < INFINITY))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "experiment %" PRIu64 ": %s was drawn as %g",
                            experiment->number, condition_names[i], drawn[i]);
    return 0;
}

/* A batch fails as one, so its recordings are then made singly to find the one at fault. */
static int record(const study *s, size_t count, const emd_experiment *experiments,
                  emd_recording *recordings, const char *purpose, size_t length, double *readings,
                  emd_error *err)
{
    for (size_t i = 0; i < count; i++) {
        recordings[i].seed = emd_seed_derive(experiments[i].seed, purpose, "", 0);
        recordings[i].readings = readings + i * length;
    }
    if (emd_pyloric_record(s->cells, count, recordings, length, NULL, err) == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (emd_pyloric_record(s->cells, 1, &recordings[i], length, NULL, err))
            return EMD_FAIL_IN(err, "experiment %" PRIu64, experiments[i].number);
    return -1;
}

static int simulate_into(const study *s, size_t count, emd_experiment *experiments, double *data,
                         emd_error *err)
{
    const size_t length = s->conditions.length, test_length = s->conditions.test_length;
    double *tests = data + count * length;
    emd_recording recordings[EMD_PYLORIC_BATCH];
    for (size_t i = 0; i < count; i++)
        if (draw_conditions(s, &experiments[i], &recordings[i], err))
            return -1;
    if (record(s, count, experiments, recordings, "data", length, data, err) ||
        record(s, count, experiments, recordings, "test", test_length, tests, err))
        return -1;
    for (size_t i = 0; i < count; i++)
        for (size_t model = 0; model < 2; model++) {
            const double *trace = s->traces + model * s->longest;
            if (add_gaussian_model(&experiments[i], emd_pyloric_cell_name(s->cells, model), NAN,
                                   (data_set){length, data + i * length, trace},
                                   (data_set){test_length, tests + i * test_length, trace},
                                   s->noise, err))
                return EMD_FAIL_IN(err, "experiment %" PRIu64, experiments[i].number);
        }
    return 0;
}

static int simulate(const void *context, size_t count, emd_experiment *experiments, emd_error *err)
{
    const study *s = context;
    double *data =
        allocate(count * (s->conditions.length + s->conditions.test_length), sizeof *data, err);
    const int status = data ? simulate_into(s, count, experiments, data, err) : -1;
    free(data);
    return status;
}

static void release(void *context)
{
    study *s = context;
    emd_pyloric_close(s->cells);
    free(s->traces);
    free(s->noise);
    free(s);
}

static int prepare(study *s, emd_error *err)
{
    const emd_pyloric_timing timing = EMD_PYLORIC_TIMING;
    if (check_study_length(s->conditions.length, err) ||
        check_study_length(s->conditions.test_length, err) ||
        !(s->cells = emd_pyloric_open(&timing, 2, s->conditions.cells, err)))
        return -1;
    if (strcmp(emd_pyloric_cell_name(s->cells, 0), emd_pyloric_cell_name(s->cells, 1)) == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the two candidates are the same cell");
    if (!(s->traces = allocate(2 * s->longest, sizeof *s->traces, err)) ||
        !(s->noise = gaussian_noise(s->conditions.length, err)))
        return -1;
    return emd_pyloric_predict(s->cells, s->longest, s->traces, err);
}

int emd_design_pyloric(emd_design *design, const emd_pyloric_conditions *conditions, emd_error *err)
{
    study *s = allocate(1, sizeof *s, err);
    if (!s)
        return -1;
    *s = (study){*conditions, .longest = larger(conditions->length, conditions->test_length)};
    *design =
        (emd_design){simulate, s, release, EMD_PYLORIC_BATCH, CONDITIONS, condition_names, true};
    if (prepare(s, err) == 0)
        return 0;
    emd_design_free(design);
    return -1;
}
