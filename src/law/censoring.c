/* Each call takes the law's own results, and replaces those of the censored rows. */
#include <emd/censoring.h>

#include "core/memory.h"
#include "core/statistics.h"
#include "law/rows.h"
#include "law/scale_search.h"
#include "law/tail.h"

#include <math.h>

/* As a share of the distance over which the loss changes by about 1. It suits both first and
 * second differences. */
#define DIFFERENCE_STEP 1e-4
/* As a share of the information of an exact row. A fit divides by the curvature. */
#define LEAST_CURVATURE 1e-6

enum { PART_ROWS = MOST_TAIL_ROWS };

/* A copy of the censored rows among at most PART_ROWS. */
typedef struct {
    emd_law_rows rows;
    size_t places[PART_ROWS]; /* where they came from */
    double observed[PART_ROWS], predicted[PART_ROWS], scales[PART_ROWS], trials[PART_ROWS];
} censored_rows;

static emd_law_rows part_from(const emd_law_rows *rows, size_t first)
{
    return emd_law_rows_part(rows, first, smaller(PART_ROWS, rows->count - first));
}

static void gather(const emd_law_rows *part, censored_rows *tail)
{
    size_t count = 0;
    for (size_t i = 0; i < part->count; i++)
        if (part->censored[i] != 0)
            tail->places[count++] = i;
    for (size_t j = 0; j < count; j++) {
        const size_t i = tail->places[j];
        tail->observed[j] = part->observed[i];
        tail->predicted[j] = part->predicted ? part->predicted[i] : 0;
        tail->scales[j] = scale_of_row(part, i);
        tail->trials[j] = trials_of_row(part, i);
    }
    tail->rows = (emd_law_rows){.count = count,
                                .observed = tail->observed,
                                .predicted = tail->predicted,
                                .scales = part->scales ? tail->scales : NULL,
                                .scale = part->scale,
                                .trials = part->trials ? tail->trials : NULL};
}

static void scatter(const censored_rows *tail, const double *values, double *part_values)
{
    for (size_t j = 0; j < tail->rows.count; j++)
        part_values[tail->places[j]] = values[j];
}

void emd_censored_losses(const emd_law *law, const emd_law_rows *rows, double *losses)
{
    if (!rows->censored) {
        law->type->losses(law, rows, losses);
        return;
    }
    for (size_t first = 0; first < rows->count; first += PART_ROWS) {
        const emd_law_rows part = part_from(rows, first);
        censored_rows tail;
        double values[PART_ROWS];
        gather(&part, &tail);
        tail_losses(law, &tail.rows, values);
        law->type->losses(law, &part, losses + first);
        scatter(&tail, values, losses + first);
    }
}

double emd_censored_total_loss(const emd_law *law, const emd_law_rows *rows)
{
    if (!rows->censored)
        return law->type->total_loss(law, rows);
    double sum = 0, losses[PART_ROWS];
    for (size_t first = 0; first < rows->count; first += PART_ROWS) {
        const emd_law_rows part = part_from(rows, first);
        emd_censored_losses(law, &part, losses);
        sum += (double)part.count * mean_of(part.count, losses);
    }
    return sum;
}

/* The censored rows' losses on either side of the prediction or the scale. */
typedef struct {
    double lower[PART_ROWS], upper[PART_ROWS];
    double width[PART_ROWS]; /* from one side to the other */
    double root_information[PART_ROWS];
} two_sides;

/* What must stay above 0 moves by a factor, so that its curvature is that by its logarithm. */
static void move_prediction(const emd_law *law, const emd_law_rows *rows, two_sides *sides)
{
    const emd_domain domain = law->type->predictions;
    double low[PART_ROWS], high[PART_ROWS];
    for (size_t i = 0; i < rows->count; i++) {
        const double x = rows->predicted[i];
        double unit = 1 / sides->root_information[i];
        if (domain != EMD_ANY_NUMBER)
            unit = fmin(unit, domain == EMD_PROBABILITIES ? fmin(x, 1 - x) : x);
        high[i] = x + DIFFERENCE_STEP * unit;
        low[i] = domain == EMD_ANY_NUMBER ? x - DIFFERENCE_STEP * unit : x * (x / high[i]);
        sides->width[i] = high[i] - low[i];
    }
    emd_law_rows moved = *rows;
    moved.predicted = low;
    tail_losses(law, &moved, sides->lower);
    moved.predicted = high;
    tail_losses(law, &moved, sides->upper);
}

