/* x = G1 / (G1 + G2) for gamma variates G, kept as logarithms so that tiny shapes do not underflow.
 *
 * Marsaglia and Tsang (2000): with z normal, d = shape - 1/3 and t = z / sqrt(9 d), the value
 * G = d (1 + t)^3 is accepted when ln u <= h = 3 d (ln(1 + t) - t + t^2/2 - t^3/3).
 * A shape below 1 is raised by 1, and G multiplied by U^(1 / shape). After acceptance u / e^h is
 * such a U, so four random words, one Threefry block, make a candidate.
 *
 * Single precision places a path to 1e-7 of its rise, far below any Monte Carlo error. */
#include "emd/beta.h"

#include "core/memory.h"
#include "core/vector.h"

#include <Random123/threefry.h>

enum { LANES = 16 };

static gamma_law gamma_law_of(double shape, double *log_d)
{
    const double d = shape + (shape < 1) - 1. / 3;
    *log_d = log(d);
    return (gamma_law){(float)(1 / sqrt(9 * fmin(d, 1e20))), (float)fmin(d, 1e20),
                       shape < 1 ? (float)(1 / shape) : 0};
}

beta_law beta_law_of(beta_shapes shapes)
{
    double first, second;
    beta_law law = {gamma_law_of(shapes.alpha, &first), gamma_law_of(shapes.beta, &second), 0};
    law.log_ratio = (float)(first - second);
    return law;
}

/* In (0, 1]. */
INLINE float uniform(uint32_t word)
{
    return ((float)(int32_t)(word >> 1) + 0.5f) * 0x1p-31f;
}

/* Threefry needs no wide multiplication, so it vectorises better than Philox. */
INLINE void draw_uniforms(size_t n, uint32_t first, beta_source *source)
{
    const uint64_t key = source->key;
    const threefry4x32_ctr_t start = {{first, source->block, source->cell, 0}};
    const threefry4x32_key_t halves = {{(uint32_t)key, (uint32_t)(key >> 32), 0, 0}};
    for (uint32_t i = 0; i < (uint32_t)n; i++) {
        threefry4x32_ctr_t counter = start;
        counter.v[0] += i;
        const threefry4x32_ctr_t words = threefry4x32(counter, halves);
        source->normals[0][i] = uniform(words.v[0]);
        source->normals[1][i] = uniform(words.v[1]);
        source->log_uniforms[0][i] = uniform(words.v[2]);
        source->log_uniforms[1][i] = uniform(words.v[3]);
    }
}

/* Box and Muller's transform, in place. The sine is a shifted cosine, because the compiler would
 * merge the two into a call that has no vector form. */
INLINE void make_normal(size_t n, float *restrict first, float *restrict second)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const float radius = sqrtf(-2 * logf(first[i])), angle = (float)(2 * M_PI) * second[i];
        first[i] = radius * cosf(angle);
        second[i] = radius * cosf(angle - (float)M_PI_2);
    }
}

/* For each normal z give ln(G / d), or NaN if it is rejected. Near t = 0 the terms of h
 * cancel, so its series is used there. */
INLINE void make_log_gamma(size_t n, gamma_law law, const float *z, const float *log_u,
                           float *restrict log_gamma)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const float t = law.c * z[i], t2 = t * t;
        const float cubic = t - t2 * (1.f / 2 - t * (1.f / 3));
        const float far = logf(1 + t > 1e-30f ? 1 + t : 1e-30f) - cubic;
        const float near =
            -t2 * t2 * (1.f / 4 - t * (1.f / 5 - t * (1.f / 6 - t * (1.f / 7 - t * (1.f / 8)))));
        const float rest = t2 < 1.f / 64 ? near : far;
        const float slack = log_u[i] - 3 * law.d * rest;
        log_gamma[i] = slack <= 0 ? 3 * (cubic + rest) + law.boost * slack : NAN;
    }
}

/* Write the candidates' x to `x`, with -1 for those rejected. */
INLINE void combine(size_t n, float log_ratio, const float *first, const float *second,
                    float *restrict x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const float odds_against = second[i] - first[i] - log_ratio;
        const float capped = odds_against < 40 ? odds_against : 40;
        const float value = 1 / (1 + expf(capped > -40 ? capped : -40));
        x[i] = isnan(odds_against) ? -1 : value;
    }
}

/* The random numbers of the candidates from `first` on. */
VECTORISED static void draw_beta_source(beta_source *source, uint32_t first, size_t vectors)
{
    const size_t n = smaller(vectors, BETA_BLOCK / LANES) * LANES;
    draw_uniforms(n, first, source);
    make_normal(n, source->normals[0], source->normals[1]);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        source->log_uniforms[0][i] = logf(source->log_uniforms[0][i]);
        source->log_uniforms[1][i] = logf(source->log_uniforms[1][i]);
    }
}

VECTORISED static void draw_candidates(const beta_law *law, const beta_source *source,
                                       size_t vectors, float *x)
{
    _Alignas(64) float first[BETA_BLOCK], second[BETA_BLOCK];
    const size_t n = smaller(vectors, BETA_BLOCK / LANES) * LANES;
    make_log_gamma(n, law->first, source->normals[0], source->log_uniforms[0], first);
    make_log_gamma(n, law->second, source->normals[1], source->log_uniforms[1], second);
    combine(n, law->log_ratio, first, second, x);
}

void beta_source_fill(beta_source *source, uint64_t key, uint32_t block, uint32_t cell)
{
    source->key = key;
    source->block = block;
    source->cell = cell;
    draw_beta_source(source, 0, BETA_BLOCK / LANES);
}

/* Move the accepted among n candidates to the front, and count them. */
static size_t keep_accepted(size_t n, float *x)
{
    size_t kept = 0;
    while (kept < n && x[kept] >= 0)
        kept++;
    for (size_t i = kept; i < n; i++) {
        const float value = x[i];
        x[kept] = value;
        kept += value >= 0;
    }
    return kept;
}

void beta_draw_from(const beta_law *law, const beta_source *source, float x[BETA_ROOM])
{
    draw_candidates(law, source, BETA_BLOCK / LANES, x);
    beta_source more;
    more.key = source->key;
    more.block = source->block;
    more.cell = source->cell;
    for (size_t kept = keep_accepted(BETA_BLOCK, x), used = BETA_BLOCK; kept < BETA_BLOCK;) {
        const size_t vectors = (BETA_BLOCK - kept + LANES - 1) / LANES;
        draw_beta_source(&more, (uint32_t)used, vectors);
        draw_candidates(law, &more, vectors, x + kept);
        used += vectors * LANES;
        kept += keep_accepted(vectors * LANES, x + kept);
    }
}
