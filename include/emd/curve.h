/* Calibration curves, and what they say of c. emd-calplot(1) gives the rules.
 *
 * Gather experiments with emd_panels_add() or emd_panels_read(), call emd_panels_assess(), and look
 * at the panels' `advice`. More may then be added, and assessed again. */
#ifndef EMD_CURVE_H
#define EMD_CURVE_H

#include <emd/method.h>
#include <emd/reader.h>
#include <emd/writer.h>
#include <stdint.h>

EMD_BEGIN_DECLS

#define EMD_MAX_PANELS 1000
#define EMD_MAX_CURVES 1024 /* in a panel */

typedef struct {
    double experiment, seed; /* together they identify it; the seed is 0 if unknown */
    double bemd;
    bool bconf;
    size_t line;
    const char *file; /* where it was read, or NULL */
} emd_trial;

typedef struct {
    size_t first, count; /* among the curve's trials */
    double bemd, bconf;  /* their means */
    double low, high;    /* Wilson's 95% interval for bconf */
} emd_bin;

/* A call is an experiment with B >= 0.95 or B <= 0.05. It is wrong if bconf goes the other way. */
typedef struct {
    size_t count, wrong;
    double share;     /* wrong / count; NaN without calls */
    double low, high; /* Wilson's one-sided 95% bounds on it, corrected for continuity */
} emd_calls;

/* What one curve says of its c, from its own experiments alone. */
typedef enum {
    EMD_ACCEPTABLE,    /* not overconfident, and at most 5% of calls are shown to be wrong */
    EMD_NO_CALLS,      /* not overconfident, and never sure */
    EMD_NOT_SHOWN,     /* the share of wrong calls may be on either side of 5% */
    EMD_OFTEN_WRONG,   /* it is shown to be above 5% */
    EMD_OVERCONFIDENT, /* B claims more than comes true */
    EMD_STANDINGS
} emd_standing;
extern const char *const emd_standing_names[EMD_STANDINGS];

/* Signs of a poor design. They have no part in the advice. */
typedef enum {
    EMD_FALLING,
    EMD_PILED_AT_ENDS,
    EMD_PILED_AT_HALF,
    EMD_SKEWED,
    EMD_ONE_OUTCOME,
    EMD_FLAT,
    EMD_TOO_FEW,
    EMD_FAULTS
} emd_fault;

typedef struct {
    double c;
    size_t count, capacity;
    emd_trial *trials; /* sorted by B, once assessed */

    /* Once it is assessed: */
    size_t bin_count;
    emd_bin *bins;
    emd_calls calls;
    double shortfall; /* how much less often B pointed the right way than it claimed to */
    emd_standing standing;
    bool is_recommended;
} emd_curve;

typedef struct {
    char *label;        /* the name, with what tells it from other panels of that name */
    char *name, *a, *b; /* what its rows have in common; the models are "" if not given */
    emd_method method;
    size_t count, capacity;
    emd_curve *curves;      /* by rising c */
    unsigned design_faults; /* bit 1 << fault for each that shows at every c */
} emd_panel;

typedef struct {
    double c;                     /* the smallest acceptable c, or NaN */
    double largest;               /* the largest, or NaN */
    bool is_smallest, is_largest; /* the recommended c is at that edge of the list */
    bool is_settled;              /* there is one, or more experiments could not give one */

    /* If there is none, what would help: */
    double promising; /* the listed c that the fewest experiments would show acceptable, or NaN */
    double needed;    /* about how many, in all, if its share of wrong calls holds */
    bool needs_others;
    double above, below; /* then the range to take them from, within 0 to infinity */
} emd_advice;

/* Start from all zeros, and release with emd_panels_free(), also after a failure. */
typedef struct {
    size_t count, capacity;
    emd_panel *panels;
    emd_advice advice; /* once they are assessed */
} emd_panels;

/* Experiments with equal keys make one panel. */
typedef struct {
    const char *name, *a, *b;
    emd_method method;
    bool any_order; /* a trial may be turned round, to join the panel of b against a */
} emd_panel_key;

/* Add one experiment's outcome at one c. The key is copied. */
int emd_panels_add(emd_panels *panels, const emd_panel_key *key, double c, emd_trial trial,
                   emd_error *err) EMD_MUST_USE;

/* Add the rest of a table with the columns `experiment c bemd bconf`. Its `panel` column, or else
 * `file`, its pair `a b` and its method make the keys. `file` must outlive the panels. */
int emd_panels_read(emd_panels *panels, emd_reader *reader, const char *file, emd_error *err)
    EMD_MUST_USE;

/* Keep only the curves at these rising values of c, which every panel must have. */
int emd_panels_keep(emd_panels *panels, size_t count, const double *c, emd_error *err) EMD_MUST_USE;

/* Judge every curve, and give the advice. The bins that are left are of `bin_size`; 0 is the
 * paper's size, on which the judgement always rests. Refuses duplicate experiments. */
int emd_panels_assess(emd_panels *panels, size_t bin_size, emd_error *err) EMD_MUST_USE;

/* Is c acceptable in some panel, and in all the others unless they make no calls at it? */
bool emd_panels_accept(const emd_panels *panels, double c);

/* The summary is the verdicts in fewer columns, for people to read. */
typedef enum {
    EMD_TABLE_OF_BINS,
    EMD_TABLE_OF_EXPERIMENTS,
    EMD_TABLE_OF_VERDICTS,
    EMD_TABLE_OF_SUMMARY
} emd_panels_table;

/* Write one of the tables of assessed panels, from the header on, with the advice as notes. */
void emd_panels_write(const emd_panels *panels, emd_panels_table table, emd_writer *writer);

void emd_panels_free(emd_panels *panels);

/* The advice of the rest of a calibration table, and the method under which it holds. Refuses a
 * table of several methods, and one that supports no c, saying what would help. */
int emd_advice_read(emd_advice *advice, emd_method *method, emd_reader *reader, emd_error *err)
    EMD_MUST_USE;

/* What would help where no c is recommended, as words to follow "try". */
#define EMD_REMEDY_SIZE 256
void emd_advice_remedy(const emd_advice *advice, char *text);

/* The faults in words, separated by commas. */
#define EMD_FAULTS_SIZE 256
void emd_faults_describe(unsigned faults, char *text);

EMD_END_DECLS

#endif
