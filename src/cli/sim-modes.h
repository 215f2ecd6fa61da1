/* The modes of emd-sim, and what they share. */
#ifndef CLI_SIM_MODES_H
#define CLI_SIM_MODES_H

#include "cli/cli.h"

#include <emd/noise.h>

#define SIM_MAX_LENGTH 10000000 /* rows of a table that is held in memory */

/* Each is a main() whose argv[1] is the mode. */
int sim_pyloric(int argc, char **argv);
int sim_circuit(int argc, char **argv);
int sim_blackbody(int argc, char **argv);
int sim_noise(int argc, char **argv);

int sim_check_length(size_t length, emd_error *err) EMD_MUST_USE;

/* How many multiples of an interval, from 0, lie below a duration by more than rounding. */
double sim_count_below(double duration, double interval);

/* The times start + (first + i) * interval for i < n, as the nearest doubles to those decimals. */
void sim_times(double start, double interval, uint64_t first, size_t n, double *times);

/* Record a column's unit, unless it is "". Units come before the header. */
void sim_unit(emd_writer *writer, const char *column, const char *unit);

#endif
