/* Which experiments to run on predictions, and at which values of c. */
#include <emd/self_calibration.h>

#include "core/context.h"
#include "core/memory.h"
#include "study/prediction_design.h"

#include <emd/compare.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_EXPERIMENTS = 512, MOST_EXPERIMENTS = 4096, FIRST_VALUES = 5, MOST_ADDED = 2 };

static const double least_c = 0x1p-24, most_c = 0x1p8;

/* What a run keeps of an experiment, beside its trials in the panel. */
typedef struct {
    double conditions[EMD_MAX_CONDITIONS], test_risks[2];
} outcome;

typedef struct {
    const char *names[2];
    emd_design design;
    emd_method method;
    size_t count, capacity, c_count;
    outcome *outcomes; /* [count], by number */
    double *bemd;      /* count x c_count */
} rivalry;

struct emd_prediction_study {
    emd_self_calibration settings;
    surrogate noise;
    size_t count;
    rivalry *rivals;
};

static bool same_values(size_t n, const double *a, const double *b)
{
    return a && b ? memcmp(a, b, n * sizeof *a) == 0 : a == b;
}

static bool predict_alike(const emd_prediction_table *table, const emd_predicted_model *first,
                          const emd_predicted_model *second)
{
    const emd_prediction *a = &first->prediction, *b = &second->prediction;
    const size_t n = table->rows * emd_prediction_table_outputs(table);
    return first->risk == second->risk && same_values(n, a->values, b->values);
}

static int add_rivals(emd_prediction_study *study, const emd_prediction_table *table, uint64_t seed,
                      emd_error *err)
{
    if (table->count == 0 || isnan(table->models->risk))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the models have no risks yet");
    if (table->rows < 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "at least two rows are needed, not %zu", table->rows);
    const emd_predicted_model *best = &table->models[emd_prediction_table_best(table)];
    study->rivals = allocate(table->count, sizeof *study->rivals, err);
    if (!study->rivals || surrogate_learn(&study->noise, table, &best->prediction,
                                          study->settings.independent, seed, err))
        return -1;
    for (size_t i = 0; i < table->count; i++) {
        if (predict_alike(table, best, &table->models[i]))
            continue;
        rivalry *rival = &study->rivals[study->count++];
        *rival = (rivalry){.names = {best->name, table->models[i].name}};
        if (design_from_predictions(&rival->design, table, i, &study->noise, &study->settings.vary,
                                    seed, err))
            return EMD_FAIL_IN(err, "model \"%.100s\"", table->models[i].name);
    }
    return 0;
}

emd_prediction_study *emd_prediction_study_new(const emd_prediction_table *table,
                                               const emd_self_calibration *settings,
                                               emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    emd_prediction_study *study = allocate(1, sizeof *study, err);
    if (!study)
        return NULL;
    if (settings)
        study->settings = *settings;
    if (study->settings.paths == 0)
        study->settings.paths = EMD_PATH_BLOCK;
    if (add_rivals(study, table, context_seed(context), err) == 0)
        return study;
    emd_prediction_study_free(study);
    return NULL;
}

void emd_prediction_study_free(emd_prediction_study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->count; i++) {
        emd_design_free(&study->rivals[i].design);
        free(study->rivals[i].outcomes);
        free(study->rivals[i].bemd);
    }
    surrogate_free(&study->noise);
    free(study->rivals);
    free(study);
}

size_t emd_prediction_study_rivals(const emd_prediction_study *study)
{
    return study->count;
}

typedef struct {
    emd_calibration calibration;
    rivalry *rival;
    emd_panels *panels;
} gathering;

static int gather(void *data, const emd_experiment *experiment, emd_error *err)
{
    const gathering *g = data;
    rivalry *rival = g->rival;
    outcome *kept = &rival->outcomes[experiment->number - 1];
    memcpy(kept->conditions, experiment->conditions, sizeof kept->conditions);
    memcpy(kept->test_risks, experiment->test_risks, sizeof kept->test_risks);
    rival->method = experiment->method;
    const emd_panel_key key = {EMD_PREDICTIONS_LABEL, rival->names[0], rival->names[1],
                               experiment->method, false};
    for (size_t k = 0; k < g->calibration.c_count; k++) {
        const emd_trial trial = {.experiment = (double)experiment->number,
                                 .seed = (double)experiment->seed,
                                 .bemd = experiment->bemd[k],
                                 .bconf = experiment->bconf};
        if (emd_panels_add(g->panels, &key, g->calibration.c[k], trial, err))
            return -1;
    }
    return 0;
}

/* Experiments `first` to `last` of every panel, at some values of c. */
typedef struct {
    size_t first, last, c_count;
    double c[EMD_MAX_CURVES];
} round_plan;

static int run_round(emd_prediction_study *study, const round_plan *plan, emd_panels *panels,
                     emd_context *context, emd_error *err)
{
    const emd_self_calibration *settings = &study->settings;
    for (rivalry *rival = study->rivals; rival < study->rivals + study->count; rival++) {
        gathering g = {{.c_count = plan->c_count,
                        .c = plan->c,
                        .paths = settings->paths,
                        .resolution = settings->resolution,
                        .report = gather,
                        .data = &g,
                        .unit = settings->unit},
                       rival,
                       panels};
        emd_context step = emd_context_step(context, 1 / (double)study->count);
        if (reserve(&rival->outcomes, &rival->capacity, plan->last, sizeof(outcome), err))
            return -1;
        if (emd_calibrate(&g.calibration, &rival->design, plan->first, 1,
                          plan->last + 1 - plan->first, &step, err))
            return -1;
    }
    return emd_panels_assess(panels, 0, err);
}

