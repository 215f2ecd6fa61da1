/* Which observations give the best model its lead over the next. */
#include "study/analysis.h"

#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

/* So many rows are named, but at most one in six. A stretch is one row in five. */
enum { MOST_ROWS = 3, ROWS_PER_NAMED = 6, STRETCHES = 5 };

/* Rows, a group or a stretch drive the lead if they give this share of it. */
static const double driving_share = 0.5;

typedef struct {
    const emd_analysis *analysis;
    size_t best, rival, rows;
    double *gains; /* for each row, the rival's loss less the best model's */
    double lead;   /* their sum */
} contrast;

/* Rows that are neighbours in a column of numbers, or share a level in one of labels. */
typedef struct {
    const emd_column *column; /* NULL for the order of the rows */
    double from, to, gain;
    size_t rows;
} stretch;

static void name_share(double share, prose *out)
{
    if (share >= 1)
        prose_add(out, "all of its lead");
    else
        prose_add(out, "%.0f%% of its lead", 100 * share);
}

static void name_rows(const contrast *job, size_t count, const size_t *rows, prose *out)
{
    const emd_table *data = job->analysis->data;
    prose_add(out, "%s%s ", data && data->file ? "line" : "row", count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++)
        prose_add(out, "%s%zu", list_joint(i, count),
                  data ? emd_table_line(data, rows[i]) : rows[i] + 1);
    if (job->analysis->predictions.output_count > 1)
        return;
    prose_add(out, " (%s ", job->analysis->set ? job->analysis->set->observed : "observed");
    for (size_t i = 0; i < count; i++)
        prose_add(out, "%s%g", i ? ", " : "= ", job->analysis->predictions.observed[rows[i]]);
    prose_add(out, ")");
}

/* Replace `found` if a stretch of this column gains more. It takes in all rows with equal values,
 * and is passed over if that makes it half of the table. `order` has room for the rows. */
static void find_stretch(const contrast *job, const emd_column *column, size_t *order,
                         stretch *found)
{
    const size_t n = job->rows, least = column->levels ? 1 : larger(n / STRETCHES, 1);
    const double *x = column->values;
    gsl_sort_index(order, x, 1, n);
    double gain = 0;
    for (size_t first = 0, end = 0; first + least <= n; gain -= job->gains[order[first++]]) {
        while (end < n && (end < first + least || x[order[end]] == x[order[end - 1]]))
            gain += job->gains[order[end++]];
        const bool starts_value = first == 0 || x[order[first]] != x[order[first - 1]];
        if (starts_value && 2 * (end - first) < n && gain > found->gain)
            *found = (stretch){column, x[order[first]], x[order[end - 1]], gain, end - first};
    }
}

/* Look along the groups and the two models' inputs. */
static void search_columns(const contrast *job, size_t *order, stretch *found)
{
    const emd_analysis *analysis = job->analysis;
    if (analysis->set->group)
        find_stretch(job, emd_table_column(analysis->data, analysis->set->group), order, found);
    const emd_model *pair[] = {analysis->set->models[job->best], analysis->set->models[job->rival]};
    for (size_t m = 0; m < COUNT_OF(pair); m++)
        for (size_t i = 0; i < pair[m]->input_count; i++)
            find_stretch(job, emd_table_column(analysis->data, pair[m]->inputs[i]), order, found);
}

static void search_order(const contrast *job, stretch *found)
{
    const size_t length = larger(job->rows / STRETCHES, 1);
    double gain = 0;
    for (size_t i = 0; i < job->rows; i++) {
        gain += job->gains[i] - (i >= length ? job->gains[i - length] : 0);
        if (i + 1 >= length && gain > found->gain)
            *found = (stretch){NULL, (double)(i + 2 - length), (double)(i + 1), gain, length};
    }
}

static void name_stretch(const stretch *found, prose *out)
{
    const emd_column *column = found->column;
    if (!column) {
        prose_add(out, "rows %.0f to %.0f", found->from, found->to);
        return;
    }
    prose_add(out, "the %zu rows with %s ", found->rows, column->name);
    if (column->levels)
        prose_add(out, "= %s", column->levels[(size_t)found->from]);
    else if (found->from == found->to)
        prose_add(out, "= %g", found->from);
    else
        prose_add(out, "from %g to %g", found->from, found->to);
}

/* Name the fewest rows that drive the lead, or else a stretch that does. */
static void describe_drivers(const contrast *job, size_t *order, prose *out)
{
    const size_t most = larger(smaller(MOST_ROWS, job->rows / ROWS_PER_NAMED), 1);
    size_t top[MOST_ROWS], count = 0;
    double gain = 0;
    gsl_sort_largest_index(top, most, job->gains, 1, job->rows);
    while (count < most && gain < driving_share * job->lead)
        gain += job->gains[top[count++]];
    if (gain >= driving_share * job->lead) {
        prose_add(out, ", and owes ");
        name_share(gain / job->lead, out);
        prose_add(out, " to ");
        name_rows(job, count, top, out);
        return;
    }
    stretch found = {0};
    if (job->analysis->set)
        search_columns(job, order, &found);
    else
        search_order(job, &found);
    if (found.gain >= driving_share * job->lead) {
        prose_add(out, ", and owes ");
        name_share(found.gain / job->lead, out);
        prose_add(out, " to ");
        name_stretch(&found, out);
        return;
    }
    prose_add(out, ". Its lead is spread out, and the largest share, %.2g%%, is from ",
              100 * job->gains[top[0]] / job->lead);
    name_rows(job, 1, top, out);
}

void describe_rows(emd_analysis *analysis, const emd_loss_table *losses, prose *out)
{
    const size_t n = analysis->predictions.rows;
    contrast job = {analysis, analysis->ranking[0], analysis->ranking[1], n,
                    .gains = allocate(n, sizeof(double), &out->failure)};
    size_t *order = allocate(n, sizeof *order, &out->failure), wins = 0;
    if (!job.gains || !order)
        goto done;
    const double *best = losses->models[job.best].sets[EMD_OBSERVED].values;
    const double *rival = losses->models[job.rival].sets[EMD_OBSERVED].values;
    double size = 0;
    for (size_t i = 0; i < n; i++) {
        job.gains[i] = rival[i] - best[i];
        job.lead += job.gains[i];
        size += fabs(best[i]);
        wins += job.gains[i] > 0;
    }
    prose_add(out, "\"%s\" ", model_name(analysis, job.best));
    if (job.lead > 1e-7 * size) {
        prose_add(out, "does better than \"%s\" on %zu of the %zu rows",
                  model_name(analysis, job.rival), wins, n);
        describe_drivers(&job, order, out);
    } else {
        prose_add(out, "and \"%s\" have the same loss, but for rounding",
                  model_name(analysis, job.rival));
    }
    prose_add(out, ".");
    end_paragraph(analysis, EMD_ON_ROWS, out);
done:
    free(job.gains);
    free(order);
}