static void stretched_losses(const emd_law *law, const emd_law_rows *rows, double factor,
                             double *losses)
{
    double scales[PART_ROWS];
    for (size_t i = 0; rows->scales && i < rows->count; i++)
        scales[i] = factor * rows->scales[i];
    emd_law_rows moved = *rows;
    moved.scales = rows->scales ? scales : NULL;
    moved.scale *= factor;
    tail_losses(law, &moved, losses);
}

static void move_scale(const emd_law *law, const emd_law_rows *rows, two_sides *sides)
{
    const double factor = 1 + DIFFERENCE_STEP;
    stretched_losses(law, rows, 1 / factor, sides->lower);
    stretched_losses(law, rows, factor, sides->upper);
    for (size_t i = 0; i < rows->count; i++)
        sides->width[i] = (factor - 1 / factor) * scale_of_row(rows, i);
}

/* Given the losses in the `middle`, find the root of the curvature, and otherwise the score. A row
 * on the edge of its domain, which cannot move both ways, keeps the value that it has. */
static void take_differences(const censored_rows *tail, const two_sides *sides,
                             const double *middle, double *part_values)
{
    for (size_t j = 0; j < tail->rows.count; j++) {
        const double width = sides->width[j], lower = sides->lower[j], upper = sides->upper[j];
        double *value = &part_values[tail->places[j]];
        if (middle && width > 0)
            *value = fmax(2 * sqrt(fabs(lower - 2 * middle[j] + upper)) / width,
                          sqrt(LEAST_CURVATURE) * sides->root_information[j]);
        else if (!middle)
            *value = width > 0 ? (lower - upper) / width : 0;
    }
}

typedef enum { SCORE, ROOT_CURVATURE } derivative;

static void replace_derivatives(const emd_law *law, const emd_law_rows *rows, derivative wanted,
                                double *for_prediction, double *for_scale)
{
    for (size_t first = 0; rows->censored && first < rows->count; first += PART_ROWS) {
        const emd_law_rows part = part_from(rows, first);
        censored_rows tail;
        two_sides of_prediction, of_scale;
        double losses[PART_ROWS];
        gather(&part, &tail);
        law->type->root_information(law, &tail.rows, of_prediction.root_information,
                                    of_scale.root_information);
        if (wanted == ROOT_CURVATURE)
            tail_losses(law, &tail.rows, losses);
        const double *middle = wanted == ROOT_CURVATURE ? losses : NULL;
        if (for_prediction) {
            move_prediction(law, &tail.rows, &of_prediction);
            take_differences(&tail, &of_prediction, middle, for_prediction + first);
        }
        if (emd_law_has_scale(law)) {
            move_scale(law, &tail.rows, &of_scale);
            take_differences(&tail, &of_scale, middle, for_scale + first);
        }
    }
}

void emd_censored_score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                        double *for_scale)
{
    law->type->score(law, rows, for_prediction, for_scale);
    replace_derivatives(law, rows, SCORE, for_prediction, for_scale);
}

void emd_censored_root_curvature(const emd_law *law, const emd_law_rows *rows,
                                 double *for_prediction, double *for_scale)
{
    law->type->root_curvature(law, rows, for_prediction, for_scale);
    replace_derivatives(law, rows, ROOT_CURVATURE, for_prediction, for_scale);
}

/* The search for a scale does not read the prediction's score. */
static void score_of_scale(const emd_law *law, const emd_law_rows *rows, double *unused,
                           double *for_scale)
{
    law->type->score(law, rows, unused, for_scale);
    replace_derivatives(law, rows, SCORE, NULL, for_scale);
}

/* The search starts from the scale that the rows would have if none were censored. */
int emd_censored_fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale,
                           emd_error *err)
{
    if (law->type->fit_scale(law, rows, scale, err))
        return -1;
    if (!rows->censored)
        return 0;
    return search_scale(law, rows, score_of_scale, *scale > 0 ? *scale : 0.1, scale, err);
}
