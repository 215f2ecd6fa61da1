/* Every law that a loss names: its functions are tied to one another, and to its draws. */
#include "check.h"
#include "core/memory.h"

#include <emd/censoring.h>
#include <emd/loss.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>

enum { MOST_LAWS = 32, ROWS = 6, DRAWS = 20000 };

/* Returns how many there are. */
static size_t list_laws(emd_law *laws)
{
    size_t count = 0;
    for (int kind = 0; emd_loss_names[kind]; kind++) {
        const emd_loss loss = {.kind = (emd_loss_kind)kind, .df = EMD_DEFAULT_DF};
        if (emd_loss_is_nats(&loss))
            laws[count++] = emd_loss_law(&loss);
    }
    laws[count++] = (emd_law){.type = &emd_student_law, .df = 0.5};
    return count;
}

static void expect_close(const emd_law *law, const char *what, double actual, double expected,
                         double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance * (1 + fabs(expected))))
        cr_expect_fail("%s: %s is %.15g, not %.15g", law->type->name, what, actual, expected);
}

/* Random arguments, with an observation drawn at each. */
typedef struct {
    emd_law_rows rows;
    double observed[DRAWS], predicted[DRAWS], scales[DRAWS], trials[DRAWS];
} sample;

static void draw_sample(const emd_law *law, const gsl_rng *rng, size_t count, bool scale_varies,
                        sample *s)
{
    const bool is_share = law->type->predictions == EMD_PROBABILITIES;
    for (size_t i = 0; i < count; i++) {
        s->predicted[i] = is_share ? gsl_ran_flat(rng, 0.05, 0.95) : exp(gsl_ran_flat(rng, -1, 4));
        s->scales[i] = exp(gsl_ran_flat(rng, -2.5, 0.3));
        s->trials[i] = floor(gsl_ran_flat(rng, 1, 40));
    }
    s->rows = (emd_law_rows){.count = count,
                             .observed = s->observed,
                             .predicted = s->predicted,
                             .scales = scale_varies ? s->scales : NULL,
                             .scale = s->scales[0],
                             .trials = law->type->has_trials ? s->trials : NULL};
    law->type->draw(law, &s->rows, rng, s->observed);
}

typedef void property(const emd_law *law, sample *s);

static void check_every_law(property *check, size_t rows, int repeats)
{
    static sample s;
    emd_law laws[MOST_LAWS];
    const size_t count = list_laws(laws);
    for (const emd_law *law = laws; law < laws + count; law++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", law->type->name, 0);
        for (int i = 0; i < repeats; i++) {
            draw_sample(law, rng, rows, i % 2, &s);
            check(law, &s);
        }
    }
}

typedef struct {
    double y, prediction, scale, trials, censored;
} point;

static point point_of(const sample *s, size_t i)
{
    return (point){s->observed[i], s->predicted[i], s->scales[s->rows.scales ? i : 0], s->trials[i],
                   s->rows.censored ? s->rows.censored[i] : 0};
}

static emd_law_rows row_at(const point *p)
{
    return (emd_law_rows){.count = 1,
                          .observed = &p->y,
                          .predicted = &p->prediction,
                          .scale = p->scale,
                          .trials = &p->trials,
                          .censored = &p->censored};
}

static double loss_at(const emd_law *law, const point *p)
{
    const emd_law_rows row = row_at(p);
    return emd_censored_total_loss(law, &row);
}

static double probability_below(const emd_law *law, const point *p)
{
    const emd_law_rows row = row_at(p);
    double below, above;
    if (p->y < 0 && emd_law_is_discrete(law))
        return 0;
    law->type->distribution(law, &row, &below, &above);
    expect_close(law, "the sum of the tails", below + above, 1, 1e-12);
    return below;
}

/* The change in f, per unit of the point's member `x`, from a step h either way. */
static double slope(double (*f)(const emd_law *, const point *), const emd_law *law, point *p,
                    double *x, double h)
{
    const double middle = *x;
    *x = middle + h;
    const double upper = f(law, p);
    *x = middle - h;
    const double lower = f(law, p);
    *x = middle;
    return (upper - lower) / (2 * h);
}

