/* An expected loss does not depend on how the rows are correlated. So the replication that gives
 * the true risks is no random series, but a lattice of rows and scores. Each score comes with its
 * opposite, which cancels most of the error in the gap between two risks. */
#include "study/prediction_design.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "emd/measure.h"
#include "law/scoring.h"
#include "study/blend.h"
#include "study/rescaled_losses.h"

#include <emd/censoring.h>
#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_TEST_ROWS = 16384, MOST_TEST_ROWS = 65536, TEST_ROWS_PER_ROW = 8 };
enum { PILOTS = 48, BISECTIONS = 16 };
enum { DATA, TEST, SETS };

static const double widest_level = 1.4;
static const double spread_in_errors = 4;  /* of the true gap, either way */
static const double impossible_loss = 700; /* nats, for an observation that a model rules out */

static const char *const condition_names[BLEND_CONDITIONS] = {"weight", "level", "offset", "gain"};

typedef struct {
    blend truth;
    emd_prediction pairs[SETS][2]; /* the two models, on the rows of each set */
    double *test_arrays;           /* what pairs[TEST] points into */
} output;

typedef struct {
    const surrogate *noise;
    const emd_predicted_model *models[2];
    rescaled_losses synthetic[2];
    emd_variation vary;
    emd_censoring censoring;
    size_t rows[SETS];
    output *outputs;
    double *lattice;      /* [rows[TEST]] scores */
    double tie, reach[2]; /* the weight at which the risks tie; how far below and above it to go */
} study;

/* One set of observations, and the room to score it. */
typedef struct {
    size_t set;
    double *observed;                  /* [rows] for each output */
    double *censored, *scales, *terms; /* [rows] */
    double *factors; /* the fitted ones of each model's scales, two for each output */
} sample;

static bool fits_scale(const emd_predicted_model *model)
{
    const emd_law law = emd_loss_law(&model->prediction.loss);
    return emd_law_has_scale(&law) && model->scale_was_fitted;
}

static int sample_open(sample *x, const study *s, emd_error *err)
{
    const size_t rows = larger(s->rows[DATA], s->rows[TEST]), outputs = s->noise->outputs;
    x->observed = allocate((outputs + 3) * rows + 2 * outputs, sizeof(double), err);
    if (!x->observed)
        return -1;
    x->censored = x->observed + outputs * rows;
    x->scales = x->censored + rows;
    x->terms = x->scales + rows;
    x->factors = x->terms + rows;
    for (size_t i = 0; i < 2 * outputs; i++)
        x->factors[i] = 1;
    return 0;
}

static int observe(sample *x, const study *s, size_t set, const double *conditions,
                   const gsl_rng *rng, emd_error *err)
{
    const size_t n = s->rows[set];
    x->set = set;
    if (set == DATA && surrogate_draw(s->noise, rng, x->observed, err))
        return -1;
    for (size_t k = 0; k < s->noise->outputs; k++) {
        double *values = x->observed + k * n;
        if (set == TEST) {
            const size_t turn = 2 * gsl_rng_uniform_int(rng, n / 2);
            memcpy(values, s->lattice + turn, (n - turn) * sizeof *values);
            memcpy(values + n - turn, s->lattice, turn * sizeof *values);
        }
        blend_observe(&s->outputs[k].truth, s->outputs[k].pairs[set], conditions, values);
    }
    if (s->censoring.count > 0) /* there is then one output */
        emd_censoring_apply(&s->censoring, rng, n, x->observed, x->censored);
    return 0;
}

static int fit_factor(sample *x, emd_prediction part, const double *observed, double *factor,
                      emd_error *err)
{
    const double before = reference_scale(part.scales ? part.scales[0] : part.scale);
    for (size_t i = 0; i < part.count; i++)
        x->terms[i] = observed[i] - part.values[i];
    for (size_t i = 0; part.scales && i < part.count; i++)
        x->terms[i] /= part.scales[i];
    if (refit_scale(&part, observed, x->terms, x->scales, err))
        return -1;
    *factor = fmax((part.scales ? part.scales[0] : part.scale) / before, 1e-7);
    return 0;
}

