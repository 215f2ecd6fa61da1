#include <emd/process.h>

#include "core/memory.h"
#include "core/vector.h"
#include "emd/beta.h"
#include "emd/process_together.h"

#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <stdbool.h>
#include <stdlib.h>

_Static_assert(BETA_BLOCK == EMD_PATH_BLOCK, "a block of draws serves a block of paths");

enum { LEAST_DEPTH = 5, MOST_DEPTH = 30, MOST_TRIES = 100, MOST_PLACES = 4096 };

/* A cell is split while its width times its rise exceeds this many standard deviations. */
static const double tolerance = 1e-3;
static const double least_variance = 1e-8;

/* The midpoint of a cell: path(m) = path(lo) + x (path(hi) - path(lo)).
 * A block's values are kept in levels: 0 and 1 for the ends, 2 + depth for a midpoint. */
typedef struct {
    uint32_t cell; /* 1 for [0, 1]; 2k and 2k + 1 for the halves of k */
    uint8_t lo, hi, level;
    bool is_random;
    beta_law law;
    double x;     /* if it is not random */
    size_t point; /* its place among the points */
} split;

struct emd_process {
    uint64_t key;
    double end_mean[2], end_sd[2];
    size_t split_count, split_capacity;
    split *splits; /* each after those that bound it */
    size_t points, point_capacity;
    double *phi, *weights; /* [points] */
};

typedef struct {
    emd_process *process;
    const emd_candidate *candidate;
    double c, unit;
    size_t resolution;
    double least_area; /* of a cell that is split beyond LEAST_DEPTH */
} builder;

typedef struct {
    double phi, q;
    uint8_t level;
} bound;

double emd_unit_of_spread(size_t count, const emd_candidate *candidates)
{
    const double sd = count ? candidates[emd_least_risk(count, candidates)].synthetic.sd : 0;
    return sd > 0 ? M_SQRT2 * sd : 1;
}

double emd_unit_of(size_t count, const emd_candidate *candidates, size_t resolution)
{
    for (size_t i = 0; i < count; i++)
        if (candidates[i].facts.unit > 0)
            return candidates[i].facts.unit;
    return resolution ? 1 : emd_unit_of_spread(count, candidates);
}

static double excess_at(const emd_candidate *candidate, double phi)
{
    return emd_ppf_at(&candidate->observed, phi) - emd_ppf_at(&candidate->synthetic, phi);
}

/* delta(phi). The largest of many losses exceeds the largest of few even if the model is exact. So
 * both functions are read at the same K places i / (K + 1), and joined and extended from there. */
static double discrepancy(const builder *b, double phi)
{
    const emd_candidate *candidate = b->candidate;
    if (b->resolution)
        return fabs(excess_at(candidate, phi));
    const size_t fewer = smaller(candidate->observed.count, candidate->synthetic.count);
    const double places = (double)smaller(fewer, MOST_PLACES), position = phi * (places + 1);
    const double below = fmin(fmax(floor(position), 1), places - 1);
    const double low = excess_at(candidate, below / (places + 1));
    const double high = excess_at(candidate, (below + 1) / (places + 1));
    return fabs(low + (position - below) * (high - low));
}

static void choose_law(split *s, double left_rise, double right_rise, double variance)
{
    const bool flat = left_rise == 0 && right_rise == 0;
    s->x = flat ? 0.5 : left_rise / (left_rise + right_rise);
    s->is_random = left_rise > 0 && right_rise > 0 && variance >= least_variance;
    if (s->is_random)
        s->law = beta_law_of(solve_shapes(left_rise / right_rise, variance));
}

static bool needs_split(const builder *b, size_t depth, bound lo, bound hi)
{
    if (b->resolution)
        return depth < b->resolution;
    return depth < LEAST_DEPTH ||
           (depth < MOST_DEPTH && (hi.phi - lo.phi) * (hi.q - lo.q) > b->least_area);
}

static int add_point(emd_process *process, double phi, emd_error *err)
{
    if (reserve(&process->phi, &process->point_capacity, process->points + 1, sizeof phi, err))
        return -1;
    process->phi[process->points++] = phi;
    return 0;
}

/* Add the splits and points inside a cell. */
static int refine(const builder *b, uint32_t cell, size_t depth, bound lo, bound hi, emd_error *err)
{
    emd_process *process = b->process;
    if (!needs_split(b, depth, lo, hi))
        return 0;
    const size_t index = process->split_count;
    if (reserve(&process->splits, &process->split_capacity, index + 1, sizeof(split), err))
        return -1;
    const double phi = (lo.phi + hi.phi) / 2, delta = discrepancy(b, phi) / b->unit;
    const bound middle = {phi, emd_ppf_at(&b->candidate->observed, phi), (uint8_t)(depth + 2)};
    split *s = &process->splits[process->split_count++];
    *s = (split){.cell = cell, .lo = lo.level, .hi = hi.level, .level = middle.level};
    choose_law(s, middle.q - lo.q, hi.q - middle.q, 2 * b->c * delta * delta);

    if (refine(b, 2 * cell, depth + 1, lo, middle, err))
        return -1;
    process->splits[index].point = process->points;
    return add_point(process, phi, err) ? -1 : refine(b, 2 * cell + 1, depth + 1, middle, hi, err);
}