static void check_score(const emd_law *law, sample *s)
{
    double by_prediction[ROWS], by_scale[ROWS], losses[ROWS], total = 0;
    emd_censored_score(law, &s->rows, by_prediction, by_scale);
    emd_law_rows in_place = s->rows;
    in_place.observed = memcpy(losses, s->observed, sizeof losses);
    emd_censored_losses(law, &in_place, losses);
    for (size_t i = 0; i < ROWS; i++) {
        point p = point_of(s, i);
        const double h = 1e-6 * fmin(p.prediction, 1), tolerance = 1e-5;
        if (!law->type->has_edges || p.censored == 0) {
            expect_close(law, "the prediction's score", by_prediction[i],
                         -slope(loss_at, law, &p, &p.prediction, h), tolerance);
            expect_close(law, "the scale's score", by_scale[i],
                         -slope(loss_at, law, &p, &p.scale, 1e-5 * p.scale), tolerance);
        }
        expect_close(law, "a loss among others", losses[i], loss_at(law, &p), 1e-11);
        total += losses[i];
    }
    expect_close(law, "the total", emd_censored_total_loss(law, &s->rows), total, 1e-11);
}

Test(law, the_score_is_the_slope_of_the_log_density)
{
    check_every_law(check_score, ROWS, 20);
}

Test(law, the_score_follows_a_rounded_corner)
{
    static sample s;
    const emd_law law = {.type = &emd_laplace_law, .smoothing = 0.7};
    emd_stream stream;
    draw_sample(&law, emd_stream_start(&stream, 1, "test", "", 0), ROWS, true, &s);
    check_score(&law, &s);
}

static void check_censored(const emd_law *law, sample *s)
{
    static const double flags[ROWS] = {1, 0, 1, 1, 0, 1};
    s->rows.censored = flags;
    check_score(law, s);
    point p = point_of(s, 0);
    const double loss = loss_at(law, &p);
    p.y -= emd_law_is_discrete(law);
    expect_close(law, "P(Y >= y)", exp(-loss), 1 - probability_below(law, &p), 1e-12);
}

Test(law, a_censored_row_has_the_loss_and_the_score_of_its_tail)
{
    check_every_law(check_censored, ROWS, 20);
}

static void check_distribution(const emd_law *law, sample *s)
{
    const bool is_discrete = emd_law_is_discrete(law);
    double probabilities[ROWS], above[ROWS], back[ROWS];
    law->type->distribution(law, &s->rows, probabilities, above);
    for (size_t i = 0; i < ROWS; i++) {
        point p = point_of(s, i);
        const double density = exp(-loss_at(law, &p));
        if (is_discrete) {
            p.y--;
            expect_close(law, "the step", probabilities[i] - probability_below(law, &p), density,
                         1e-10);
            probabilities[i] -= density / 2;
        } else {
            const double h = 1e-6 * (law->type->is_additive ? p.scale : p.y);
            expect_close(law, "the slope", slope(probability_below, law, &p, &p.y, h), density,
                         1e-6);
        }
    }
    law->type->quantile(law, &s->rows, probabilities, back);
    for (size_t i = 0; i < ROWS; i++)
        expect_close(law, "the quantile", back[i], s->observed[i], 1e-8);
}

Test(law, the_distribution_function_integrates_the_density_and_the_quantile_inverts_it)
{
    check_every_law(check_distribution, ROWS, 20);
}

/* The values should have this mean, to within four and a half of their standard errors. */
static void expect_mean(const emd_law *law, const char *what, const double *values, double expected)
{
    double mean = 0, variance = 0;
    for (size_t i = 0; i < DRAWS; i++)
        mean += values[i] / DRAWS;
    for (size_t i = 0; i < DRAWS; i++)
        variance += (values[i] - mean) * (values[i] - mean) / DRAWS;
    if (!(fabs(mean - expected) <= 4.5 * sqrt(variance / DRAWS) + 1e-9))
        cr_expect_fail("%s: the mean of %s is %g, not %g", law->type->name, what, mean, expected);
}

