#include "table/summary.h"

#include "core/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { FEWEST_ROWS = 5, RANGE_ROWS = 256 };

/* The place of x's last digit, 1 at most. */
static double resolution(double x)
{
    double scale = 1;
    while (scale < 1e15 && fabs(x * scale - rint(x * scale)) > 1e-13 * fabs(x * scale))
        scale *= 10;
    return 1 / scale;
}

/* The chance that a row of data comes as close as this one to the sums, or to the means; 1 if it
 * differs by more than rounding in any column that varies. Each column is taken to have the
 * heavy-tailed density s / (s^2 + (x - mean)^2), where s is a quarter of its range. A match with
 * the mean counts for a quarter, since columns that move together meet their means together. */
static double chance_of(const summary_watch *watch, const double *row, const column_sums *above,
                        bool of_sums)
{
    double chance = 1;
    for (size_t j = 0; j < watch->width; j++) {
        const double x = row[j], n = above->counts[j], mean = above->sums[j] / n;
        const double s = (watch->high[j] - watch->low[j]) / 4, unit = resolution(x);
        const double error = fabs(x - (of_sums ? above->sums[j] : mean));
        const double rounding = unit * (0.5 + (of_sums ? sqrt(n) : 1 / sqrt(n)));
        if (s == 0)
            continue;
        if (!(error <= rounding + 1e-6 * (fabs(x) + s)))
            return 1;
        const double density = s / (s * s + (x - mean) * (x - mean));
        chance *= fmin(1, (of_sums ? 1 : 4) * fmax(unit, 2 * error) * density);
    }
    return chance;
}

/* `tries` is the number of rows that had the same opportunity. */
static bool is_summary(const summary_watch *watch, const double *row, const column_sums *above,
                       double tries)
{
    return tries * fmin(chance_of(watch, row, above, true), chance_of(watch, row, above, false)) <
           1e-6;
}

size_t summary_follow(summary_watch *watch, size_t count, size_t width, const double *cells,
                      const size_t *lines)
{
    const size_t *at = watch->slots, before = watch->rows;
    double a = watch->sums[0], b = watch->sums[1], c = watch->sums[2], d = watch->sums[3];
    double n = (double)before, range = watch->high[0] - watch->low[0];
    for (size_t i = 0; i < count; i++, n++) {
        const double *row = cells + i * width, x = row[at[0]];
        /* The first column alone rules out nearly every row. */
        if ((fabs(x - a) <= range || 512 * fabs(x * n - a) <= range * n) && n >= FEWEST_ROWS &&
            is_summary(watch, (double[]){x, row[at[1]], row[at[2]], row[at[3]]},
                       &(column_sums){{a, b, c, d}, {n, n, n, n}}, n))
            return lines[i];
        a += x;
        b += row[at[1]];
        c += row[at[2]];
        d += row[at[3]];
        for (size_t j = 0; n < RANGE_ROWS && j < FOLLOWED; j++) {
            watch->low[j] = n > 0 ? fmin(watch->low[j], row[at[j]]) : row[at[j]];
            watch->high[j] = n > 0 ? fmax(watch->high[j], row[at[j]]) : row[at[j]];
            range = watch->high[0] - watch->low[0];
        }
    }
    memcpy(watch->sums, (double[]){a, b, c, d}, sizeof watch->sums);
    watch->rows += count;
    for (size_t i = count - smaller(count, FOOTER_ROWS); i < count; i++) {
        watch->footer_lines[(before + i) % FOOTER_ROWS] = lines[i];
        for (size_t j = 0; j < FOLLOWED; j++)
            watch->footer[(before + i) % FOOTER_ROWS][j] = cells[i * width + at[j]];
    }
    return 0;
}

size_t summary_in_footer(const summary_watch *watch, const column_sums *dropped)
{
    column_sums above = *dropped;
    for (size_t j = 0; j < FOLLOWED; j++) {
        above.sums[j] += watch->sums[j];
        above.counts[j] += (double)watch->rows;
    }
    for (size_t size = 1; size <= FOOTER_ROWS && size + FEWEST_ROWS <= watch->rows; size++) {
        for (size_t j = 0; j < FOLLOWED; j++) {
            above.sums[j] -= watch->footer[(watch->rows - size) % FOOTER_ROWS][j];
            above.counts[j]--;
        }
        for (size_t i = watch->rows - size; i < watch->rows; i++)
            if (is_summary(watch, watch->footer[i % FOOTER_ROWS], &above, (double)(size * size)))
                return watch->footer_lines[i % FOOTER_ROWS];
    }
    return 0;
}
