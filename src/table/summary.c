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
 * heavy-tailed density 1 / (s (1 + z^3)), where s is a quarter of its range and z = |x - mean| / s.
 * Models move together, so if its difference from an earlier column has a higher density, that
 * counts instead. */
static double chance_of(const summary_watch *watch, const double *row, const column_sums *above,
                        bool of_sums)
{
    double chance = 1, offsets[FOLLOWED];
    for (size_t j = 0; j < watch->width; j++) {
        const double x = row[j], n = above->counts[j], mean = above->sums[j] / n;
        const double s = (watch->high[j][j] - watch->low[j][j]) / 4;
        offsets[j] = x - mean;
        const double error = fabs(x - (of_sums ? above->sums[j] : mean));
        if (s == 0)
            continue;
        const double unit = resolution(x);
        const double rounding = unit * (0.5 + (of_sums ? sqrt(n) : 1 / sqrt(n)));
        if (!(error <= rounding + 1e-6 * (fabs(x) + s)))
            return 1;
        double density = 0;
        for (size_t k = 0; k <= j; k++) {
            const double spread = fmax(unit, watch->high[j][k] - watch->low[j][k]) / 4;
            const double offset = offsets[j] - (k < j ? offsets[k] : 0);
            const double z = fabs(offset) / spread;
            density = fmax(density, 1 / (spread * (1 + z * z * z)));
        }
        chance *= fmin(1, fmax(unit, 2 * error) * density);
    }
    return chance;
}

/* `tries` is the number of rows that had the same opportunity: 1 for a last row. */
static bool is_summary(const summary_watch *watch, const double *row, const column_sums *above,
                       double tries)
{
    return tries * fmin(chance_of(watch, row, above, true), chance_of(watch, row, above, false)) <
           1e-6;
}

/* Add rows to the sums, up to one whose first column is near the sum or the mean, which few are.
 * Returns how many were added. The first is added in any case. */
static size_t add_rows(summary_watch *watch, size_t count, size_t width, const double *row)
{
    const size_t at[] = {watch->slots[0], watch->slots[1], watch->slots[2], watch->slots[3]};
    const double range = watch->high[0][0] - watch->low[0][0], close = range / 512;
    double sums[FOLLOWED], n = (double)watch->rows;
    memcpy(sums, watch->sums, sizeof sums);
    size_t added = 0;
    do {
#pragma GCC unroll 4
        for (size_t j = 0; j < FOLLOWED; j++)
            sums[j] += row[at[j]];
        row += width;
        n++;
    } while (++added < count && fabs(row[at[0]] - sums[0]) > range &&
             fabs(row[at[0]] - sums[0] / n) > close);
    memcpy(watch->sums, sums, sizeof sums);
    watch->rows += added;
    return added;
}

size_t summary_follow(summary_watch *watch, size_t count, size_t width, const double *cells,
                      const size_t *lines)
{
    for (size_t i = 0; i < count;) {
        const size_t n = watch->rows;
        double *row = watch->footer[n % FOOTER_ROWS];
        column_sums above;
        for (size_t j = 0; j < FOLLOWED; j++) {
            row[j] = cells[i * width + watch->slots[j]];
            above.sums[j] = watch->sums[j];
            above.counts[j] = (double)n;
        }
        watch->footer_lines[n % FOOTER_ROWS] = lines[i];
        if (n >= FEWEST_ROWS && is_summary(watch, row, &above, i + 1 == count ? 1 : (double)n))
            return lines[i];
        for (size_t j = 0; n < RANGE_ROWS && j < watch->width; j++)
            for (size_t k = 0; k <= j; k++) {
                const double x = row[j] - (k < j ? row[k] : 0);
                watch->low[j][k] = n > 0 ? fmin(watch->low[j][k], x) : x;
                watch->high[j][k] = n > 0 ? fmax(watch->high[j][k], x) : x;
            }
        /* The first rows, and those that may be the last, are taken one by one. */
        const bool is_inner = n >= RANGE_ROWS && i + FOOTER_ROWS < count;
        i += add_rows(watch, is_inner ? count - FOOTER_ROWS - i : 1, width, cells + i * width);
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
