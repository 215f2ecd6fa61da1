/* A whole comparison in one call: fit, predict held-out rows, calibrate c, judge, and say what was
 * found. emd-compare(1) gives the rules.
 *
 *     emd_analysis analysis;
 *     if (emd_analyse_models(&analysis, &set, data, NULL, NULL, &err) == 0)
 *         emd_analysis_write(&analysis, stdout);
 *     emd_analysis_free(&analysis);
 */
#ifndef EMD_ANALYSIS_H
#define EMD_ANALYSIS_H

#include <emd/curve.h>
#include <emd/judgement.h>
#include <emd/model_set.h>

EMD_BEGIN_DECLS

/* Whatever is 0 takes its default, and a NULL pointer to these settings takes them all. */
typedef struct {
    double c;            /* use this, whatever the calibration finds */
    bool trusts_advice;  /* use the recommended c even below the default, as `vary` also does */
    bool no_calibration; /* run no experiments */
    const char *vary;    /* how replications differ, as emd-calibrate(1) gives it */
    size_t experiments;  /* per rival; by default as many as settle the advice */
    bool in_sample;      /* judge models on the rows that they were fitted to */
    bool independent;    /* the order of the rows means nothing */

    /* For the text alone: */
    const char *source;               /* the name of the data's file */
    const emd_model_request *request; /* that the models were made from */
} emd_analysis_settings;

typedef enum {
    EMD_C_GIVEN,
    EMD_C_RECOMMENDED, /* the smallest that the calibration showed to be safe */
    EMD_C_DEFAULT,     /* the default, which is no smaller than that */
    EMD_C_NOT_SHOWN,   /* the default, as no c was shown to be safe */
    EMD_C_UNCALIBRATED /* the default, as there were no experiments */
} emd_c_reason;

/* In the order of reading. The table belongs after EMD_ON_VERDICT. */
typedef enum {
    EMD_ON_DATA,    /* what was compared */
    EMD_ON_FAILURE, /* a model that was left out */
    EMD_ON_VERDICT,
    EMD_ON_TABLE, /* what its columns mean */
    EMD_ON_C,
    EMD_ON_CONSTANT,
    EMD_ON_CRITERIA,
    EMD_ON_ROWS, /* those that drive the difference */
    EMD_ON_CAUTION
} emd_topic;

/* Plain sentences on one line. They hold users' names as they are, with no markup or escapes. */
typedef struct {
    emd_topic topic;
    char *text;
} emd_paragraph;

typedef struct {
    char *name;
    emd_error cause;
} emd_failed_model;

/* Release it with emd_analysis_free(), also after a failure. Models are in the same order in `set`,
 * in the predictions and among the candidates. */
typedef struct {
    emd_analysis_settings settings;
    uint64_t seed;

    /* The caller's, which must outlive this. Both are NULL if predictions were given. */
    const emd_model_set *set; /* fitted, and without the models that failed */
    const emd_table *data;

    size_t failure_count;
    emd_failed_model *failures;

    /* Those that were judged, with their scales and risks. A model's `fitted` has its in-sample
     * predictions, where those are known. */
    emd_prediction_table predictions;
    size_t *ranking;   /* the models by rising risk, so that ranking[0] is the best */
    double *aic, *bic; /* for each model; NULL unless the numbers of parameters are known */

    emd_panels panels;  /* assessed, one for each rival of the best model; there may be none */
    emd_error obstacle; /* what kept the experiments from being made, or EMD_OK */
    double c;
    emd_c_reason reason;
    emd_judgement range;     /* at that c and at every acceptable one */
    emd_judgement judgement; /* a view of `range` at that c alone; comparisons->risks holds R */

    size_t paragraph_count, paragraph_capacity;
    emd_paragraph *paragraphs;

    /* A header, and a row for each model by rank. The first and last columns are words, and the
     * others numbers, already rounded. A cell may be "". */
    size_t table_rows, table_columns; /* the header counts as a row */
    char **table;                     /* row after row */

    char *methods; /* a paragraph to paste into a paper, with the formulas and the citation */
} emd_analysis;

/* A model that cannot be fitted, or cannot predict a held-out row, moves from `set` to the
 * failures. The call fails only if none is left. The settings' texts must outlive the analysis. */
int emd_analyse_models(emd_analysis *analysis, emd_model_set *set, const emd_table *data,
                       const emd_analysis_settings *settings, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* The analysis takes over the table, and leaves `predictions` empty. For AIC and BIC, read it with
 * `keeps_fitted`. */
int emd_analyse_predictions(emd_analysis *analysis, emd_prediction_table *predictions,
                            const emd_analysis_settings *settings, emd_context *context,
                            emd_error *err) EMD_MUST_USE;

/* The paragraphs and the table, as plain text of 80 columns. The caller checks the stream. */
void emd_analysis_write(const emd_analysis *analysis, FILE *out);

void emd_analysis_free(emd_analysis *analysis);

EMD_END_DECLS

#endif
