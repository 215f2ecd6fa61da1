#include "cli/sim-modes.h"

#include <math.h>

int sim_check_length(size_t length, emd_error *err)
{
    if (length > SIM_MAX_LENGTH)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "-L: the limit is %d points", SIM_MAX_LENGTH);
    return 0;
}

double sim_count_below(double duration, double interval)
{
    return fmax(1, ceil(duration / interval * (1 - 1e-14)));
}

/* Counting in millionths makes the third multiple of 0.05 print as 0.15. */
void sim_times(double start, double interval, uint64_t first, size_t n, double *times)
{
    const double parts = 1e6;
    const double start_parts = round(start * parts), interval_parts = round(interval * parts);
    const bool decimal = start_parts / parts == start && interval_parts / parts == interval;
    for (size_t i = 0; i < n; i++) {
        const double index = (double)(first + i);
        times[i] =
            decimal ? (start_parts + index * interval_parts) / parts : start + index * interval;
    }
}

void sim_unit(emd_writer *writer, const char *column, const char *unit)
{
    if (!*unit)
        return;
    emd_writer_record(writer, "unit");
    emd_writer_field(writer, column);
    emd_writer_field(writer, unit);
}