/* Add the values of c that the advice asks for, if any are within the limits. */
static void plan_other_values(round_plan *plan, const emd_panels *panels)
{
    const emd_advice *advice = &panels->advice;
    const emd_panel *panel = panels->panels;
    const double smallest = panel->curves[0].c, largest = panel->curves[panel->count - 1].c;
    const bool needs_others = isnan(advice->c) && advice->needs_others;
    if (advice->is_smallest || (needs_others && advice->below == smallest)) {
        for (int i = 1; i <= MOST_ADDED && ldexp(smallest, -2 * i) >= least_c; i++)
            plan->c[plan->c_count++] = ldexp(smallest, -2 * i);
    } else if (advice->is_largest || (needs_others && advice->above == largest)) {
        if (4 * largest <= most_c)
            plan->c[plan->c_count++] = 4 * largest;
    } else if (needs_others && advice->above > 0 && advice->below == 4 * advice->above) {
        plan->c[plan->c_count++] = 2 * advice->above;
    }
}

/* Other values of c come before more experiments, which cost more. False if neither is wanted. */
static bool plan_next(round_plan *plan, const emd_self_calibration *settings,
                      const emd_panels *panels)
{
    plan->first = 1;
    plan->c_count = 0;
    if (settings->c_count == 0)
        plan_other_values(plan, panels);
    if (plan->c_count > 0)
        return true;
    if (settings->experiments || panels->advice.is_settled || plan->last >= MOST_EXPERIMENTS)
        return false;
    plan->first = plan->last + 1;
    plan->last *= 2;
    for (; plan->c_count < panels->panels->count; plan->c_count++)
        plan->c[plan->c_count] = panels->panels->curves[plan->c_count].c;
    return true;
}

/* Put a panel's values of B back in the order of the experiments. */
static int keep_results(rivalry *rival, const emd_panel *panel, emd_error *err)
{
    rival->bemd = allocate(panel->curves->count * panel->count, sizeof(double), err);
    if (!rival->bemd)
        return -1;
    rival->count = panel->curves->count;
    rival->c_count = panel->count;
    for (size_t k = 0; k < panel->count; k++)
        for (size_t i = 0; i < rival->count; i++) {
            const emd_trial *trial = &panel->curves[k].trials[i];
            rival->bemd[((size_t)trial->experiment - 1) * panel->count + k] = trial->bemd;
        }
    return 0;
}

/* Powers of 4 from about 1 / (2 rows) up, since the least acceptable c falls as the rows grow. */
static double first_value(size_t rows, size_t k)
{
    return pow(4, (double)k - round(log2(2 * (double)rows) / 2));
}

int emd_prediction_study_run(emd_prediction_study *study, emd_panels *panels, emd_context *context,
                             emd_error *err)
{
    const emd_self_calibration *settings = &study->settings;
    if (study->count == 0)
        return emd_panels_assess(panels, 0, err);
    if (settings->c_count > EMD_MAX_CURVES)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d values of c", EMD_MAX_CURVES);
    round_plan plan = {.first = 1,
                       .last = settings->experiments ? settings->experiments : FIRST_EXPERIMENTS,
                       .c_count = settings->c_count ? settings->c_count : FIRST_VALUES};
    for (size_t k = 0; k < plan.c_count; k++)
        plan.c[k] = settings->c_count ? settings->c[k] : first_value(study->noise.rows, k);

    /* The number of rounds is not known, so each counts as half of what is left. */
    double left = 1;
    do {
        left /= 2;
        emd_context step = emd_context_step(context, left);
        if (run_round(study, &plan, panels, &step, err))
            return -1;
    } while (plan_next(&plan, settings, panels));
    for (size_t i = 0; i < study->count; i++)
        if (keep_results(&study->rivals[i], &panels->panels[i], err))
            return -1;
    return emd_context_advance(context, left, err);
}

static int recall_one(const rivalry *rival, emd_experiment *experiment, emd_error *err)
{
    const uint64_t index = experiment->number - 1;
    if (index >= rival->count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "experiment %" PRIu64 " was not run",
                        experiment->number);
    for (size_t m = 0; m < 2; m++)
        if (!emd_loss_table_model(&experiment->losses, rival->names[m], err))
            return -1;
    experiment->bemd = allocate(rival->c_count, sizeof(double), err);
    if (!experiment->bemd)
        return -1;
    const outcome *kept = &rival->outcomes[index];
    memcpy(experiment->bemd, rival->bemd + index * rival->c_count, rival->c_count * sizeof(double));
    memcpy(experiment->conditions, kept->conditions, sizeof kept->conditions);
    memcpy(experiment->test_risks, kept->test_risks, sizeof kept->test_risks);
    experiment->bconf = kept->test_risks[0] < kept->test_risks[1];
    experiment->method = rival->method;
    return 0;
}

static int recall(const void *rival, size_t count, emd_experiment *experiments, emd_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (recall_one(rival, &experiments[i], err))
            return -1;
    return 0;
}

emd_design emd_prediction_study_design(emd_prediction_study *study, size_t rival)
{
    emd_design design = study->rivals[rival].design;
    design.release = NULL;
    if (study->rivals[rival].count > 0) {
        design.simulate = recall;
        design.context = &study->rivals[rival];
    }
    return design;
}

int emd_calibrate_predictions(emd_panels *panels, const emd_prediction_table *table,
                              const emd_self_calibration *settings, emd_context *context,
                              emd_error *err)
{
    emd_prediction_study *study = emd_prediction_study_new(table, settings, context, err);
    const int status = study ? emd_prediction_study_run(study, panels, context, err) : -1;
    emd_prediction_study_free(study);
    return status;
}
