#include <emd/calibrate.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/ordered.h"
#include "core/sort.h"
#include "core/statistics.h"
#include "emd/process_together.h"

#include <emd/compare.h>
#include <emd/random.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Batches per thread that may wait for a slow one. They hold no losses by then. */
enum { BACKLOG = 64 };

void emd_design_free(emd_design *design)
{
    if (design->release)
        design->release(design->context);
    *design = (emd_design){0};
}

/* Adding, multiplying by an odd number and x ^= x >> k each permute the 31-bit numbers. */
uint64_t emd_experiment_seed(uint64_t seed, uint64_t number)
{
    const uint64_t mask = 0x7fffffff;
    uint64_t x = number;
    for (uint64_t round = 0; round < 3; round++) {
        x = (x + emd_seed_derive(seed, "experiments", "", round)) * 0x2c1b3c6d & mask;
        x ^= x >> 15;
    }
    return x;
}

/* Leave only the two models to compare in the table, in order. */
static int choose_pair(const emd_calibration *calibration, emd_loss_table *losses, emd_error *err)
{
    const char *const names[] = {calibration->first, calibration->second};
    if (!calibration->first && losses->count != 2)
        return EMD_FAIL_FOR("pair", err, EMD_BAD_DATA,
                            "there are losses of %zu model%s, not two (keep an experiment's rows "
                            "together, or choose two among more)",
                            losses->count, losses->count == 1 ? "" : "s");
    for (size_t i = 0; i < 2; i++) {
        size_t at = i;
        while (names[i] && at < losses->count && strcmp(losses->models[at].name, names[i]) != 0)
            at++;
        if (at >= losses->count)
            return EMD_FAIL(err, EMD_BAD_DATA, "there are no losses of model \"%.100s\"", names[i]);
        const emd_model_losses chosen = losses->models[at];
        losses->models[at] = losses->models[i];
        losses->models[i] = chosen;
    }
    while (losses->count > 2)
        emd_loss_table_remove(losses, losses->count - 1);
    return 0;
}

/* Uses up the test losses. */
static int judge_on_test_set(emd_experiment *experiment, emd_error *err)
{
    emd_model_losses *models = experiment->losses.models;
    emd_losses *a = &models[0].sets[EMD_TEST], *b = &models[1].sets[EMD_TEST];
    if (a->count == 0 || a->count != b->count)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "model \"%.100s\" has %zu test losses and \"%.100s\" has %zu: both need "
                        "the same test set",
                        models[0].name, a->count, models[1].name, b->count);
    experiment->test_risks[0] = mean_of(a->count, a->values);
    experiment->test_risks[1] = mean_of(b->count, b->values);
    experiment->bconf = experiment->test_risks[0] < experiment->test_risks[1];
    emd_losses_free(a);
    emd_losses_free(b);
    return 0;
}

static void choose_method(const emd_calibration *calibration, emd_experiment *experiment)
{
    emd_loss_facts *a = &experiment->losses.models[0].facts;
    emd_loss_facts *b = &experiment->losses.models[1].facts;
    double unit = calibration->resolution ? 1 : EMD_UNIT_OF_SPREAD;
    if (calibration->unit > 0)
        unit = calibration->unit;
    else if (a->unit > 0 && a->unit == b->unit)
        unit = a->unit;
    a->unit = b->unit = unit;
    experiment->method = (emd_method){
        .unit = unit, .matched = !calibration->resolution, .resolution = calibration->resolution};
}

/* B at `count` values of c. `risks` has room for both models' at each, and for one more set. */
static int hold_contests(const emd_calibration *calibration, const emd_candidate pair[2],
                         size_t first, size_t count, uint64_t seed, double *risks, double *bemd,
                         emd_error *err)
{
    const size_t paths = calibration->paths;
    for (size_t m = 0; m < 2; m++) {
        emd_candidate candidate = pair[m];
        candidate.facts.unit = emd_unit_of(2, pair, calibration->resolution);
        if (sample_risks_together(&candidate, count, calibration->c + first, paths,
                                  calibration->resolution, seed, risks + m * count * paths, err))
            return -1;
    }
    for (size_t set = 0; set < 2 * count; set++)
        sort_values(paths, risks + set * paths, risks + 2 * count * paths);
    for (size_t k = 0; k < count; k++)
        bemd[first + k] =
            emd_contest_of(paths, risks + k * paths, paths, risks + (count + k) * paths).b;
    return 0;
}

