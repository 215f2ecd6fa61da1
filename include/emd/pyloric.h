/* The pyloric study of Rene and Longtin (2025): the bursting cell AB3 drives one LP cell through
 * a glutamate synapse, in the variant EMD_RENE2025, and an electrode reads LP's voltage. */
#ifndef EMD_PYLORIC_H
#define EMD_PYLORIC_H

#include <emd/context.h>
#include <emd/simulation.h>

EMD_BEGIN_DECLS

/* This many recordings at once keep the vector units busy. */
#define EMD_PYLORIC_BATCH 16

/* In ms. LP is read at burn_in + i * interval; both are whole numbers of steps. */
typedef struct {
    double step, burn_in, interval;
} emd_pyloric_timing;

/* The study's own timing, as an initialiser. */
#define EMD_PYLORIC_TIMING                                                                         \
    {                                                                                              \
        EMD_DEFAULT_STEP, 3000, 1                                                                  \
    }

typedef struct {
    size_t cell;                /* which of the study's cells is driven */
    double input_sd, input_tau; /* one coloured input enters both cells, unless its sd is 0 */
    emd_electrode electrode;
    uint64_t seed;
    double *readings; /* room for the whole length */
    double *driver;   /* NULL, or the same room for AB's voltage, free of electrode noise */
} emd_recording;

/* It never changes once open, so threads may share it. */
typedef struct emd_pyloric emd_pyloric;

/* Thermalise AB3 and the published cells that it will drive, such as "LP2". Returns a study for
 * emd_pyloric_close(), or NULL. */
emd_pyloric *emd_pyloric_open(const emd_pyloric_timing *timing, size_t cell_count,
                              const char *const *cells, emd_error *err) EMD_MUST_USE;
void emd_pyloric_close(emd_pyloric *study);

/* The short name of one of those cells. */
const char *emd_pyloric_cell_name(const emd_pyloric *study, size_t cell);

/* Make any number of recordings of `length` readings, in under 1 MB a thread. Each depends on its
 * own settings and seed alone, and a longer one begins with a shorter one. */
int emd_pyloric_record(const emd_pyloric *study, size_t count, const emd_recording *recordings,
                       size_t length, emd_context *context, emd_error *err) EMD_MUST_USE;

/* The voltage of each of the study's cells with no input and no noise: `length` values for the
 * first cell, then as many for the next. */
int emd_pyloric_predict(const emd_pyloric *study, size_t length, double *traces, emd_error *err)
    EMD_MUST_USE;

#define EMD_PYLORIC_MAX_CELLS (1 + EMD_PUBLISHED_CELLS)

/* One recording of the first cell, and the others as its candidate models. */
typedef struct {
    emd_pyloric_timing timing;
    size_t length;
    size_t cell_count;
    const char *cells[EMD_PYLORIC_MAX_CELLS];
    double input_sd, input_tau; /* these and the electrode concern the recording only */
    emd_electrode electrode;
    bool shows_driver;
} emd_pyloric_trial;

/* Simulate it with the context's seed, into a table that has no header yet. The columns are t, AB
 * if it is shown, observed, and each candidate. */
int emd_pyloric_write(const emd_pyloric_trial *trial, emd_writer *writer, emd_context *context,
                      emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
