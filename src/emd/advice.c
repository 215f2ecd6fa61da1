#include "emd/advice.h"

#include "core/text.h"

#include <emd/compare.h>
#include <math.h>
#include <string.h>

static const double most_wrong = 0.05;
static const double one_sided_z = 1.6448536269514722; /* 95% */

/* A c at which under this share of the experiments are calls is too large to be tested well. */
static const double few_calls = 0.1;

const char *const emd_standing_names[] = {"acceptable", "no calls", "not shown", "often wrong",
                                          "overconfident"};

share_bounds wilson_bounds(double share, size_t n, double z)
{
    const double pull = z * z / (double)n, centre = share + pull / 2;
    const double spread = sqrt(pull * (share * (1 - share) + pull / 4));
    return (share_bounds){.low = share == 0 ? 0 : (centre - spread) / (1 + pull),
                          .high = share == 1 ? 1 : (centre + spread) / (1 + pull)};
}

void judge_calls(emd_curve *curve)
{
    emd_calls *calls = &curve->calls;
    *calls = (emd_calls){.share = NAN, .low = 0, .high = 1};
    for (const emd_trial *t = curve->trials; t < curve->trials + curve->count; t++)
        if (fmax(t->bemd, 1 - t->bemd) >= EMD_DEFAULT_THRESHOLD) {
            calls->count++;
            calls->wrong += (t->bemd > 0.5) != t->bconf;
        }
    if (calls->count == 0) {
        curve->standing = EMD_NO_CALLS;
        return;
    }
    calls->share = (double)calls->wrong / (double)calls->count;

    /* The continuity correction. Without it 52 right calls would do, which a c that is wrong in 5%
     * of its calls gives 7% of the time. */
    const double half = 0.5 / (double)calls->count;
    calls->low = wilson_bounds(fmax(calls->share - half, 0), calls->count, one_sided_z).low;
    calls->high = wilson_bounds(fmin(calls->share + half, 1), calls->count, one_sided_z).high;
    if (calls->high <= most_wrong)
        curve->standing = EMD_ACCEPTABLE;
    else
        curve->standing = calls->low > most_wrong ? EMD_OFTEN_WRONG : EMD_NOT_SHOWN;
}

/* The upper bound on a share p of n calls reaches p0 where (p0 - p) n - 1/2 = z sqrt(p0 (1 - p0)
 * n), a quadratic in sqrt(n). */
static double experiments_needed(const emd_curve *curve)
{
    const double margin = most_wrong - curve->calls.share;
    if (margin <= 0)
        return INFINITY;
    const double b = one_sided_z * sqrt(most_wrong * (1 - most_wrong));
    const double root = (b + sqrt(b * b + 2 * margin)) / (2 * margin);
    return ceil(ceil(root * root) * (double)curve->count / (double)curve->calls.count);
}

/* What all the panels say of one c. */
typedef struct {
    bool is_missing; /* from some panel */
    size_t panels[EMD_STANDINGS];
    size_t calls, wrong; /* in all of them */
    bool has_few_calls;  /* in a panel where it is not shown */
    double needed;       /* experiments, in the panel that needs most */
} evidence;

static evidence evidence_on(const emd_panels *panels, double c)
{
    evidence e = {0};
    for (const emd_panel *panel = panels->panels; panel < panels->panels + panels->count; panel++) {
        const emd_curve *curve = panel->curves, *end = panel->curves + panel->count;
        while (curve < end && curve->c != c)
            curve++;
        if (curve == end) {
            e.is_missing = true;
            continue;
        }
        e.panels[curve->standing]++;
        e.calls += curve->calls.count;
        e.wrong += curve->calls.wrong;
        if (curve->standing == EMD_NOT_SHOWN) {
            e.needed = fmax(e.needed, experiments_needed(curve));
            e.has_few_calls |= (double)curve->calls.count < few_calls * (double)curve->count;
        }
    }
    return e;
}

static bool is_refuted(const evidence *e)
{
    return e->panels[EMD_OFTEN_WRONG] > 0 || e->panels[EMD_OVERCONFIDENT] > 0;
}

