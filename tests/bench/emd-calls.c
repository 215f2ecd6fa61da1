/* The library's calls for EMD and for tables, on one thread: label, figure and unit on each line.
 */
#include "core/sort.h"
#include "emd/beta.h"

#include <emd/compare.h>
#include <emd/number.h>
#include <emd/random.h>
#include <emd/reader.h>
#include <emd/writer.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1 << 20, COLUMNS = 8, TEXT_BYTES = 26 * N };
static double values[N], copy[N], scratch[N];
static char text[TEXT_BYTES];
static size_t text_length;
static emd_candidate candidate;
static emd_error err;

static void check(int status)
{
    if (status) {
        fprintf(stderr, "emd-calls: %s\n", err.message);
        exit(1);
    }
}

static double fastest(void (*work)(void))
{
    double best = INFINITY;
    for (int run = 0; run < 7; run++) {
        const double start = omp_get_wtime();
        work();
        best = fmin(best, omp_get_wtime() - start);
    }
    return best;
}

static void draw_betas(void)
{
    const beta_law law = beta_law_of((beta_shapes){0.7, 30});
    float x[BETA_ROOM];
    for (uint32_t block = 0; block < N / BETA_BLOCK; block++) {
        beta_source source;
        beta_source_fill(&source, 1, block, 1);
        beta_draw_from(&law, &source, x);
    }
}

static void solve(void)
{
    for (size_t i = 0; i < N / 64; i++)
        copy[i] = solve_shapes(values[i], values[i + 1] / 10).alpha;
}

static void draw_paths(void)
{
    check(emd_sample_risks(1, &candidate, &(emd_sampling){0.25, N / 16, 0}, copy, NULL, &err));
}

static void sort(void)
{
    sort_values(N, memcpy(copy, values, sizeof copy), scratch);
}

static void write_table(void)
{
    FILE *out = fmemopen(text, sizeof text, "w");
    emd_writer *writer = emd_writer_open(out, "memory", "columns", EMD_TSV, &err);
    emd_series series[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        emd_writer_column(writer, "x");
        series[c] = (emd_series){.values = values + c, .stride = COLUMNS};
    }
    emd_writer_rows(writer, N / COLUMNS, series);
    check(emd_writer_finish(writer, &err));
    text_length = (size_t)ftell(out);
    emd_writer_free(writer);
    fclose(out);
}

static void read_table(void)
{
    FILE *in = fmemopen(text, text_length, "r");
    emd_reader *reader = emd_reader_open(in, "memory", NULL, &err);
    for (size_t c = 0; c < COLUMNS; c++)
        check(emd_reader_select(reader, c, EMD_FINITE, &err));
    int more;
    while ((more = emd_reader_next(reader, &err)) > 0)
        continue;
    check(more);
    emd_reader_close(reader);
    fclose(in);
}

static void time_tables(const char *digits)
{
    const double writing = fastest(write_table), reading = fastest(read_table);
    printf("writing, %s\t%g\tMB/s, %.1f ns a number\n", digits, (double)text_length / writing / 1e6,
           writing / N * 1e9);
    printf("reading, %s\t%g\tMB/s, %.1f ns a number\n", digits, (double)text_length / reading / 1e6,
           reading / N * 1e9);
}

int main(void)
{
    omp_set_num_threads(1);
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "bench", "", 0);
    for (size_t i = 0; i < N; i++)
        values[i] = gsl_ran_chisq(rng, 1) / 2;
    check(emd_candidate_from_losses(&candidate, "m", 4000, values, 4000, values + 4000, &err));
    printf("a beta draw\t%g\tns\n", fastest(draw_betas) / N * 1e9);
    printf("solving a cell's shapes\t%g\tns\n", fastest(solve) * 64 / N * 1e9);
    printf("a path, smooth losses\t%g\tus\n", fastest(draw_paths) * 16 / N * 1e6);
    printf("sorting 10^6 losses\t%g\tns each\n", fastest(sort) / N * 1e9);
    emd_candidate_free(&candidate);

    time_tables("17 digits");
    for (size_t i = 0; i < N; i++)
        copy[i] = values[i], values[i] *= 1e-20;
    time_tables("17 digits near 1e-20");
    for (size_t i = 0; i < N; i++)
        values[i] = rint(copy[i] * 1e6) / 1e6;
    time_tables("6 decimals");
    return 0;
}