/* The share of a cell's width that weighs on its upper end. Within a cell a path is taken to have
 * the observed function's shape, so that R tends to that function's integral exactly as c -> 0.
 * Equal cells follow Simpson's rule instead. */
static double upper_share(const builder *b, size_t cell)
{
    if (b->resolution)
        return cell % 2 ? 1. / 3 : 2. / 3;
    const emd_ppf *observed = &b->candidate->observed;
    const double *phi = b->process->phi + cell;
    const double low = emd_ppf_at(observed, phi[0]), rise = emd_ppf_at(observed, phi[1]) - low;
    return rise > 0 ? fmin(fmax((emd_ppf_mean(observed, phi[0], phi[1]) - low) / rise, 0), 1) : 0.5;
}

static int weigh_points(const builder *b, emd_error *err)
{
    emd_process *process = b->process;
    if (!(process->weights = allocate(process->points, sizeof *process->weights, err)))
        return -1;
    for (size_t cell = 0; cell + 1 < process->points; cell++) {
        const double width = process->phi[cell + 1] - process->phi[cell],
                     share = upper_share(b, cell);
        process->weights[cell] += width * (1 - share);
        process->weights[cell + 1] += width * share;
    }
    return 0;
}

/* Dividing the losses by the unit and multiplying the paths by it changes only the midpoints' laws.
 */
static int build(const builder *b, emd_error *err)
{
    emd_process *process = b->process;
    bound ends[2];
    for (uint8_t end = 0; end < 2; end++) {
        ends[end] = (bound){end, emd_ppf_at(&b->candidate->observed, end), end};
        process->end_mean[end] = ends[end].q;
        process->end_sd[end] = sqrt(b->c) * discrepancy(b, end);
        if (!(process->end_sd[end] <= 1e5 * EMD_MAX_LOSS))
            return EMD_FAIL(err, EMD_BAD_DATA, "c = %g is too large for these losses", b->c);
    }
    if (add_point(process, 0, err) || refine(b, 1, 0, ends[0], ends[1], err) ||
        add_point(process, 1, err))
        return -1;
    return weigh_points(b, err);
}

emd_process *emd_process_new(const emd_candidate *candidate, double c, size_t resolution,
                             uint64_t seed, emd_error *err)
{
    if (emd_check_resolution(resolution, err))
        return NULL;
    if (!(c > 0)) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "c must be above 0");
        return NULL;
    }
    emd_process *process = allocate(1, sizeof *process, err);
    if (!process)
        return NULL;
    process->key = emd_seed_derive(seed, "paths", candidate->name, 0);
    /* No real set has a range of a million standard deviations, but a damaged record might. */
    const emd_ppf *ppf = &candidate->observed;
    const double sd = fmax(ppf->sd, 1e-6 * (ppf->q[ppf->knots - 1] - ppf->q[0]));
    const double unit = emd_unit_of(1, candidate, resolution);
    if (build(&(builder){process, candidate, c, unit, resolution, tolerance * sd}, err) == 0)
        return process;
    emd_process_free(process);
    return NULL;
}

void emd_process_free(emd_process *process)
{
    if (!process)
        return;
    free(process->splits);
    free(process->phi);
    free(process->weights);
    free(process);
}

size_t emd_process_points(const emd_process *process)
{
    return process->points;
}

const double *emd_process_phi(const emd_process *process)
{
    return process->phi;
}

static int draw_ends(const emd_process *process, size_t block, double *start, double *end,
                     emd_error *err)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, process->key, "ends", "", block);
    for (size_t i = 0; i < EMD_PATH_BLOCK; i++) {
        int tries = 0;
        do {
            if (tries++ == MOST_TRIES)
                return EMD_FAIL(err, EMD_BAD_DATA, "no rising path was found in %d tries",
                                MOST_TRIES);
            start[i] = process->end_mean[0] + gsl_ran_gaussian_ziggurat(rng, process->end_sd[0]);
            end[i] = process->end_mean[1] + gsl_ran_gaussian_ziggurat(rng, process->end_sd[1]);
        } while (start[i] > end[i]);
    }
    return 0;
}

/* Place the midpoints, at draws x or else at `fixed`, and add their heights above the start to
 * `area`. Measured so, a constant path has exactly its own value as its integral. */