bool emd_panels_accept(const emd_panels *panels, double c)
{
    const evidence e = evidence_on(panels, c);
    return e.panels[EMD_ACCEPTABLE] > 0 &&
           e.panels[EMD_ACCEPTABLE] + e.panels[EMD_NO_CALLS] == panels->count;
}

/* Which c that is still in doubt would the fewest experiments show to be acceptable? */
static void find_promising(emd_advice *advice, const emd_panels *panels)
{
    const emd_panel *first = panels->panels;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++) {
        const evidence e = evidence_on(panels, curve->c);
        if (e.is_missing || is_refuted(&e) || e.panels[EMD_NOT_SHOWN] == 0)
            continue;
        advice->is_settled = false;
        if (e.needed < advice->needed) {
            advice->needed = e.needed;
            advice->promising = curve->c;
        }
    }
}

/* A rising c makes fewer calls, and fewer wrong ones. Look above the values that are too often
 * wrong, and below the first that has few calls or no wrong one to trade for more. Far beyond
 * that B may be overconfident again, which is no reason to go higher. */
static void find_other_values(emd_advice *advice, const emd_panels *panels)
{
    const emd_panel *first = panels->panels;
    advice->needs_others = true;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++) {
        const evidence e = evidence_on(panels, curve->c);
        if (e.is_missing)
            continue;
        if (e.calls == 0 || (!is_refuted(&e) && (e.has_few_calls || e.wrong == 0))) {
            advice->below = curve->c;
            return;
        }
        const bool is_too_small = is_refuted(&e) || isinf(e.needed);
        if (is_too_small)
            advice->above = curve->c;
        advice->needs_others = is_too_small;
    }
}

emd_advice advice_on(const emd_panels *panels)
{
    emd_advice advice = {.c = NAN,
                         .largest = NAN,
                         .is_settled = panels->count > 0,
                         .promising = NAN,
                         .needed = INFINITY,
                         .below = INFINITY};
    if (panels->count == 0)
        return advice;
    const emd_panel *first = panels->panels;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++)
        if (emd_panels_accept(panels, curve->c)) {
            advice.c = fmin(advice.c, curve->c);
            advice.largest = curve->c;
        }
    if (isnan(advice.c)) {
        find_promising(&advice, panels);
        find_other_values(&advice, panels);
        return advice;
    }
    advice.is_smallest = advice.is_largest = true;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++)
        if (!evidence_on(panels, curve->c).is_missing) {
            advice.is_smallest &= curve->c >= advice.c;
            advice.is_largest &= curve->c <= advice.c;
        }
    return advice;
}

static double rounded_up_to_two_digits(double n)
{
    const double step = pow(10, fmax(floor(log10(n)) - 1, 0));
    return ceil(n / step) * step;
}

void emd_advice_remedy(const emd_advice *advice, char *text)
{
    *text = 0;
    if (!isnan(advice->promising))
        append_text(text, EMD_REMEDY_SIZE,
                    "more experiments (about %.0f in all for c = %g, if its share of wrong calls "
                    "holds)",
                    rounded_up_to_two_digits(advice->needed), advice->promising);
    else if (!advice->is_settled)
        append_text(text, EMD_REMEDY_SIZE, "more experiments");
    if (!advice->needs_others)
        return;
    append_text(text, EMD_REMEDY_SIZE, "%svalues of c ", *text ? ", or " : "");
    if (advice->above > 0 && isfinite(advice->below))
        append_text(text, EMD_REMEDY_SIZE, "between %g and %g", advice->above, advice->below);
    else if (advice->above > 0)
        append_text(text, EMD_REMEDY_SIZE, "above %g", advice->above);
    else if (isfinite(advice->below))
        append_text(text, EMD_REMEDY_SIZE, "below %g", advice->below);
    else
        append_text(text, EMD_REMEDY_SIZE, "that are the same in every panel");
}

bool methods_differ(const emd_panels *panels, char text[2 * EMD_METHOD_SIZE])
{
    for (size_t i = 1; i < panels->count; i++)
        if (!emd_method_equal(&panels->panels[i].method, &panels->panels[0].method)) {
            emd_method_describe(&panels->panels[0].method, text);
            emd_method_describe(&panels->panels[i].method, stpcpy(text + strlen(text), "; "));
            return true;
        }
    return false;
}
