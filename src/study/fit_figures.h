/* Figures of models beside the data that they were judged on. */
#ifndef STUDY_FIT_FIGURES_H
#define STUDY_FIT_FIGURES_H

#include <emd/figure.h>
#include <emd/model_set.h>

enum { MOST_MODELS_DRAWN = 12 }; /* there are as many colours */

typedef struct {
    const emd_prediction_table *predictions; /* with their scales, as they were judged */
    const char *observed;                    /* what to call a single output */

    /* The same models as they were fitted, and their data; or NULL. */
    const emd_model_set *set;
    const emd_table *data;
} fitted_models;

/* The data with the best-suited view of the fits: curves with their bands, densities over a
 * histogram, or observed against predicted. Gives a caption, which is a constant text. */
int draw_fitted_models(emd_figure *figure, const fitted_models *models, const char **caption,
                       emd_context *context, emd_error *err) EMD_MUST_USE;

/* Each model's quantile residuals. */
int draw_residuals(emd_figure *figure, const fitted_models *models, const char **caption,
                   emd_context *context, emd_error *err) EMD_MUST_USE;

#endif
