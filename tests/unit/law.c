/* Each law's functions are tied to its density, which tests/unit/loss.c checks against GSL's. */
#include "check.h"
#include "core/memory.h"

#include <emd/law.h>
#include <emd/random.h>

static const emd_law laws[] = {{&emd_gaussian_law, 0, 0},
                               {&emd_laplace_law, 0, 0},
                               {&emd_student_law, 1, 0},
                               {&emd_student_law, 4, 0},
                               {&emd_student_law, 0.5, 0}};

enum { ROWS = 4 };
static const double observed[ROWS] = {-3, 1.5, 0.1, 7}, predicted[ROWS] = {1, 1, -2, 4};
static const double scales[ROWS] = {1, 2, 0.5, 4};
static const emd_law_rows both_kinds[] = {{ROWS, observed, predicted, .scales = scales},
                                          {ROWS, observed, predicted, .scale = 2}};

static double loss_at(const emd_law *law, double y, double prediction, double scale)
{
    double loss;
    law->type->losses(law, &(emd_law_rows){1, &y, &prediction, .scale = scale}, &loss);
    return loss;
}

static double scale_of(const emd_law_rows *rows, size_t i)
{
    return rows->scales ? rows->scales[i] : rows->scale;
}

static void check_score(const emd_law *law, const emd_law_rows *rows)
{
    const double h = 1e-6;
    double by_prediction[ROWS], by_scale[ROWS], total = 0;
    law->type->score(law, rows, by_prediction, by_scale);
    for (size_t i = 0; i < ROWS; i++) {
        const double y = observed[i], m = predicted[i], s = scale_of(rows, i);
        assert_near(by_prediction[i],
                    (loss_at(law, y, m - h, s) - loss_at(law, y, m + h, s)) / (2 * h), 1e-7);
        assert_near(by_scale[i], (loss_at(law, y, m, s - h) - loss_at(law, y, m, s + h)) / (2 * h),
                    1e-7);
        total += loss_at(law, y, m, s);
    }
    assert_near(law->type->total_loss(law, rows), total, 1e-12);
}

Test(law, the_score_is_the_slope_of_the_log_density)
{
    for (size_t k = 0; k < COUNT_OF(both_kinds); k++) {
        for (const emd_law *law = laws; law < laws + COUNT_OF(laws); law++)
            check_score(law, &both_kinds[k]);
        check_score(&(emd_law){&emd_laplace_law, .smoothing = 0.7}, &both_kinds[k]);
    }
}

static double probability_below(const emd_law *law, double y, double prediction, double scale)
{
    double below, above;
    law->type->distribution(law, &(emd_law_rows){1, &y, &prediction, .scale = scale}, &below,
                            &above);
    assert_near(below + above, 1, 1e-12);
    return below;
}

static void check_distribution(const emd_law *law, const emd_law_rows *rows)
{
    const double h = 1e-5;
    double below[ROWS], above[ROWS], back[ROWS];
    law->type->distribution(law, rows, below, above);
    law->type->quantile(law, rows, below, back);
    for (size_t i = 0; i < ROWS; i++) {
        const double y = observed[i], m = predicted[i], s = scale_of(rows, i);
        const double rise =
            probability_below(law, y + h, m, s) - probability_below(law, y - h, m, s);
        assert_near(rise / (2 * h), exp(-loss_at(law, y, m, s)), 1e-8);
        assert_near(back[i], y, 1e-7);
    }
}

Test(law, the_distribution_function_integrates_the_density_and_the_quantile_inverts_it)
{
    for (size_t k = 0; k < COUNT_OF(both_kinds); k++)
        for (const emd_law *law = laws; law < laws + COUNT_OF(laws); law++)
            check_distribution(law, &both_kinds[k]);
}

/* Over 40000 draws, the tolerances are about four standard errors. */
Test(law, draws_have_the_information_and_the_scale_of_their_law)
{
    enum { N = 40000 };
    static double y[N], centres[N], by_prediction[N], by_scale[N];
    emd_error err;
    emd_stream stream;
    for (size_t i = 0; i < N; i++)
        centres[i] = (double)(i % 10);
    const emd_law_rows rows = {N, y, centres, .scale = 3}, first = emd_law_rows_part(&rows, 0, 1);
    for (const emd_law *law = laws; law < laws + COUNT_OF(laws); law++) {
        law->type->draw(law, &rows, emd_stream_start(&stream, 1, "test", "", 0), y);
        law->type->score(law, &rows, by_prediction, by_scale);
        double of_prediction, of_scale, fitted, squares[2] = {0};
        law->type->root_information(law, &first, &of_prediction, &of_scale);
        for (size_t i = 0; i < N; i++) {
            squares[0] += by_prediction[i] * by_prediction[i];
            squares[1] += by_scale[i] * by_scale[i];
        }
        assert_near(sqrt(squares[0] / N) / of_prediction, 1, 0.04);
        assert_near(sqrt(squares[1] / N) / of_scale, 1, 0.04);
        assert_ok(law->type->fit_scale(law, &rows, &fitted, &err));
        assert_near(fitted / 3, 1, 0.04);
    }
}
