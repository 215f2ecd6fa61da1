/* Running a circuit, or a sweep of its parameters, on all threads and in flat memory.
 *
 *     emd_run_settings settings = {.output = EMD_RUN_RHYTHMS, .duration = 20000};
 *     emd_run *run = emd_run_open(file, &settings, &err);
 *     if (!run || emd_run_simulate(run, receive, NULL, NULL, &err))
 *         fprintf(stderr, "%s\n", err.message);
 *     emd_run_close(run);
 *
 * Results that must wait for their turn may do so in a temporary file. */
#ifndef EMD_RUN_H
#define EMD_RUN_H

#include <emd/bursts.h>
#include <emd/context.h>
#include <emd/distribution.h>
#include <emd/reader.h>
#include <emd/simulation.h>
#include <emd/writer.h>

EMD_BEGIN_DECLS

#define EMD_MAX_SWEEP_COLUMNS 16384

typedef enum { EMD_RUN_VOLTAGES, EMD_RUN_SPIKES, EMD_RUN_RHYTHMS, EMD_RUN_STATE } emd_run_output;

/* Times are in ms. Only the duration is needed: zeros elsewhere ask for the defaults. */
typedef struct {
    emd_run_output output;
    double from, duration; /* the results cover the times in [from, duration) */
    double step;           /* by default EMD_DEFAULT_STEP */
    double interval;       /* between the samples of voltages or of the state; by default 1 */
    size_t cell_count;     /* the cells that are shown; by default all */
    const char *const *cells;
    size_t variable_count; /* for the state, by emd_variable_name(); by default all but power */
    const char *const *variables;
    emd_electrode electrode; /* for voltages */
    const char *reference;   /* for rhythms: the cell at phase 0; by default the first */
    double pause;            /* for rhythms, as in emd_burst_settings */
} emd_run_settings;

typedef struct emd_run emd_run;

/* Check the settings against the circuit, which must outlive the run. Returns a run for
 * emd_run_close(), or NULL. */
emd_run *emd_run_open(const emd_circuit_file *file, const emd_run_settings *settings,
                      emd_error *err) EMD_MUST_USE;
void emd_run_close(emd_run *run);

/* Make the run a sweep with no rows yet. The names must outlive the run, and are written so:
 *     LP.Na             a maximal conductance; likewise for the other channels
 *     LP.cell           all the conductances, by an index into emd_published_names; single
 *                       conductances override them
 *     LP.input          the constant current
 *     AB>LP.glutamate   the strength of a connection, also with acetylcholine or gap; it is added
 *                       if the circuit lacks it
 *     LP.amplitude      that of the cell's one pulse input; likewise LP.start and LP.width
 *     temperature       in degrees Celsius
 *     q10.m_Na          a Q10, and likewise reversal.K, by the names of emd-circuit(5)
 *     seed              the seed, in place of the context's */
int emd_run_vary(emd_run *run, size_t count, const char *const *parameters, emd_error *err)
    EMD_MUST_USE;

/* Check a row of the sweep, with a value for each parameter, and add it. */
int emd_run_add_row(emd_run *run, size_t number, const double *values, emd_error *err) EMD_MUST_USE;

/* Both steps from a table, whose reader must outlive the run. Its rows are numbered from 1, and all
 * are checked. Those added are `first`, first + every and so on, for 1 <= first <= every. */
int emd_run_read_sweep(emd_run *run, emd_reader *reader, size_t first, size_t every, emd_error *err)
    EMD_MUST_USE;

/* Both steps for rows 1 to `rows` drawn at random, of which likewise `first`, first + every and so
 * on are added. A value depends only on the seed, its parameter's name and its row. A distribution
 * whose `a` is NaN is log-uniform from half to twice the circuit's conductance or strength; for the
 * parameter `seed`, it gives each row its own. */
typedef struct {
    size_t rows, first, every;
    uint64_t seed;
    size_t count;
    const char *const *parameters; /* must outlive the run */
    const emd_distribution *distributions;
} emd_sample;
int emd_run_sample(emd_run *run, const emd_sample *sample, emd_error *err) EMD_MUST_USE;

typedef struct {
    double time;
    size_t cell; /* its index in the circuit */
} emd_spike;

/* The next results of one row, valid during the call that receives them. Every row has at least one
 * such call. Of the three arrays, only that of the run's output is not NULL. */
typedef struct {
    size_t row; /* its number, which is 1 without a sweep */
    const double *parameters;
    const emd_error *divergence; /* NULL, or why this row has no results */
    size_t count;
    const double *samples;     /* count x (the time, then each shown cell's voltage or variables) */
    const emd_spike *spikes;   /* count, in order of time */
    const emd_rhythm *rhythms; /* count: one for each shown cell */
    bool ends_batch;           /* the next call may be long in coming, so this is a time to flush */
} emd_run_results;

/* It is called in order of rows and of time, from any thread but from one at a time. Returning -1
 * with `err` filled in ends the run. */
typedef int emd_run_receiver(void *data, const emd_run_results *results, emd_error *err);

/* A sweep goes on after a row that diverges, whereas a single run fails. */
int emd_run_simulate(emd_run *run, emd_run_receiver *receive, void *data, emd_context *context,
                     emd_error *err) EMD_MUST_USE;

/* Simulate into a table that has no header yet, with the columns that emd-sim(1) describes. */
int emd_run_write(emd_run *run, emd_writer *writer, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* A line for the user on the rows that emd_run_write() marked as diverged, or NULL. */
const char *emd_run_remark(const emd_run *run);

/* Likewise write a table of a circuit's cells and connections. */
int emd_wiring_write(const emd_circuit_file *file, emd_writer *writer, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
