#include "sim/traces.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_LENGTH = 10000000 };

int check_length(size_t length, emd_error *err)
{
    if (length > MAX_LENGTH)
        return EMD_FAIL_FOR("length", err, EMD_BAD_ARGUMENT, "the limit is %d points", MAX_LENGTH);
    return 0;
}

double count_times(double duration, double interval)
{
    return fmax(1, ceil(duration / interval * (1 - 1e-14)));
}

/* Counting in millionths makes the third multiple of 0.05 print as 0.15. */
void fill_times(double start, double interval, uint64_t first, size_t n, double *times)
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

void record_unit(emd_writer *writer, const char *column, const char *unit)
{
    if (!*unit)
        return;
    emd_writer_record(writer, "unit");
    emd_writer_field(writer, column);
    emd_writer_field(writer, unit);
}