/* Add model m's loss in each row to `losses`: at the scales that it has, or at newly fitted ones.
 */
static int score(sample *x, const study *s, size_t m, bool fits, double *losses, emd_error *err)
{
    const size_t n = s->rows[x->set];
    for (size_t k = 0; k < s->noise->outputs; k++) {
        emd_prediction part = s->outputs[k].pairs[x->set][m];
        const double *observed = x->observed + k * n;
        double *factor = &x->factors[2 * k + m];
        part.censored = s->censoring.count > 0 ? x->censored : NULL;
        if (fits && fits_scale(s->models[m]) && fit_factor(x, part, observed, factor, err))
            return -1;
        for (size_t i = 0; part.scales && i < n; i++)
            x->scales[i] = *factor * reference_scale(part.scales[i]);
        part.scales = part.scales ? x->scales : NULL;
        part.scale = *factor * reference_scale(part.scale);
        const emd_law_rows rows = emd_prediction_rows(&part, observed);
        emd_loss_of_rows(&part.loss, &rows, x->terms);
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            losses[i] += x->terms[i] < EMD_MAX_LOSS ? x->terms[i] : impossible_loss;
    }
    return 0;
}

static void draw_variation(const emd_variation *vary, double level, const gsl_rng *rng,
                           double *conditions)
{
    double drawn[EMD_VARY_COUNT] = {[EMD_VARY_GAIN] = 1, [EMD_VARY_NOISE] = 1};
    for (size_t i = 0; i < EMD_VARY_COUNT; i++)
        if (vary->given[i])
            drawn[i] = emd_distribution_draw(&vary->laws[i], rng);
    conditions[LEVEL] = level * drawn[EMD_VARY_NOISE];
    conditions[OFFSET] = drawn[EMD_VARY_OFFSET];
    conditions[GAIN] = drawn[EMD_VARY_GAIN];
}

/* The data fit the scales, which the synthetic losses and the replication then keep. */
static int add_losses(sample *x, study *s, size_t m, emd_loss_table *table, emd_error *err)
{
    emd_model_losses *model = emd_loss_table_model(table, s->models[m]->name, err);
    if (!model)
        return -1;
    const size_t n = s->rows[x->set], outputs = s->noise->outputs;
    double *losses =
        emd_losses_extend(&model->sets[x->set == DATA ? EMD_OBSERVED : EMD_TEST], n, err);
    if (!losses || score(x, s, m, x->set == DATA, memset(losses, 0, n * sizeof *losses), err))
        return -1;
    if (x->set == TEST)
        return 0;
    const emd_loss *loss = &s->models[m]->prediction.loss;
    model->facts = (emd_loss_facts){.order = EMD_ORDER_KNOWN,
                                    .unit = emd_loss_is_nats(loss) ? 1 : 0,
                                    .measure = measure_of(loss->kind)};
    double log_factor = 0;
    for (size_t k = 0; k < outputs; k++)
        log_factor += log(x->factors[2 * k + m]) / (double)outputs;
    losses = emd_losses_extend(&model->sets[EMD_SYNTHETIC], EMD_DEFAULT_SYNTHETIC_COUNT, err);
    return losses ? rescaled_losses_at(&s->synthetic[m], log_factor, losses, err) : -1;
}

static int simulate_one(study *s, sample *x, emd_experiment *experiment, emd_error *err)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, experiment->seed, "predictions", "", 0);
    const double place = 2 * gsl_rng_uniform(rng) - 1;
    const double level = pow(widest_level, 2 * gsl_rng_uniform(rng) - 1);
    for (size_t set = DATA; set < SETS; set++) {
        double conditions[BLEND_CONDITIONS] = {[WEIGHT] = s->tie + place * s->reach[place > 0]};
        draw_variation(&s->vary, level, rng, conditions);
        if (set == DATA)
            memcpy(experiment->conditions, conditions, sizeof conditions);
        if (observe(x, s, set, conditions, rng, err))
            return -1;
        for (size_t m = 0; m < 2; m++)
            if (add_losses(x, s, m, &experiment->losses, err))
                return EMD_FAIL_IN(err, "model \"%.100s\"", s->models[m]->name);
    }
    return 0;
}

