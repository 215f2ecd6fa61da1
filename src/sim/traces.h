/* What the tables of simulated data share: their times and their units. */
#ifndef SIM_TRACES_H
#define SIM_TRACES_H

#include <emd/writer.h>
#include <stdint.h>

/* Refuse a table that is too long to be made in memory. */
int check_length(size_t length, emd_error *err) EMD_MUST_USE;

/* How many multiples of an interval, from 0, lie below a duration by more than rounding. */
double count_times(double duration, double interval);

/* The times start + (first + i) * interval for i < n, as the nearest doubles to those decimals. */
void fill_times(double start, double interval, uint64_t first, size_t n, double *times);

/* Record a column's unit, unless it is "". Units come before the header. */
void record_unit(emd_writer *writer, const char *column, const char *unit);

#endif