VECTORISED static void place(const double *lo, const double *hi, const float *x, double fixed,
                             const double *start, double weight, double *restrict middle,
                             double *restrict area)
{
    if (x) {
#pragma omp simd
        for (size_t i = 0; i < EMD_PATH_BLOCK; i++)
            middle[i] = (double)x[i];
    } else {
#pragma omp simd
        for (size_t i = 0; i < EMD_PATH_BLOCK; i++)
            middle[i] = fixed;
    }
#pragma omp simd
    for (size_t i = 0; i < EMD_PATH_BLOCK; i++) {
        const double value = lo[i] + middle[i] * (hi[i] - lo[i]);
        middle[i] = value < hi[i] ? value : hi[i];
        area[i] += weight * (middle[i] - start[i]);
    }
}

static void keep_values(const emd_process *process, size_t point, size_t count,
                        const double *values, double *paths)
{
    for (size_t i = 0; paths && i < count; i++)
        paths[i * process->points + point] = values[i];
}

/* A block of paths, as far as they are drawn. */
typedef struct {
    _Alignas(64) double levels[MOST_DEPTH + 2][EMD_PATH_BLOCK], area[EMD_PATH_BLOCK];
} path_block;

static int start_paths(const emd_process *process, size_t block, path_block *b, emd_error *err)
{
    if (draw_ends(process, block, b->levels[0], b->levels[1], err))
        return -1;
    for (size_t i = 0; i < EMD_PATH_BLOCK; i++)
        b->area[i] = process->weights[process->points - 1] * (b->levels[1][i] - b->levels[0][i]);
    return 0;
}

/* `source` is filled for the split's cell, unless it is so already. */
static void draw_split(const emd_process *process, const split *s, size_t block,
                       beta_source *source, path_block *b)
{
    _Alignas(64) float x[BETA_ROOM];
    if (s->is_random && source->cell != s->cell)
        beta_source_fill(source, process->key, (uint32_t)block, s->cell);
    if (s->is_random)
        beta_draw_from(&s->law, source, x);
    place(b->levels[s->lo], b->levels[s->hi], s->is_random ? x : NULL, s->x, b->levels[0],
          process->weights[s->point], b->levels[s->level], b->area);
}

static void read_risks(const path_block *b, size_t count, double *risks)
{
    for (size_t i = 0; i < smaller(count, EMD_PATH_BLOCK); i++)
        risks[i] = b->levels[0][i] + b->area[i];
}

int emd_process_draw(const emd_process *process, size_t block, size_t count, double *risks,
                     double *paths, emd_error *err)
{
    path_block b;
    beta_source source = {0};
    count = smaller(count, EMD_PATH_BLOCK);
    if (start_paths(process, block, &b, err))
        return -1;
    keep_values(process, 0, count, b.levels[0], paths);
    keep_values(process, process->points - 1, count, b.levels[1], paths);
    for (const split *s = process->splits; s < process->splits + process->split_count; s++) {
        draw_split(process, s, block, &source, &b);
        keep_values(process, s->point, count, b.levels[s->level], paths);
    }
    read_risks(&b, count, risks);
    return 0;
}

/* A candidate's cells do not depend on c, and nor do their random numbers. */
static int draw_together(size_t count, emd_process *const *processes, size_t block, size_t paths,
                         double *risks, emd_error *err)
{
    path_block blocks[MOST_TOGETHER];
    beta_source source = {0};
    for (size_t k = 0; k < count; k++)
        if (start_paths(processes[k], block, &blocks[k], err))
            return -1;
    for (size_t i = 0; i < processes[0]->split_count; i++)
        for (size_t k = 0; k < count; k++)
            draw_split(processes[k], &processes[k]->splits[i], block, &source, &blocks[k]);
    const size_t first = block * EMD_PATH_BLOCK;
    for (size_t k = 0; k < count; k++)
        read_risks(&blocks[k], paths - first, risks + k * paths + first);
    return 0;
}

int sample_risks_together(const emd_candidate *candidate, size_t count, const double *c,
                          size_t paths, size_t resolution, uint64_t seed, double *risks,
                          emd_error *err)
{
    emd_process *processes[MOST_TOGETHER] = {0};
    int status = 0;
    for (size_t k = 0; status == 0 && k < count; k++) {
        processes[k] = emd_process_new(candidate, c[k], resolution, seed, err);
        status = processes[k] ? 0 : -1;
    }
    for (size_t block = 0; status == 0 && count > 0 && block * EMD_PATH_BLOCK < paths; block++)
        if (draw_together(count, processes, block, paths, risks, err))
            status = EMD_FAIL_IN(err, "model \"%.100s\"", candidate->name);
    for (size_t k = 0; k < count; k++)
        emd_process_free(processes[k]);
    return status;
}