static int simulate(const void *context, size_t count, emd_experiment *experiments, emd_error *err)
{
    study *s = (study *)context; /* only its synthetic losses change, and those under a lock */
    sample x;
    int status = sample_open(&x, s, err);
    for (size_t i = 0; status == 0 && i < count; i++)
        if (simulate_one(s, &x, &experiments[i], err))
            status = EMD_FAIL_IN(err, "experiment %" PRIu64, experiments[i].number);
    free(x.observed);
    return status;
}

/* What the search for the range of weights needs. */
typedef struct {
    study *study;
    sample sample;
    double *losses;
    uint64_t seed;
} pilot;

/* a's mean loss minus b's, on draw `number` of a set, with the scales fitted to it. */
static int gap_at(pilot *p, double weight, size_t set, uint64_t number, double *gap, emd_error *err)
{
    const double conditions[BLEND_CONDITIONS] = {[WEIGHT] = weight, [LEVEL] = 1, [GAIN] = 1};
    const size_t n = p->study->rows[set];
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, p->seed, "pilot", "", number);
    if (observe(&p->sample, p->study, set, conditions, rng, err))
        return -1;
    double risks[2];
    for (size_t m = 0; m < 2; m++) {
        memset(p->losses, 0, n * sizeof *p->losses);
        if (score(&p->sample, p->study, m, true, p->losses, err))
            return -1;
        risks[m] = mean_of(n, p->losses);
    }
    *gap = risks[0] - risks[1];
    return 0;
}

/* Look between the models, and then further out. The tie stays NaN if there is none. */
static int find_tie(pilot *p, emd_error *err)
{
    for (int width = 1; width <= 64; width *= 4) {
        double low = 0.5 - width / 2.0, high = 0.5 + width / 2.0, at_low, at_high;
        if (gap_at(p, low, TEST, 0, &at_low, err) || gap_at(p, high, TEST, 0, &at_high, err))
            return -1;
        if (!(at_low < 0 && at_high > 0))
            continue;
        for (size_t i = 0; i < BISECTIONS; i++) {
            double gap;
            if (gap_at(p, (low + high) / 2, TEST, 0, &gap, err))
                return -1;
            *(gap < 0 ? &low : &high) = (low + high) / 2;
        }
        p->study->tie = (low + high) / 2;
        break;
    }
    return 0;
}

/* How far from the tie the true gap reaches `wanted`, or else stops growing: far from both models,
 * fitted scales absorb their difference. */
static int find_reach(pilot *p, double direction, double wanted, double *reach, emd_error *err)
{
    double reached = 0;
    *reach = 0;
    for (int power = -8; power <= 16; power++) {
        const double step = ldexp(1, power);
        double gap;
        if (gap_at(p, p->study->tie + direction * step, TEST, 0, &gap, err))
            return -1;
        gap *= direction;
        if (gap > wanted) {
            *reach += (step - *reach) * (wanted - reached) / (gap - reached);
            break;
        }
        if (step > 1 && gap < 1.1 * reached)
            break;
        *reach = step;
        reached = gap;
    }
    return 0;
}

static int find_weights(study *s, uint64_t seed, emd_error *err)
{
    pilot p = {s, .seed = seed};
    int status = -1;
    s->tie = NAN;
    p.losses = allocate(larger(s->rows[DATA], s->rows[TEST]), sizeof *p.losses, err);
    if (!p.losses || sample_open(&p.sample, s, err) || find_tie(&p, err))
        goto done;
    if (isnan(s->tie)) {
        s->tie = s->reach[0] = s->reach[1] = 0.5; /* from one model to the other */
        status = 0;
        goto done;
    }
    double gaps[PILOTS];
    for (size_t i = 0; i < PILOTS; i++)
        if (gap_at(&p, s->tie, DATA, i, &gaps[i], err))
            goto done;
    const double wanted = spread_in_errors * sd_about(PILOTS, gaps, mean_of(PILOTS, gaps));
    if (find_reach(&p, -1, wanted, &s->reach[0], err))
        goto done;
    status = find_reach(&p, 1, wanted, &s->reach[1], err);
done:
    free(p.losses);
    free(p.sample.observed);
    return status;
}

