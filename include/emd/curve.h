/* Calibration curves, and what they say of c. emd-calplot(1) gives the rules. */
#ifndef EMD_CURVE_H
#define EMD_CURVE_H

#include <emd/reader.h>
#include <stdint.h>

#define EMD_MAX_PANELS 1000
#define EMD_MAX_CURVES 1024 /* in a panel */

typedef struct {
    double experiment, seed; /* together they identify it; the seed is 0 if unknown */
    double bemd;
    bool bconf;
    size_t line;
    const char *file;
} emd_trial;

typedef struct {
    size_t first, count; /* among the curve's trials */
    double bemd, bconf;  /* their means */
    double low, high;    /* Wilson's 95% interval for bconf */
} emd_bin;

/* What can be wrong with a curve. From the third on, they are signs of a poor design. */
typedef enum {
    EMD_FALLING,
    EMD_OVERCONFIDENT,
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
    size_t bin_count;
    emd_bin *bins;
    unsigned faults;  /* bit 1 << fault for each */
    double shortfall; /* how much less often B pointed the right way than it claimed to */
} emd_curve;

typedef struct {
    char *label;        /* the name, with the pair if another panel has the same name */
    char *name, *a, *b; /* what its rows have in common; the models are "" if not given */
    size_t count, capacity;
    emd_curve *curves;      /* by rising c */
    unsigned design_faults; /* if any, no c is recommended from this panel */
} emd_panel;

/* Start from all zeros, and release with emd_panels_free(), also after a failure. */
typedef struct {
    size_t count, capacity;
    emd_panel *panels;
} emd_panels;

/* Add the rest of a table with the columns `experiment c bemd bconf`. Its `panel` column, or else
 * `file`, and its pair `a b` say which panel a row joins. `file` must outlive the panels. */
int emd_panels_read(emd_panels *panels, emd_reader *reader, const char *file, emd_error *err)
    EMD_MUST_USE;

/* Keep only the curves at these rising values of c, which every panel must have. */
int emd_panels_keep(emd_panels *panels, size_t count, const double *c, emd_error *err) EMD_MUST_USE;

/* Bin and judge every curve. A bin size of 0 is the paper's. Refuses duplicate experiments. */
int emd_panels_assess(emd_panels *panels, size_t bin_size, emd_error *err) EMD_MUST_USE;

/* Is c sound in every panel of sound design, and neither overconfident nor falling in the rest?
 * False if no design is sound. */
bool emd_panels_accept(const emd_panels *panels, double c);

/* The smallest acceptable c that has no shortfall in any panel, or else the acceptable c whose
 * worst shortfall is least, or else NaN. */
double emd_panels_recommend(const emd_panels *panels);

void emd_panels_free(emd_panels *panels);

/* The faults in words, separated by commas, or "acceptable". */
#define EMD_FAULTS_SIZE 256
void emd_faults_describe(unsigned faults, char *text);

/* "overconfident", "discouraged" or "safe": where the bin's point lies. */
const char *emd_bin_region(const emd_bin *bin);

#endif
