#include "law/tail.h"

#include "core/memory.h"
#include "core/vector.h"
#include "law/rows.h"

#include <float.h>

/* Below this a probability is about to underflow, and is found from the density instead. */
#define LEAST_PROBABILITY 1e-280

enum { MOST_TERMS = 100000 };

static double loss_at(const emd_law *law, const emd_law_rows *row, double y)
{
    emd_law_rows moved = *row;
    moved.observed = &y;
    double loss;
    law->type->losses(law, &moved, &loss);
    return loss;
}

/* So far out, the probabilities of counts fall about geometrically or faster. */
static double sum_far_tail(const emd_law *law, const emd_law_rows *row, double first_loss)
{
    double sum = 1, term = 1;
    for (int i = 1; i < MOST_TERMS && term > DBL_EPSILON * sum; i++) {
        term = exp(first_loss - loss_at(law, row, row->observed[0] + i));
        sum += term > 0 ? term : 0;
    }
    return first_loss - log(sum);
}

/* With y = origin + distance e^u, the density of u falls almost exponentially from u = 0, for light
 * and heavy tails alike. That suits Gauss and Laguerre's rule, here with four points. */
static double integrate_far_tail(const emd_law *law, const emd_law_rows *row, double first_loss)
{
    static const double nodes[] = {0.3225476896193923, 1.7457611011583466, 4.536620296921128,
                                   9.395070912301133};
    static const double weights[] = {0.6031541043416336, 0.3574186924377997, 0.03888790851500538,
                                     0.0005392947055613275};
    const double origin = law->type->is_additive ? row->predicted[0] : 0;
    const double distance = row->observed[0] - origin, step = 1e-7;
    const double rate = (loss_at(law, row, origin + distance * exp(step)) - first_loss) / step - 1;
    double sum = 1;
    if (first_loss < 1e7) { /* beyond that, rounding errors exceed what the rule corrects */
        sum = 0;
        for (size_t i = 0; i < COUNT_OF(nodes); i++) {
            const double u = nodes[i] / rate, loss = loss_at(law, row, origin + distance * exp(u));
            sum += weights[i] * exp(nodes[i] + u + first_loss - loss);
        }
    }
    return first_loss - log(sum * distance / rate);
}

static double far_tail_loss(const emd_law *law, const emd_law_rows *row)
{
    const double first_loss = loss_at(law, row, row->observed[0]);
    if (!isfinite(first_loss))
        return first_loss;
    return emd_law_is_discrete(law) ? sum_far_tail(law, row, first_loss)
                                    : integrate_far_tail(law, row, first_loss);
}

VECTORISED static void negate_logarithms(size_t n, const double *x, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = -log(x[i]);
}

void tail_losses(const emd_law *law, const emd_law_rows *rows, double *losses)
{
    double below[MOST_TAIL_ROWS], above[MOST_TAIL_ROWS], before[MOST_TAIL_ROWS];
    const bool is_discrete = emd_law_is_discrete(law);
    emd_law_rows exceeded = *rows;
    if (is_discrete) { /* Y >= y means Y > y - 1 */
        for (size_t i = 0; i < rows->count; i++)
            before[i] = fmax(rows->observed[i] - 1, 0);
        exceeded.observed = before;
    }
    law->type->distribution(law, &exceeded, below, above);
    negate_logarithms(rows->count, above, losses);
    for (size_t i = 0; i < rows->count; i++) {
        if (!is_discrete && !(scale_of_row(rows, i) > 0)) {
            losses[i] = NAN;
        } else if (is_discrete && rows->observed[i] == 0) {
            losses[i] = isnan(above[i]) ? NAN : 0;
        } else if (above[i] < LEAST_PROBABILITY) {
            const emd_law_rows row = emd_law_rows_part(rows, i, 1);
            losses[i] = far_tail_loss(law, &row);
        }
    }
}