/* The values of the rows that the replication has, in `room`; or NULL if there are no values. */
static const double *replicate(const study *s, const double *values, double *room)
{
    for (size_t i = 0; values && i < s->rows[TEST]; i++)
        room[i] = values[(i / 2) * s->rows[DATA] / (s->rows[TEST] / 2)];
    return values ? room : NULL;
}

static int prepare_output(study *s, const emd_prediction_table *table, size_t k, emd_error *err)
{
    output *out = &s->outputs[k];
    const size_t n = s->rows[TEST];
    out->test_arrays = allocate(6 * n, sizeof(double), err);
    if (!out->test_arrays)
        return -1;
    for (size_t m = 0; m < 2; m++) {
        const emd_prediction part = emd_prediction_table_part(table, &s->models[m]->prediction, k);
        double *room = out->test_arrays + 3 * m * n;
        out->pairs[DATA][m] = part;
        out->pairs[TEST][m] = (emd_prediction){.count = n,
                                               .values = replicate(s, part.values, room),
                                               .loss = part.loss,
                                               .scale = part.scale,
                                               .scales = replicate(s, part.scales, room + n),
                                               .trials = replicate(s, part.trials, room + 2 * n)};
    }
    blend_prepare(&out->truth, out->pairs[DATA],
                  fits_scale(s->models[0]) && fits_scale(s->models[1]),
                  table->observed + k * table->rows, s->noise->residuals + k * SCORE_KNOTS);
    return 0;
}

/* Every row has equally many pairs of scores, unless there are more rows than pairs. */
static size_t test_rows_for(size_t rows)
{
    const size_t wanted =
        larger(LEAST_TEST_ROWS, smaller(TEST_ROWS_PER_ROW * rows, MOST_TEST_ROWS));
    return 2 * rows > wanted ? wanted : (wanted + 2 * rows - 1) / (2 * rows) * 2 * rows;
}

static int prepare(study *s, const emd_prediction_table *table, emd_error *err)
{
    s->outputs = allocate(s->noise->outputs, sizeof *s->outputs, err);
    s->lattice = allocate(s->rows[TEST], sizeof *s->lattice, err);
    if (!s->outputs || !s->lattice)
        return -1;
    for (size_t pair = 0; 2 * pair < s->rows[TEST]; pair++) {
        /* Multiples of the golden ratio fill the interval most evenly. */
        const double tail = fmod(0.5 + (double)pair * 0.6180339887498949, 1) / 2;
        s->lattice[2 * pair] = gsl_cdf_ugaussian_Qinv(tail);
        s->lattice[2 * pair + 1] = -s->lattice[2 * pair];
    }
    for (size_t k = 0; k < s->noise->outputs; k++)
        if (prepare_output(s, table, k, err))
            return -1;
    return emd_censoring_estimate(table->rows, table->observed, s->models[0]->prediction.censored,
                                  &s->censoring, err);
}

static void release(void *context)
{
    study *s = context;
    for (size_t k = 0; s->outputs && k < s->noise->outputs; k++)
        free(s->outputs[k].test_arrays);
    for (size_t m = 0; m < 2; m++)
        rescaled_losses_free(&s->synthetic[m]);
    emd_censoring_free(&s->censoring);
    free(s->outputs);
    free(s->lattice);
    free(s);
}

int design_from_predictions(emd_design *design, const emd_prediction_table *table, size_t rival,
                            const surrogate *noise, const emd_variation *vary, uint64_t seed,
                            emd_error *err)
{
    study *s = allocate(1, sizeof *s, err);
    if (!s)
        return -1;
    const emd_predicted_model *a = &table->models[emd_prediction_table_best(table)];
    const emd_predicted_model *b = &table->models[rival];
    *s = (study){.noise = noise,
                 .models = {a, b},
                 .synthetic = {{.table = table, .model = a}, {.table = table, .model = b}},
                 .vary = *vary,
                 .rows = {table->rows, test_rows_for(table->rows)}};
    *design = (emd_design){simulate, s, release, 1, BLEND_CONDITIONS, condition_names, false};
    return prepare(s, table, err) ? -1 : find_weights(s, seed, err);
}
