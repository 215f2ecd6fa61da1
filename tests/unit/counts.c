/* The laws of counts at their extremes, and the error rates of verdicts on counts. */
#include "check.h"
#include "core/memory.h"

#include <emd/judgement.h>
#include <emd/random.h>

/* From R 4.2's dpois(), dnbinom() and dbinom(), and their p functions with lower.tail = FALSE. */
Test(counts, losses_and_tails_are_rs_at_any_size)
{
    static const struct {
        const emd_law_type *type;
        double y, prediction, scale, trials, loss, above;
    } cases[] = {
        {&emd_poisson_law, 0, 1e-10, 0, 1, 1e-10, 9.9999999995e-11},
        {&emd_poisson_law, 3, 1e-10, 0, 1, 70.8693122591494, 4.16666666633333e-42},
        {&emd_poisson_law, 12, 30.5, 0, 1, 9.47449429230149, 0.999877126837733},
        {&emd_poisson_law, 1000040000, 1000000000, 0, 1, 12.0805807849079, 0.102949337970023},
        {&emd_negbin_law, 7, 4, 0, 1, 2.82110083322618, 0.0511336157928473},
        {&emd_negbin_law, 1, 1e-10, 1, 1, 23.0258509301405, 9.99999999800005e-21},
        {&emd_negbin_law, 5, 9, 3, 1, 4.13445406936055, 0.221588780187281},
        {&emd_negbin_law, 40, 9, 0.5, 1, 10.0029288589261, 0.000128802647367203},
        {&emd_negbin_law, 3000000000, 1000000000, 0.8, 1, 23.9787641419652, 0.0274226699355847},
        {&emd_negbin_law, 2500, 2400, 0.01, 1, 6.59540839912432, 0.0335003127562486},
        {&emd_binomial_law, 3, 0.4, 0, 20, 4.39412425825577, 0.984038837209992},
        {&emd_binomial_law, 0, 0.001, 0, 7, 0.00700350233508473, 0.006979034965021},
        {&emd_binomial_law, 250010000, 0.25, 0, 1e+09, 10.7102608644936, 0.232592384179684},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const emd_law law = {.type = cases[i].type};
        const emd_law_rows row = {1, &cases[i].y, &cases[i].prediction, .scale = cases[i].scale,
                                  .trials = &cases[i].trials};
        double loss, below, above;
        law.type->losses(&law, &row, &loss);
        law.type->distribution(&law, &row, &below, &above);
        assert_near(loss / cases[i].loss, 1, 1e-11);
        assert_near(above / cases[i].above, 1, 1e-8);
    }
}

enum { RUNS = 25, MOST_ROWS = 200 };

/* Model a's link rises across the rows, from level - slope to level + slope, and model b's stays
 * at the level. In a tie b's falls instead, and the truth stays at the level. */
typedef struct {
    emd_loss_kind kind;
    size_t rows;
    double level, slope;
    bool is_tie;
} contest;

static double inverse_link(const contest *c, double x)
{
    return c->kind == EMD_BINOMIAL ? 1 / (1 + exp(-x)) : exp(x);
}

/* Count the runs that reject a, and those that reject b. */
static void count_rejections(const contest *c, unsigned *rejections)
{
    double a[MOST_ROWS], b[MOST_ROWS], flat[MOST_ROWS], observed[MOST_ROWS];
    for (size_t i = 0; i < c->rows; i++) {
        const double rise = c->slope * (2 * (double)i / (double)(c->rows - 1) - 1);
        a[i] = inverse_link(c, c->level + rise);
        flat[i] = inverse_link(c, c->level);
        b[i] = inverse_link(c, c->is_tie ? c->level - rise : c->level);
    }
    const emd_loss loss = {c->kind, 0};
    const emd_law law = emd_loss_law(&loss);
    const emd_law_rows truth = {c->rows, .predicted = c->is_tie ? flat : a, .scale = 0.5};
    for (unsigned run = 0; run < RUNS; run++) {
        emd_error err;
        emd_stream stream;
        emd_judgement judgement;
        law.type->draw(&law, &truth, emd_stream_start(&stream, 1, "test", "", run), observed);
        emd_prediction_table table = {.rows = c->rows, .observed = observed};
        for (size_t m = 0; m < 2; m++) {
            cr_assert(emd_prediction_table_add(&table, m ? "b" : "a", &err));
            table.models[m].prediction = (emd_prediction){c->rows, m ? b : a, loss, .scale = NAN};
        }
        assert_ok(
            emd_judge_predictions(&judgement, &table, &(emd_judging){.paths = 256}, NULL, &err));
        for (size_t m = 0; m < 2; m++)
            rejections[m] += judgement.verdicts[m].outcome == EMD_REJECTED;
        emd_judgement_free(&judgement);
        emd_prediction_table_free(&table);
    }
}

Test(counts, a_clearly_worse_model_is_rejected_and_the_better_is_not)
{
    const contest contests[] = {{EMD_POISSON, 100, 1, 1.5, false},
                                {EMD_BINOMIAL, 200, 0, 4, false}};
    for (size_t i = 0; i < COUNT_OF(contests); i++) {
        unsigned rejections[2] = {0};
        count_rejections(&contests[i], rejections);
        cr_assert(rejections[0] == 0 && rejections[1] >= 0.8 * RUNS, "contest %zu: %u and %u", i,
                  rejections[0], rejections[1]);
    }
}

Test(counts, a_tie_seldom_rejects_either_model)
{
    const contest contests[] = {{EMD_POISSON, 30, 0, 1, true},
                                {EMD_NEGBIN, 30, 2, 1, true},
                                {EMD_BINOMIAL, 50, 0, 2, true}};
    unsigned rejections[2] = {0};
    for (size_t i = 0; i < COUNT_OF(contests); i++)
        count_rejections(&contests[i], rejections);
    cr_assert((double)larger(rejections[0], rejections[1]) <= 0.06 * 3 * RUNS);
}
