/* The calls that do a whole filter's work, as a C program makes them. */
#include "check.h"

#include <emd/calibration_run.h>
#include <emd/judgement.h>
#include <emd/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 400, EXPERIMENTS = 24, TABLE_BYTES = 8192 };

static const emd_loss gaussian = {EMD_GAUSSIAN, 0};

static bool stop_half_way(void *data, double done)
{
    *(double *)data = done;
    return done < 0.5;
}

/* A sine of amplitude 5 in noise of scale 1: the flat model loses ln sqrt(13.5) = 1.3 nats. */
static int judge_sine(emd_judgement *judgement, const emd_judging *settings, emd_context *context,
                      emd_error *err)
{
    static double observed[ROWS], sine[ROWS], flat[ROWS];
    emd_stream stream;
    emd_loss_noise_draws(&gaussian, emd_stream_start(&stream, 1, "data", "", 0), ROWS, observed);
    for (size_t i = 0; i < ROWS; i++) {
        sine[i] = 5 * sin((double)i);
        observed[i] += sine[i];
    }
    emd_prediction_table table = {.rows = ROWS, .observed = observed};
    cr_assert(emd_prediction_table_add(&table, "sine", err));
    cr_assert(emd_prediction_table_add(&table, "flat", err));
    table.models[0].prediction.values = sine;
    table.models[1].prediction.values = flat;
    const int status = emd_judge_predictions(judgement, &table, settings, context, err);
    emd_prediction_table_free(&table);
    return status;
}

Test(judgement, one_call_goes_from_predictions_to_verdicts)
{
    emd_error err;
    emd_judgement judgement;
    assert_ok(judge_sine(&judgement, NULL, NULL, &err));
    const emd_candidate *models = judgement.candidates.items;
    assert_near(models[1].observed.mean - models[0].observed.mean, log(13.5) / 2, 0.15);
    cr_assert(judgement.verdicts[0].outcome == EMD_KEPT);
    cr_assert(judgement.verdicts[1].outcome == EMD_REJECTED && judgement.verdicts[1].by == 0);
    emd_judgement_free(&judgement);
}

Test(judgement, can_be_cancelled)
{
    emd_error err;
    emd_judgement judgement;
    double done = 0;
    emd_context context = {.progress = stop_half_way, .data = &done};
    cr_assert(judge_sine(&judgement, NULL, &context, &err) == -1);
    cr_assert(err.cause == EMD_CANCELLED && done < 0.6);
    emd_judgement_free(&judgement);
}

static int simulate(const void *data, size_t count, emd_experiment *experiments, emd_error *err)
{
    (void)data;
    for (emd_experiment *e = experiments; e < experiments + count; e++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, e->seed, "losses", "", 0);
        for (size_t m = 0; m < 2; m++) {
            emd_model_losses *model = emd_loss_table_model(&e->losses, m ? "b" : "a", err);
            for (size_t source = 0; source < EMD_SOURCES; source++)
                emd_loss_noise_draws(&gaussian, rng, 50,
                                     emd_losses_extend(&model->sets[source], 50, err));
        }
    }
    return 0;
}

static int make_panel(void *data, size_t panel, emd_design *design, char *label, emd_error *err)
{
    (void)data;
    (void)err;
    *design = (emd_design){.simulate = simulate, .batch = 5};
    snprintf(label, EMD_LABEL_SIZE, "panel %zu", panel);
    return 0;
}

static int record_seed(void *seed, emd_writer *writer, emd_error *err)
{
    emd_writer_record(writer, "settings");
    emd_writer_quantity(writer, "seed", *(const double *)seed);
    return emd_writer_check(writer, err);
}

Test(judgement, a_cancelled_calibration_resumes_to_the_same_bytes)
{
    emd_error err;
    char path[] = "calibration-XXXXXX";
    static char unbroken[TABLE_BYTES], resumed[TABLE_BYTES];
    const double c = 0.25;
    double seed = 7;
    emd_calibration_run run = {.calibration = {.c_count = 1, .c = &c, .paths = 64},
                               .experiments = EXPERIMENTS,
                               .path = path,
                               .describe = record_seed,
                               .data = &seed,
                               .stream = fmemopen(unbroken, sizeof unbroken, "w")};
    assert_ok(emd_run_panels(&run, 2, make_panel, &(emd_context){.seed = 7, .threads = 1}, &err));
    fclose(run.stream);
    run.stream = NULL;

    FILE *file = fdopen(mkstemp(path), "r");
    double done = 0;
    emd_context stopping = {.seed = 7, .progress = stop_half_way, .data = &done};
    cr_expect(emd_run_panels(&run, 2, make_panel, &stopping, &err) == -1 &&
              err.cause == EMD_CANCELLED);
    cr_expect(emd_check_no_run(path, &err) == -1);
    run.resume = true;
    seed = 8;
    cr_expect(emd_run_panels(&run, 2, make_panel, &(emd_context){.seed = 8}, &err) == -1 &&
              strstr(err.message, "other settings"));
    seed = 7;
    cr_expect(emd_run_panels(&run, 2, make_panel, &(emd_context){.seed = 7, .threads = 3}, &err) ==
              0);
    cr_expect(fread(resumed, 1, sizeof resumed - 1, file) > 0);
    fclose(file);
    unlink(path);
    cr_assert(strstr(unbroken, "panel 1\n# end\n"));
    cr_assert(strcmp(resumed, unbroken) == 0);
}