/* P(Y <= y), less a random part of P(Y = y), is uniform. */
static void check_draws(const emd_law *law, sample *s)
{
    static double ranks[DRAWS], values[DRAWS];
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "ties", "", 0);
    law->type->distribution(law, &s->rows, ranks, values);
    law->type->losses(law, &s->rows, values);
    for (size_t i = 0; emd_law_is_discrete(law) && i < DRAWS; i++)
        ranks[i] -= gsl_rng_uniform(rng) * exp(-values[i]);
    static const double shares[] = {0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99};
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        for (size_t i = 0; i < DRAWS; i++)
            values[i] = ranks[i] < shares[k];
        expect_mean(law, "the draws below a quantile", values, shares[k]);
    }
}

Test(law, draws_follow_the_distribution_function)
{
    check_every_law(check_draws, DRAWS, 2);
}

static void expect_product(const emd_law *law, const char *what, const double *a, const double *b,
                           double expected)
{
    static double products[DRAWS];
    for (size_t i = 0; i < DRAWS; i++)
        products[i] = a[i] * b[i];
    expect_mean(law, what, products, expected);
}

/* In units of the roots of the information, the scores have mean 0 and variance 1. */
static void check_information(const emd_law *law, sample *s)
{
    static double u[DRAWS], v[DRAWS], of_prediction[DRAWS], of_scale[DRAWS], correlations[DRAWS];
    if (law->type->has_edges)
        return;
    law->type->score(law, &s->rows, u, v);
    law->type->root_information(law, &s->rows, of_prediction, of_scale);
    for (size_t i = 0; i < DRAWS; i++) {
        u[i] /= of_prediction[i];
        v[i] /= of_scale[i];
    }
    expect_mean(law, "the prediction's score", u, 0);
    expect_product(law, "its square", u, u, 1);
    if (!emd_law_has_scale(law))
        return;
    correlations[0] = 0;
    if (law->type->score_correlation)
        law->type->score_correlation(law, &s->rows, correlations);
    expect_mean(law, "the scale's score", v, 0);
    expect_product(law, "the square of the scale's score", v, v, 1);
    expect_product(law, "the product of the scores", u, v, correlations[0]);
}

Test(law, the_information_is_the_covariance_of_the_scores_of_draws)
{
    check_every_law(check_information, DRAWS, 2);
}

static void check_best_scale(const emd_law *law, emd_law_rows rows)
{
    emd_error err;
    double best;
    assert_ok(emd_censored_fit_scale(law, &rows, &best, &err));
    expect_close(law, "the fitted scale over the true one", best / rows.scale, 1, 0.1);
    rows.scale = best;
    const double least = emd_censored_total_loss(law, &rows);
    for (int side = -1; side <= 1; side += 2) {
        rows.scale = best * (1 + side * 1e-5);
        cr_expect(emd_censored_total_loss(law, &rows) > least, "%s", law->type->name);
    }
}

static void check_fitted_scales(const emd_law *law, sample *s)
{
    static double limited[DRAWS], flags[DRAWS];
    if (!emd_law_has_scale(law))
        return;
    check_best_scale(law, s->rows);
    for (size_t i = 0; i < DRAWS; i++) {
        const double limit = i % 2 ? INFINITY : ceil(s->predicted[i]);
        flags[i] = s->observed[i] >= limit;
        limited[i] = fmin(s->observed[i], limit);
    }
    emd_law_rows censored = s->rows;
    censored.observed = limited;
    censored.censored = flags;
    check_best_scale(law, censored);
}

Test(law, the_fitted_scale_has_the_least_loss_and_is_near_the_truth_even_if_rows_are_censored)
{
    check_every_law(check_fitted_scales, DRAWS, 1);
}
