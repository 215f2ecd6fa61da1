/* Calibration of c from observations and the models' predictions of them, with no simulator.
 * emd-calibrate(1) gives the method.
 *
 *     emd_panels panels = {0};
 *     if (emd_calibrate_predictions(&panels, &table, NULL, NULL, &err) == 0)
 *         printf("%g\n", panels.advice.c);
 *     emd_panels_free(&panels);
 */
#ifndef EMD_SELF_CALIBRATION_H
#define EMD_SELF_CALIBRATION_H

#include <emd/calibration_run.h>
#include <emd/curve.h>
#include <emd/distribution.h>
#include <emd/prediction_table.h>

EMD_BEGIN_DECLS

/* What is known to differ between replications: observation = gain * value + offset, where the
 * value's noise is multiplied by `noise`. Start from all zeros. */
typedef enum { EMD_VARY_OFFSET, EMD_VARY_GAIN, EMD_VARY_NOISE, EMD_VARY_COUNT } emd_varied;
typedef struct {
    bool given[EMD_VARY_COUNT];
    emd_distribution laws[EMD_VARY_COUNT];
} emd_variation;

/* Read a text such as "offset=normal(0,0.02),gain=lognormal(0,0.05)". */
int emd_variation_parse(const char *text, emd_variation *variation, emd_error *err) EMD_MUST_USE;

/* Whatever is 0 takes its default, and a NULL pointer to these settings takes them all. */
typedef struct {
    size_t experiments; /* per panel; by default from 512 to 4096, until the advice is settled */
    size_t c_count;
    const double *c;          /* [c_count], rising; by default a list that holds the answer */
    size_t paths, resolution; /* as in emd_sampling; EMD_PATH_BLOCK paths by default */
    double unit;              /* as in emd_calibration */
    emd_variation vary;
    bool independent; /* the order of the rows means nothing */
} emd_self_calibration;

/* Fill empty `panels` with one assessed panel per rival of the best model, and with their advice.
 * A rival that predicts just as the best does gets none, and without panels advice.c is NaN.
 * The table must have its scales and risks, from emd_prediction_table_losses(). */
int emd_calibrate_predictions(emd_panels *panels, const emd_prediction_table *table,
                              const emd_self_calibration *settings, emd_context *context,
                              emd_error *err) EMD_MUST_USE;

/* The same in steps, for those who want the experiments themselves. */
typedef struct emd_prediction_study emd_prediction_study;

#define EMD_PREDICTIONS_LABEL "predictions"

/* The table and settings->c must outlive the study. Returns one for emd_prediction_study_free(), or
 * NULL. */
emd_prediction_study *emd_prediction_study_new(const emd_prediction_table *table,
                                               const emd_self_calibration *settings,
                                               emd_context *context, emd_error *err) EMD_MUST_USE;
void emd_prediction_study_free(emd_prediction_study *study);

/* The number of its panels. */
size_t emd_prediction_study_rivals(const emd_prediction_study *study);

/* Run the experiments into empty `panels`, once, with the seed that the study was made with. */
int emd_prediction_study_run(emd_prediction_study *study, emd_panels *panels, emd_context *context,
                             emd_error *err) EMD_MUST_USE;

/* One panel's design, which lasts as long as the study. After a run it gives that run's
 * experiments, already judged at the panels' values of c, and no others. */
emd_design emd_prediction_study_design(emd_prediction_study *study, size_t rival);

EMD_END_DECLS

#endif