/* B at each c, as emd_compare() gives it. */
static int find_bemd(const emd_calibration *calibration, const emd_candidate pair[2], double *bemd,
                     emd_context *context, emd_error *err)
{
    const size_t total = calibration->c_count;
    const emd_sampling sampling = {1, calibration->paths, calibration->resolution};
    if (emd_check_sampling(&sampling, err) || emd_check_comparable(2, pair, err))
        return -1;
    const size_t sets = 2 * smaller(total, MOST_TOGETHER) + 1;
    double *risks = allocate(sets * calibration->paths, sizeof *risks, err);
    int status = risks ? 0 : -1;
    for (size_t first = 0; status == 0 && first < total; first += MOST_TOGETHER) {
        const size_t count = smaller(MOST_TOGETHER, total - first);
        status = hold_contests(calibration, pair, first, count, context->seed, risks, bemd, err);
        if (status == 0)
            status = emd_context_advance(context, (double)count / (double)total, err);
    }
    free(risks);
    return status;
}

static int judge(const emd_calibration *calibration, emd_experiment *experiment,
                 emd_context *context, emd_error *err)
{
    if (experiment->bemd)
        return 0;
    if (choose_pair(calibration, &experiment->losses, err) || judge_on_test_set(experiment, err))
        return -1;
    experiment->bemd = allocate(calibration->c_count, sizeof(double), err);
    if (!experiment->bemd)
        return -1;
    choose_method(calibration, experiment);
    emd_candidates candidates = {0};
    int status = emd_candidates_take_losses(&candidates, &experiment->losses, NULL, err);
    if (status == 0)
        status = find_bemd(calibration, candidates.items, experiment->bemd, context, err);
    emd_candidates_free(&candidates);
    return status;
}

typedef struct {
    const emd_calibration *calibration;
    const emd_design *design;
    uint64_t first, stride;
    size_t count, batch_size;
    emd_context *context;
} run;

/* Experiments that are simulated together. If fewer than all are judged, `failure` says why. */
typedef struct {
    size_t count, judged;
    emd_error failure;
    emd_experiment experiments[];
} batch;

static int run_batch(void *data, size_t index, void *result, emd_error *err)
{
    const run *r = data;
    batch *b = result;
    const size_t start = index * r->batch_size;
    b->count = smaller(r->batch_size, r->count - start);
    for (size_t i = 0; i < b->count; i++) {
        b->experiments[i].number = r->first + (start + i) * r->stride;
        b->experiments[i].seed =
            emd_experiment_seed(context_seed(r->context), b->experiments[i].number);
    }
    if (r->design->simulate(r->design->context, b->count, b->experiments, err))
        return -1;
    for (; b->judged < b->count; b->judged++) {
        emd_experiment *experiment = &b->experiments[b->judged];
        emd_context step = emd_context_step(r->context, 1 / (double)r->count);
        step.seed = experiment->seed;
        if (judge(r->calibration, experiment, &step, &b->failure)) {
            emd_error_prefix(&b->failure, "experiment %" PRIu64, experiment->number);
            break;
        }
    }
    return 0;
}

static int report_batch(void *data, void *result, emd_error *err)
{
    const emd_calibration *calibration = ((const run *)data)->calibration;
    const batch *b = result;
    for (size_t i = 0; i < b->judged; i++)
        if (calibration->report(calibration->data, &b->experiments[i], err))
            return -1;
    if (b->judged == b->count)
        return 0;
    *err = b->failure;
    return -1;
}

static void release_batch(void *result)
{
    batch *b = result;
    for (size_t i = 0; i < b->count; i++) {
        emd_loss_table_free(&b->experiments[i].losses);
        free(b->experiments[i].bemd);
    }
}

int emd_calibrate(const emd_calibration *calibration, const emd_design *design, uint64_t first,
                  uint64_t stride, size_t count, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (count == 0)
        return 0;
    run r = {calibration, design, first, stride, count, larger(design->batch, 1), context};
    const ordered_tasks tasks = {.result_size =
                                     sizeof(batch) + r.batch_size * sizeof(emd_experiment),
                                 .backlog = BACKLOG,
                                 .work = run_batch,
                                 .deliver = report_batch,
                                 .release = release_batch};
    return run_ordered_tasks(&tasks, &r, (count + r.batch_size - 1) / r.batch_size, err);
}
