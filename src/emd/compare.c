#include <emd/compare.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>

/* Threads pay from about this many paths in all. */
enum { THREADED_PATHS = 8192 };

/* A gap in mean loss is beyond sampling error at a p-value below this. */
static const double gap_level = 0.05;

const char *const emd_outcome_names[] = {"kept", "undecided", "rejected"};

typedef struct {
    const emd_candidate *candidates;
    const emd_sampling *sampling;
    double unit;
    emd_process **processes;
    size_t blocks; /* per model */
    double *risks;
    emd_context *context;
    double share_per_block;
} sampling_job;

static int build_process(void *data, size_t model, emd_error *err)
{
    const sampling_job *job = data;
    const emd_sampling *s = job->sampling;
    emd_candidate candidate = job->candidates[model];
    candidate.facts.unit = job->unit;
    job->processes[model] =
        emd_process_new(&candidate, s->c, s->resolution, context_seed(job->context), err);
    return job->processes[model] ? 0 : -1;
}

static int draw_block(void *data, size_t task, emd_error *err)
{
    const sampling_job *job = data;
    const size_t model = task / job->blocks, block = task % job->blocks;
    const size_t paths = job->sampling->paths, first = block * EMD_PATH_BLOCK;
    if (emd_process_draw(job->processes[model], block, paths - first,
                         job->risks + model * paths + first, NULL, err))
        return EMD_FAIL_IN(err, "model \"%.100s\"", job->candidates[model].name);
    return emd_context_advance(job->context, job->share_per_block, err);
}

