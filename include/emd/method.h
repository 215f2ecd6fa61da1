/* How a calibration computed B. Its advice on c holds for that method only. */
#ifndef EMD_METHOD_H
#define EMD_METHOD_H

#include <emd/macros.h>
#include <stdbool.h>
#include <stddef.h>

EMD_BEGIN_DECLS

/* As a unit: sqrt(2 var) of the best model's synthetic losses, found anew for each set of data. */
#define EMD_UNIT_OF_SPREAD 0.0

typedef struct {
    double unit;       /* what the losses were divided by, or EMD_UNIT_OF_SPREAD */
    bool matched;      /* observed and synthetic losses were compared at equal counts */
    size_t resolution; /* as in emd_sampling */
} emd_method;

/* That of a table which does not say. */
#define EMD_PAPER_METHOD ((emd_method){.unit = 1})

bool emd_method_equal(const emd_method *a, const emd_method *b);

/* In a few words, such as "unit 1, matched counts". */
#define EMD_METHOD_SIZE 96
void emd_method_describe(const emd_method *method, char *text);

EMD_END_DECLS

#endif
