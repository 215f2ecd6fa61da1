#include "model/normal.h"

#include "model/dot.h"

#include <string.h>

/* A factor's level that keeps less of its squared length is a sum of other columns, as one is
 * beside a constant or another factor. Reflections would only find that out, far more slowly. */
#define REDUNDANT_SHARE 1e-12

/* Add the products of x and y, by the levels of the columns that they belong to. A step in a's
 * parameter is `stride` places in `sums`, and a step in b's is one. */
INLINE void add_products(size_t n, const emd_slopes *a, const double *x, const emd_slopes *b,
                         const double *y, size_t stride, double *sums)
{
    double *first = sums + a->parameter * stride + b->parameter;
    if (a->levels && b->levels) {
        for (size_t i = 0; i < n; i++)
            first[a->levels[i] * stride + b->levels[i]] += x[i] * y[i];
    } else if (a->levels) {
        for (size_t i = 0; i < n; i++)
            first[a->levels[i] * stride] += x[i] * y[i];
    } else if (b->levels) {
        for (size_t i = 0; i < n; i++)
            first[b->levels[i]] += x[i] * y[i];
    } else {
        *first += dot_product(n, x, y);
    }
}

/* out = u x + v y, where x or y may be NULL for zeros. */
INLINE void combine(size_t n, const double *u, const double *x, const double *v, const double *y,
                    double *out)
{
    if (x && y) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = u[i] * x[i] + v[i] * y[i];
        return;
    }
    const double *weights = x ? u : v, *slopes = x ? x : y;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = weights[i] * slopes[i];
}

/* Each row's matrix of curvatures by prediction and scale, and its gradient. */
typedef struct {
    double of_prediction[BLOCK_ROWS], mixed[BLOCK_ROWS], of_scale[BLOCK_ROWS];
    double prediction_score[BLOCK_ROWS], scale_score[BLOCK_ROWS];
} row_curvatures;

INLINE void square_terms(size_t n, const equation_terms *first, const equation_terms *second,
                         row_curvatures *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        out->of_prediction[i] = first->weight[i] * first->weight[i];
        out->prediction_score[i] = first->weight[i] * first->target[i];
    }
    if (!second)
        return;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double cross = first->has_cross ? first->cross[i] : 0;
        out->mixed[i] = first->weight[i] * cross;
        out->of_scale[i] = cross * cross + second->weight[i] * second->weight[i];
        out->scale_score[i] = cross * first->target[i] + second->weight[i] * second->target[i];
    }
}

VECTORISED static void add_normal_rows(const linear_block *block, const equation_terms *first,
                                       const equation_terms *second, size_t width, double *sums)
{
    const size_t n = block->rows.count;
    const emd_slopes *end = block->columns + block->column_count;
    const emd_slopes gradient = {.parameter = width - 1};
    row_curvatures rows;
    square_terms(n, first, second, &rows);
    for (const emd_slopes *a = block->columns; a < end; a++) {
        const double *x = a->of_prediction, *s = second ? a->of_scale : NULL;
        const bool is_mixed = second && first->has_cross;
        const bool meets_predictions = x || (s && is_mixed), meets_scales = s || (x && is_mixed);
        double for_predictions[BLOCK_ROWS], for_scales[BLOCK_ROWS];
        if (meets_predictions)
            combine(n, rows.of_prediction, x, rows.mixed, s, for_predictions);
        if (meets_scales)
            combine(n, rows.mixed, x, rows.of_scale, s, for_scales);
        if (x)
            add_products(n, a, x, &gradient, rows.prediction_score, width, sums);
        if (s)
            add_products(n, a, s, &gradient, rows.scale_score, width, sums);
        for (const emd_slopes *b = a; b < end; b++) {
            double *to = b == a ? sums + (width - 1) * width : sums;
            const size_t stride = b == a ? 0 : width;
            if (meets_predictions && b->of_prediction)
                add_products(n, a, for_predictions, b, b->of_prediction, stride, to);
            if (meets_scales && b->of_scale)
                add_products(n, a, for_scales, b, b->of_scale, stride, to);
        }
    }
}

void normal_add_rows(const objective *f, const linear_block *block,
                     const equation_terms *of_prediction, const equation_terms *of_scale,
                     double *sums)
{
    add_normal_rows(block, of_prediction, of_scale, f->model->parameter_count + 1, sums);
}

/* Element (i, j) of A'A. */
static double element_of(const double *sums, size_t p, size_t i, size_t j)
{
    const double own = i == j ? sums[p * (p + 1) + i] : 0;
    return own + sums[i * (p + 1) + j] + sums[j * (p + 1) + i];
}

bool normal_factorise(objective *f, const double *sums, double least_share)
{
    const size_t k = f->free_count, p = f->model->parameter_count;
    memset(f->triangle, 0, (k + 1) * (k + 1) * sizeof(double));
    for (size_t j = 0; j < k; j++) {
        double *row = f->triangle + j * (k + 1);
        for (size_t c = j; c < k; c++)
            row[c] = element_of(sums, p, f->free[j], f->free[c]);
        row[k] = sums[f->free[j] * (p + 1) + p];
        const double squared_length = row[j];
        if (squared_length == 0)
            continue;
        for (const double *above = f->triangle; above < row; above += k + 1)
            if (above[j] != 0) /* it is 0 between the levels of a factor */
                for (size_t c = j; c <= k; c++)
                    row[c] -= above[j] * above[c];
        if (row[j] < REDUNDANT_SHARE * squared_length &&
            strchr(f->model->parameters[f->free[j]].name, '[')) {
            memset(row, 0, (k + 1) * sizeof *row);
            continue;
        }
        if (!(row[j] > least_share * squared_length) || !isfinite(row[k]))
            return false;
        const double pivot = sqrt(row[j]);
        for (size_t c = j; c <= k; c++)
            row[c] /= pivot;
    }
    return true;
}