int emd_check_sampling(const emd_sampling *sampling, emd_error *err)
{
    if (sampling->paths < 1 || sampling->paths > EMD_MAX_PATHS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the number of paths must be from 1 to the limit of %d", EMD_MAX_PATHS);
    return emd_check_resolution(sampling->resolution, err);
}

int emd_sample_risks(size_t count, const emd_candidate *candidates, const emd_sampling *sampling,
                     double *risks, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (emd_check_sampling(sampling, err))
        return -1;
    const size_t blocks = (sampling->paths + EMD_PATH_BLOCK - 1) / EMD_PATH_BLOCK;
    const bool threaded = count * sampling->paths >= THREADED_PATHS || sampling->resolution > 10;
    sampling_job job = {.candidates = candidates,
                        .sampling = sampling,
                        .unit = emd_unit_of(count, candidates, sampling->resolution),
                        .processes = allocate(count, sizeof *job.processes, err),
                        .blocks = blocks,
                        .context = context,
                        .share_per_block = 1 / (double)(count * blocks)};
    job.risks = risks;
    if (!job.processes)
        return -1;
    int status = run_tasks(count, threaded, build_process, &job, err);
    if (status == 0)
        status = run_tasks(count * blocks, threaded, draw_block, &job, err);
    for (size_t i = 0; i < count; i++)
        emd_process_free(job.processes[i]);
    free(job.processes);
    return status;
}

/* How many values of the other array lie below each value of this one: the sum, and of squares. */
typedef struct {
    double sum, squares;
} placements;

static void add_placements(placements *p, double values, double below)
{
    p->sum += values * below;
    p->squares += values * below * below;
}

/* The variance of the mean placement, as a share of the other array. */
static double variance_of(const placements *p, double n, double others)
{
    return n < 2 ? 0.25 : fmax(p->squares - p->sum * p->sum / n, 0) / (n - 1) / n / others / others;
}

static size_t run_length(size_t count, const double *x, size_t first)
{
    size_t stop = first;
    while (stop < count && x[stop] == x[first])
        stop++;
    return stop - first;
}

/* One merge. The error is that of DeLong, DeLong and Clarke-Pearson (1988). */
emd_contest emd_contest_of(size_t a_count, const double *a, size_t b_count, const double *b)
{
    if (a[a_count - 1] < b[0] || b[b_count - 1] < a[0])
        return (emd_contest){a[0] < b[0], 0};
    placements of_a = {0}, of_b = {0};
    size_t i = 0, j = 0;
    while (i < a_count && j < b_count) {
        size_t from_a = a[i] < b[j], from_b = b[j] < a[i];
        double a_below = (double)(int64_t)i, b_below = (double)(int64_t)j;
        if (from_a + from_b == 0) {
            from_a = larger(run_length(a_count, a, i), 1);
            from_b = run_length(b_count, b, j);
            a_below += (double)from_a / 2;
            b_below += (double)from_b / 2;
        }
        add_placements(&of_a, (double)(int64_t)from_a, b_below);
        add_placements(&of_b, (double)(int64_t)from_b, a_below);
        i += from_a;
        j += from_b;
    }
    const double m = (double)a_count, n = (double)b_count;
    add_placements(&of_a, (double)(a_count - i), n);
    add_placements(&of_b, (double)(b_count - j), m);
    return (emd_contest){of_b.sum / (m * n),
                         sqrt(variance_of(&of_a, m, n) + variance_of(&of_b, n, m))};
}

static int sort_risks(void *data, size_t model, emd_error *err)
{
    const emd_comparison *comparison = data;
    double *scratch = allocate(comparison->paths, sizeof *scratch, err);
    if (!scratch)
        return -1;
    sort_values(comparison->paths, comparison->risks + model * comparison->paths, scratch);
    free(scratch);
    return 0;
}

/* B(b, a) is taken from the count of pairs, so that no bit depends on the order of the models. */
static void hold_contests(const emd_comparison *comparison, bool threaded)
{
    const size_t count = comparison->count, paths = comparison->paths;
    const double halves = 2 * (double)paths * (double)paths;
#pragma omp parallel for schedule(dynamic) if (threaded)
    for (size_t a = 0; a < count; a++) {
        comparison->contests[a * count + a] = (emd_contest){0.5, 0};
        for (size_t b = a + 1; b < count; b++) {
            const emd_contest contest = emd_contest_of(paths, comparison->risks + a * paths, paths,
                                                       comparison->risks + b * paths);
            comparison->contests[a * count + b] = contest;
            comparison->contests[b * count + a] =
                (emd_contest){(halves - rint(contest.b * halves)) / halves, contest.se};
        }
    }
}

int emd_check_comparable(size_t count, const emd_candidate *candidates, emd_error *err)
{
    if (count == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there are no models to compare");
    for (size_t i = 1; i < count; i++)
        if (candidates[i].observed.count != candidates[0].observed.count)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "model \"%.100s\" has %zu observed losses and \"%.100s\" has %zu: "
                            "models must be judged on the same data",
                            candidates[0].name, candidates[0].observed.count, candidates[i].name,
                            candidates[i].observed.count);
    return 0;
}

int emd_compare(size_t count, const emd_candidate *candidates, const emd_sampling *sampling,
                emd_comparison *comparison, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const bool threaded = count * sampling->paths >= THREADED_PATHS;
    *comparison = (emd_comparison){.count = count, .paths = sampling->paths, .c = sampling->c};
    if (emd_check_sampling(sampling, err) || emd_check_comparable(count, candidates, err))
        return -1;
    comparison->unit = emd_unit_of(count, candidates, sampling->resolution);
    comparison->risks = allocate(count * sampling->paths, sizeof(double), err);
    comparison->contests = allocate(count * count, sizeof(emd_contest), err);
    comparison->distances = emd_distances(count, candidates, err);
    if (!comparison->risks || !comparison->contests || !comparison->distances)
        goto failed;
    if (emd_sample_risks(count, candidates, sampling, comparison->risks, context, err))
        goto failed;
    if (run_tasks(count, threaded, sort_risks, comparison, err))
        goto failed;
    hold_contests(comparison, threaded);
    return 0;
failed:
    emd_comparison_free(comparison);
    return -1;
}

void emd_comparison_free(emd_comparison *comparison)
{
    free(comparison->risks);
    free(comparison->contests);
    free(comparison->distances);
    *comparison = (emd_comparison){0};
}

emd_verdict emd_verdict_on(const emd_comparison *comparison, const emd_candidate *candidates,
                           size_t model, double threshold)
{
    emd_verdict verdict = {EMD_KEPT, model};
    double surest = 0;
    for (size_t rival = 0; rival < comparison->count; rival++) {
        const size_t pair = rival * comparison->count + model;
        const double b = comparison->contests[pair].b, risk = candidates[rival].observed.mean;
        const bool surer =
            b > surest || (b == surest && risk < candidates[verdict.by].observed.mean);
        if (rival == model || b < threshold || (verdict.outcome == EMD_REJECTED && !surer))
            continue;
        const emd_gap gap =
            emd_gap_between(&candidates[model], &candidates[rival], comparison->distances[pair]);
        const emd_outcome outcome =
            gap.gap > 0 && emd_gap_p_value(&gap) < gap_level ? EMD_REJECTED : EMD_UNDECIDED;
        if (outcome > verdict.outcome || (outcome == verdict.outcome && surer)) {
            verdict = (emd_verdict){outcome, rival};
            surest = b;
        }
    }
    return verdict;
}

double emd_log10_odds(double b, size_t paths, bool *is_bound)
{
    *is_bound = b <= 0 || b >= 1;
    if (!*is_bound)
        return log10(b / (1 - b));
    return copysign(log10(fmax((double)paths * (double)paths - 1, 1)), b - 0.5);
}
