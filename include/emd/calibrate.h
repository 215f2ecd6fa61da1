/* Calibration of c: in simulated experiments, does B say how often the first of two models really
 * has the lower risk? emd-calibrate(1) gives the method. */
#ifndef EMD_CALIBRATE_H
#define EMD_CALIBRATE_H

#include <emd/context.h>
#include <emd/loss_table.h>
#include <emd/method.h>
#include <stdint.h>

EMD_BEGIN_DECLS

#define EMD_MAX_CONDITIONS 8
#define EMD_MAX_EXPERIMENTS 1000000000

typedef struct {
    uint64_t number;
    uint64_t seed;         /* below 2^31, which any language's generator takes */
    emd_loss_table losses; /* of two models, from all three sources */
    double conditions[EMD_MAX_CONDITIONS];
    const char *truth; /* the model that made the data, if that is known */

    /* Once it is judged: */
    double *bemd;         /* B(first, second) at each c */
    bool bconf;           /* the first has the lower mean loss on the test set */
    double test_risks[2]; /* those two means */
    emd_method method;
} emd_experiment;

/* A way to make experiments. */
typedef struct {
    /* Fill in the losses and conditions from each number and seed. Threads call it at once. An
     * experiment that comes with its `bemd` is taken as judged. */
    int (*simulate)(const void *context, size_t count, emd_experiment *experiments, emd_error *err);
    void *context;
    void (*release)(void *context); /* or NULL */
    size_t batch;                   /* how many are best simulated together */
    size_t condition_count;
    const char *const *condition_names;
    bool knows_truth;
} emd_design;

void emd_design_free(emd_design *design);

/* Experiments made by a shell command, which is given EMD_EXPERIMENT and EMD_SEED and prints a
 * loss table. Should this process die, the command and its descendants are ended. Both arguments
 * must outlive the design. */
typedef struct {
    const char *command;
    const emd_read_options *options;
} emd_command;
emd_design emd_design_of_command(emd_command *command);

typedef struct {
    size_t c_count;
    const double *c;
    size_t paths, resolution;   /* as in emd_sampling */
    const char *first, *second; /* the models to compare; NULL for the two in their own order */

    /* Is given each judged experiment, in order, by one thread at a time. Its losses are gone but
     * for their models' names. A failure stops the run. */
    int (*report)(void *data, const emd_experiment *experiment, emd_error *err);
    void *data;

    double unit; /* of the losses; 0 to have it chosen as emd_compare() does */
} emd_calibration;

/* Distinct for all numbers below 2^31. */
uint64_t emd_experiment_seed(uint64_t seed, uint64_t number);

/* Run the experiments numbered first, first + stride, ..., with seeds made from the context's.
 * After a failure, which names its experiment, those before it have still been reported. */
int emd_calibrate(const emd_calibration *calibration, const emd_design *design, uint64_t first,
                  uint64_t stride, size_t count, emd_context *context, emd_error *err) EMD_MUST_USE;

/* The same for a stream of rows `experiment model source loss`, each experiment's together.
 * `wanted` is asked about each in turn, with calibration->data: it returns 1 to have it
 * judged, 0 to pass over it, or -1 to fail. The length of a stream is not known, so the progress
 * reported stays at 0. */
int emd_calibrate_table(const emd_calibration *calibration, emd_reader *reader,
                        int (*wanted)(void *data, uint64_t number, emd_error *err),
                        emd_context *context, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
