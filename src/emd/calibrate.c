#include <emd/calibrate.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"

#include <emd/compare.h>
#include <emd/random.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

/* Leave the two models to compare, in order, at the front of the table. */
static int choose_pair(const emd_calibration *calibration, emd_loss_table *losses, emd_error *err)
{
    const char *const names[] = {calibration->first, calibration->second};
    if (!calibration->first && losses->count != 2)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "there are losses of %zu model%s, not two (keep an experiment's rows "
                        "together; --pair chooses among more)",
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
    return 0;
}

static int judge_on_test_set(emd_experiment *experiment, emd_error *err)
{
    const emd_model_losses *models = experiment->losses.models;
    const emd_losses *a = &models[0].sets[EMD_TEST], *b = &models[1].sets[EMD_TEST];
    if (a->count == 0 || a->count != b->count)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "model \"%.100s\" has %zu test losses and \"%.100s\" has %zu: both need "
                        "the same test set",
                        models[0].name, a->count, models[1].name, b->count);
    experiment->test_risks[0] = mean_of(a->count, a->values);
    experiment->test_risks[1] = mean_of(b->count, b->values);
    experiment->bconf = experiment->test_risks[0] < experiment->test_risks[1];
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

static int judge(const emd_calibration *calibration, emd_experiment *experiment, emd_error *err)
{
    if (choose_pair(calibration, &experiment->losses, err) || judge_on_test_set(experiment, err) ||
        !(experiment->bemd = allocate(calibration->c_count, sizeof(double), err)))
        return -1;
    choose_method(calibration, experiment);
    const emd_loss_table pair = {.count = 2, .models = experiment->losses.models};
    emd_candidates candidates = {0};
    int status = emd_candidates_add_losses(&candidates, &pair, NULL, err);
    for (size_t k = 0; status == 0 && k < calibration->c_count; k++) {
        const emd_sampling sampling = {calibration->c[k], calibration->paths,
                                       calibration->resolution, experiment->seed};
        emd_comparison comparison;
        if ((status = emd_compare(2, candidates.items, &sampling, &comparison, NULL, 0, err)) == 0)
            experiment->bemd[k] = comparison.contests[1].b;
        emd_comparison_free(&comparison);
    }
    emd_candidates_free(&candidates);
    return status;
}

static void drop_losses(emd_loss_table *losses)
{
    for (size_t i = 0; i < losses->count; i++)
        for (size_t source = 0; source < EMD_SOURCES; source++)
            emd_losses_free(&losses->models[i].sets[source]);
}

typedef struct batch {
    struct batch *next;
    size_t index, count, judged;
    emd_experiment experiments[];
} batch;

static void free_batch(batch *b)
{
    for (size_t i = 0; i < b->count; i++) {
        emd_loss_table_free(&b->experiments[i].losses);
        free(b->experiments[i].bemd);
    }
    free(b);
}

/* A batch that ends before its turn waits in a list, so that no thread has to. */
typedef struct {
    const emd_calibration *calibration;
    const emd_design *design;
    uint64_t first, stride;
    size_t count;
    batch *waiting; /* in order */
    size_t turn;    /* SIZE_MAX once nothing more is to be reported */
} run;

static int report_in_turn(run *r, batch *done, emd_error *err)
{
    batch **place = &r->waiting;
    while (*place && (*place)->index < done->index)
        place = &(*place)->next;
    done->next = *place;
    *place = done;

    int status = 0;
    while (r->waiting && r->waiting->index == r->turn) {
        batch *b = r->waiting;
        for (size_t i = 0; status == 0 && i < b->judged; i++)
            status = r->calibration->report(r->calibration->context, &b->experiments[i], err);
        r->turn = status == 0 && b->judged == b->count ? r->turn + 1 : SIZE_MAX;
        r->waiting = b->next;
        free_batch(b);
    }
    return status;
}

static int run_batch(void *context, size_t index, emd_error *err)
{
    run *r = context;
    const size_t start = index * r->design->batch,
                 count = smaller(r->design->batch, r->count - start);
    batch *b = allocate(1, sizeof *b + count * sizeof *b->experiments, err);
    if (!b)
        return -1;
    b->index = index;
    b->count = count;
    for (size_t i = 0; i < count; i++) {
        b->experiments[i].number = r->first + (start + i) * r->stride;
        b->experiments[i].seed =
            emd_experiment_seed(r->calibration->seed, b->experiments[i].number);
    }
    int status = r->design->simulate(r->design->context, count, b->experiments, err);
    while (status == 0 && b->judged < count) {
        emd_experiment *experiment = &b->experiments[b->judged];
        if (judge(r->calibration, experiment, err))
            status = EMD_FAIL_IN(err, "experiment %" PRIu64, experiment->number);
        drop_losses(&experiment->losses);
        b->judged += status == 0;
    }
#pragma omp critical(calibration)
    status |= report_in_turn(r, b, err);
    return status;
}

int emd_calibrate(const emd_calibration *calibration, const emd_design *design, uint64_t first,
                  uint64_t stride, size_t count, emd_error *err)
{
    run r = {calibration, design, first, stride, count, NULL, 0};
    const int status =
        run_tasks((count + design->batch - 1) / design->batch, true, run_batch, &r, err);
    for (batch *next; r.waiting; r.waiting = next) {
        next = r.waiting->next;
        free_batch(r.waiting);
    }
    return status;
}
