/* What a reader of a verdict should be told, in sentences. */
#ifndef EMD_FINDINGS_H
#define EMD_FINDINGS_H

#include <emd/compare.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_FOUND_UNIT,          /* what the losses were divided by */
    EMD_FOUND_HEAVY_TAIL,    /* a few losses carry much of a model's sum */
    EMD_FOUND_UNKNOWN_ORDER, /* gaps are unpaired, since the rows may not match */
    EMD_FOUND_LOST_ORDER,    /* gaps are unpaired, since only the sorted losses are at hand */
    EMD_FOUND_GROUPS,        /* groups are the independent units */
    EMD_FOUND_SORTED,        /* the table is sorted by its observations, so rows are independent */
    EMD_FOUND_DEPENDENCE,    /* the rows are worth far fewer independent ones */
    EMD_FOUND_UNDECIDED,     /* why a model is */
    EMD_FOUND_CHANGE,        /* a verdict changes from one c to the next */
    EMD_FOUND_REVERSAL,      /* R is so far above a risk that B has reversed a ranking */
    EMD_FOUND_NO_SKILL,      /* no model beats a constant */
    EMD_FOUND_IN_SAMPLE,     /* some models have held-out predictions, and this one has none */
    EMD_FOUND_WIDENED,       /* a uniform law was widened to cover rows that it had not seen */
    EMD_FINDING_KINDS
} emd_finding_kind;

typedef struct {
    emd_finding_kind kind;
    size_t model;   /* that it is about; for the data as a whole, the one with the least risk */
    char text[640]; /* a sentence without its full stop, so that advice may follow */
} emd_finding;

/* The calls below hand each finding to `tell`, in the order in which it is best read. */
typedef struct {
    void (*tell)(void *context, const emd_finding *finding);
    void *context;
} emd_listener;

/* Models whose risk is unstable. */
void emd_find_heavy_tails(size_t count, const emd_candidate *candidates,
                          const emd_listener *listener);

/* How sampling errors are found. `distances` is from emd_distances() or a comparison. */
void emd_find_assumptions(size_t count, const emd_candidate *candidates, const double *distances,
                          const emd_listener *listener);

/* The unit of R and the rankings that B reverses, in `count` comparisons of the same candidates. */
void emd_find_in_risks(size_t count, const emd_comparison *comparisons,
                       const emd_candidate *candidates, const emd_listener *listener);

/* Why models are undecided and where verdicts change, in `count` comparisons at rising c. */
void emd_find_in_verdicts(size_t count, const emd_comparison *comparisons,
                          const emd_candidate *candidates, double threshold,
                          const emd_listener *listener);

EMD_END_DECLS

#endif
