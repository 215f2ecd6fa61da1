/* Random values for the nonlinear parameters, in the range where each matters. */
#include "model/search.h"

#include "core/memory.h"
#include "core/statistics.h"

#include <stdlib.h>
#include <string.h>

emd_hint hint_at(const objective *f, const double *parameters, size_t j, size_t row)
{
    const emd_model *model = f->model;
    if (!model->predictor->hint || model->parameters[j].role != EMD_NONLINEAR)
        return (emd_hint){.effect = EMD_ANY_EFFECT};
    const emd_block block = {
        .parameters = parameters, .first = row, .count = 1, .inputs = f->likelihood->inputs};
    return model->predictor->hint(model->definition, &block, j);
}

double hint_root(emd_hint hint)
{
    return pow(-hint.offset / hint.factor, 1 / hint.power);
}

bool share_factor(const emd_parameter *a, const emd_parameter *b)
{
    const size_t length = strcspn(a->name, "[");
    return a->name[length] == '[' && strncmp(a->name, b->name, length + 1) == 0;
}

int drawing_open(drawing *d, objective *f, const gsl_rng *rng, const fit_point *base,
                 emd_error *err)
{
    const size_t p = f->model->parameter_count;
    *d = (drawing){.f = f, .rng = rng};
    if (!(d->hints = allocate(p, sizeof *d->hints, err)) ||
        !(d->spectra = allocate(p, sizeof *d->spectra, err)) ||
        !(d->chosen = allocate(p, sizeof *d->chosen, err)) ||
        !(d->anchors = allocate(p, sizeof *d->anchors, err)) ||
        !(d->residuals = allocate(f->observations + f->rows, sizeof(double), err)))
        return -1;
    for (size_t j = 0; j < p; j++)
        d->hints[j] = hint_at(f, base->parameters, j, 0);
    return 0;
}

void drawing_close(drawing *d)
{
    free(d->hints);
    free(d->spectra);
    free(d->chosen);
    free(d->anchors);
    free(d->residuals);
}

/* The residuals as the law weighs them. */
static void find_residuals(const objective *f, const fit_point *point, double *residuals)
{
    const emd_block run = likelihood_begin(f->likelihood, 0, point->parameters, false, 0, f->rows);
    for (size_t first = 0; first < f->rows; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            emd_law_rows rows = likelihood_predict(f->likelihood, &run, output, first);
            rows.scales = NULL;
            rows.scale = point->scale;
            equation_terms terms, unused;
            objective_terms(f, &rows, false, false, &terms, &unused);
            memcpy(residuals + output * f->rows + first, terms.target, rows.count * sizeof(double));
        }
}

int drawing_aim(drawing *d, const fit_point *point, bool is_fitted, emd_error *err)
{
    const objective *f = d->f;
    const double *observed = f->likelihood->observed, mean = mean_of(f->observations, observed);
    for (size_t i = 0; i < f->observations; i++)
        d->residuals[i] = observed[i] - mean;
    if (is_fitted)
        find_residuals(f, point, d->residuals);
    double *times = d->residuals + f->observations;
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        if (!d->chosen[j] || d->hints[j].effect != EMD_FREQUENCY)
            continue;
        if (j > 0 && d->chosen[j - 1] && d->hints[j - 1].effect == EMD_FREQUENCY &&
            share_factor(&f->model->parameters[j - 1], &f->model->parameters[j]))
            continue; /* it takes the value of the level before it */
        for (size_t i = 0; i < f->rows; i++)
            times[i] = hint_at(f, point->parameters, j, i).factor;
        if (find_spectrum(f->rows, times, f->model->output_count, d->residuals, &d->spectra[j],
                          err))
            return -1;
    }
    return 0;
}

/* A parameter is often a place along a column, a width or a rate in its units, or a number near
 * 1. Now and then it is of any size. */
static double draw_unguided(const emd_likelihood *sample, const gsl_rng *rng)
{
    const size_t n = sample->part.count, inputs = sample->model->input_count;
    const double *x = inputs == 0 || gsl_rng_get(rng) % 8 == 0
                          ? sample->observed
                          : sample->inputs[gsl_rng_get(rng) % inputs];
    const double spread = largest_deviation(n, x, x[n / 2]);
    const double sign = gsl_rng_get(rng) % 4 ? 1 : -1, u = gsl_rng_uniform(rng);
    switch (gsl_rng_get(rng) % 8) {
    case 0:
    case 1:
        return x[(size_t)(u * (double)n)];
    case 2:
        return sign * spread * pow(10, 1 - 3 * u);
    case 3:
    case 4:
        return sign / spread * pow(10, 3 * u - 1);
    case 5:
    case 6:
        return sign * pow(10, 2 * u - 1);
    default:
        return sign * pow(10, 20 * u - 10);
    }
}

static bool one_in(const gsl_rng *rng, unsigned long n)
{
    return gsl_rng_get(rng) % n == 0;
}

static double log_uniform(const gsl_rng *rng, double low, double high)
{
    return low * pow(high / low, gsl_rng_uniform(rng));
}

/* The row with the largest residual among a few, or among all. */
static size_t draw_anchor(const drawing *d)
{
    const size_t n = d->f->observations;
    const bool takes_all = one_in(d->rng, 8);
    const size_t rivals = takes_all ? n : (size_t)log_uniform(d->rng, 0.3, sqrt((double)n));
    size_t best = gsl_rng_get(d->rng) % n;
    for (size_t i = 0; i < rivals; i++) {
        const size_t rival = takes_all ? i : gsl_rng_get(d->rng) % n;
        if (fabs(d->residuals[rival]) > fabs(d->residuals[best]))
            best = rival;
    }
    return best % d->f->rows;
}

