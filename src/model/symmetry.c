/* Points that give the same curve. No symmetry is assumed: each is tried, and the loss decides. */
#include "model/search.h"

/* Values this close, relative to their size, are the same to a descent that stopped early. */
#define SAME_VALUE 0.02

static bool is_phase(emd_hint hint)
{
    return hint.effect == EMD_PHASE || hint.effect == EMD_DELAY;
}

size_t count_negative(const objective *f, const fit_point *point)
{
    size_t count = 0;
    for (size_t j = 0; j < f->model->parameter_count; j++)
        count += point->parameters[j] < 0 && has_role(f->model, j, PREDICTION_ROLES) &&
                 !is_phase(hint_at(f, point->parameters, j, 0));
    return count;
}

/* Move to f->trial, which has been evaluated, if it is as good and has at most so many negatives.
 */
static bool take_image(objective *f, fit_point *point, size_t negatives)
{
    const bool is_taken = fabs(f->trial->loss - point->loss) <= 1e-9 * (1 + fabs(point->loss)) &&
                          count_negative(f, f->trial) <= negatives;
    if (is_taken)
        point_copy(f->model, point, f->trial);
    return is_taken;
}

/* Change parameter j to `value`, and with it the signs of no others, or of one or all of the
 * negative amplitudes, if that leaves fewer negative values. */
static void try_image(objective *f, bool all, fit_point *point, size_t j, double value)
{
    const emd_model *model = f->model;
    const size_t p = model->parameter_count, negatives = count_negative(f, point);
    const size_t none = p, every = p + 1;
    for (size_t flipped = 0; negatives > 0 && flipped <= every; flipped++) {
        point_copy(model, f->trial, point);
        f->trial->parameters[j] = value;
        bool flips = false;
        for (size_t c = 0; c < p; c++)
            if ((c == flipped || (flipped == every && point->parameters[c] < 0)) &&
                model->parameters[c].role == EMD_LINEAR && is_unknown(model, c, all)) {
                f->trial->parameters[c] *= -1;
                flips = true;
            }
        if ((!flips && flipped != none) || count_negative(f, f->trial) >= negatives)
            continue;
        objective_evaluate(f, f->trial);
        if (take_image(f, point, negatives))
            return;
    }
}

/* Shift by whole turns: a phase towards 0, and a delay towards the middle row. */
static void reduce_phase(objective *f, fit_point *point, size_t j)
{
    const emd_hint hint = hint_at(f, point->parameters, j, f->rows / 2);
    const double turn = 2 * M_PI / hint.factor;
    const double centre = hint.effect == EMD_DELAY ? hint_root(hint) : 0;
    const double turns = rint((point->parameters[j] - centre) / turn);
    if (turns == 0)
        return;
    point_copy(f->model, f->trial, point);
    f->trial->parameters[j] -= turns * turn;
    objective_evaluate(f, f->trial);
    take_image(f, point, SIZE_MAX);
}

void simplify_point(objective *f, bool all, fit_point *point)
{
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        const emd_hint hint = hint_at(f, point->parameters, j, 0);
        if (hint.effect == EMD_ANY_EFFECT || !is_unknown(f->model, j, all))
            continue;
        if (is_phase(hint)) {
            try_image(f, all, point, j, point->parameters[j] + M_PI / hint.factor);
            reduce_phase(f, point, j);
        } else if (point->parameters[j] < 0) {
            try_image(f, all, point, j, -point->parameters[j]);
        }
    }
}

static bool has_size(const emd_model *model, const double *values, double size)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (fabs(fabs(values[j]) - size) <= SAME_VALUE * size)
            return true;
    return false;
}

static bool has_counterpart(const emd_model *model, const double *a, const double *b, size_t j)
{
    return !has_role(model, j, PREDICTION_ROLES) || model->parameters[j].only_jumps ||
           (has_size(model, b, fabs(a[j])) && has_size(model, a, fabs(b[j])));
}

bool is_relabelling(const emd_model *model, const double *a, const double *b)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (!has_counterpart(model, a, b, j))
            return false;
    return true;
}

bool is_image(const objective *f, const double *a, const double *b)
{
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (!has_counterpart(f->model, a, b, j) && !is_phase(hint_at(f, a, j, 0)))
            return false;
    return true;
}