/* A rate or a width that makes the hint's expression about 1 at some row, or makes it change by
 * that much between the anchor and that row. Rows near the anchor give narrow widths. */
static double draw_size(const drawing *d, const double *parameters, size_t j, size_t anchor)
{
    const size_t n = d->f->rows;
    const size_t distance =
        (size_t)log_uniform(d->rng, one_in(d->rng, 2) ? 1 : (double)n / 8, (double)n);
    const size_t row = (one_in(d->rng, 2) ? anchor + distance : anchor + n - distance) % n;
    const emd_hint hint = hint_at(d->f, parameters, j, row);
    double factor = hint.factor;
    if (one_in(d->rng, 2))
        factor -= hint_at(d->f, parameters, j, anchor).factor;
    if (factor == 0)
        factor = hint.factor;
    const double sign = fabs(hint.power) == 1 && one_in(d->rng, 3) ? -1 : 1;
    return sign * pow(log_uniform(d->rng, 0.1, 10) / fabs(factor), 1 / hint.power);
}

/* A peak of the periodogram, or now and then half of one, or a cycle about as long as the data. */
static double draw_frequency(const drawing *d, size_t j)
{
    const spectrum *s = &d->spectra[j];
    double frequency = s->lowest * log_uniform(d->rng, 0.1, 3);
    if (s->count > 0 && !one_in(d->rng, 8))
        frequency = s->peaks[(size_t)log_uniform(d->rng, 1, (double)s->count + 1) - 1] /
                    (one_in(d->rng, 8) ? 2 : 1);
    return pow(frequency, 1 / d->hints[j].power);
}

static double draw_guided(const drawing *d, const double *parameters, size_t j, size_t anchor)
{
    const emd_effect effect = d->hints[j].effect;
    if (effect == EMD_SIZE)
        return draw_size(d, parameters, j, anchor);
    if (effect == EMD_FREQUENCY)
        return draw_frequency(d, j);
    const emd_hint hint = hint_at(d->f, parameters, j, anchor);
    if (effect == EMD_PHASE || effect == EMD_DELAY)
        return (2 * M_PI * gsl_rng_uniform(d->rng) - hint.offset) / hint.factor;
    if (effect == EMD_POSITION && one_in(d->rng, 3)) /* beyond the data, as K is in K + x */
        return (one_in(d->rng, 4) ? 1 : -1) * hint_root(hint) * log_uniform(d->rng, 0.05, 20);
    return hint_root(hint);
}

/* Fold a value that is out of bounds back within them. */
static double fold_into_bounds(const emd_parameter *parameter, double value, const gsl_rng *rng)
{
    const double nearest = nearest_in_bounds(parameter, value);
    if (nearest == value)
        return value;
    const double width = parameter->high - parameter->low;
    if (isfinite(width))
        return parameter->low + width * gsl_rng_uniform(rng);
    return nearest + copysign(value, nearest - value);
}

/* A width depends on its position, as in (x - m)/s, and a position may depend on a rate, as in
 * a + b x. So positions are drawn before the sizes, and again if those have moved them. */
typedef enum { POSITIONS, SIZES, MOVED_POSITIONS, STAGES } stage;

static bool is_drawn_at(const drawing *d, const fit_point *point, size_t j, stage now)
{
    const emd_hint first = d->hints[j];
    if (first.effect == EMD_SIZE || first.effect == EMD_FREQUENCY)
        return now == SIZES;
    if (now != MOVED_POSITIONS || first.effect == EMD_ANY_EFFECT)
        return now == POSITIONS;
    const double root = hint_root(hint_at(d->f, point->parameters, j, 0));
    return !(fabs(root - hint_root(first)) < 1e-9 * fabs(root));
}

/* A component's parameters share their anchor, unless it has several positions. */
static void draw_anchors(const drawing *d)
{
    for (size_t j = 0; j < d->f->model->parameter_count; j++) {
        if (!d->chosen[j])
            continue;
        size_t other = 0;
        while (other < j &&
               !(d->chosen[other] && d->hints[other].component == d->hints[j].component))
            other++;
        const bool is_shared = other < j && d->hints[other].effect != d->hints[j].effect;
        d->anchors[j] = is_shared ? d->anchors[other] : draw_anchor(d);
    }
}

void draw_point(const drawing *d, bool guided, fit_point *point)
{
    const emd_model *model = d->f->model;
    const emd_parameter *parameters = model->parameters;
    if (guided)
        draw_anchors(d);
    for (stage now = POSITIONS; now < (guided ? STAGES : SIZES); now++) {
        size_t last = SIZE_MAX;
        for (size_t j = 0; j < model->parameter_count; j++) {
            if (!d->chosen[j] || (guided && !is_drawn_at(d, point, j, now)))
                continue;
            double value = NAN;
            if (last != SIZE_MAX && share_factor(&parameters[last], &parameters[j]))
                value = nearest_in_bounds(&parameters[j], point->parameters[last]);
            else if (guided && d->hints[j].effect != EMD_ANY_EFFECT)
                value = draw_guided(d, point->parameters, j, d->anchors[j]);
            if (!isfinite(value))
                value = draw_unguided(d->f->likelihood, d->rng);
            point->parameters[j] = fold_into_bounds(&parameters[j], value, d->rng);
            last = j;
        }
    }
}

bool has_alias(const drawing *d, const fit_point *point)
{
    for (size_t j = 0; j < d->f->model->parameter_count; j++)
        if (d->spectra[j].highest > 0 &&
            pow(fabs(point->parameters[j]), d->hints[j].power) > 1.001 * d->spectra[j].highest)
            return true;
    return false;
}
