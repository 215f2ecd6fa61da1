/* The model neuron of the crustacean pyloric circuit (Prinz, Billimoria and Marder, 2003).
 * emd-circuit(5) gives its equations.
 *
 * Units: mV, ms, uM, mS/cm^2 and uA/cm^2. The capacitance is 1 uF/cm^2, so a current of 1 uA/cm^2
 * moves the voltage by 1 mV/ms. */
#ifndef EMD_CELL_H
#define EMD_CELL_H

#include <emd/error.h>
#include <stddef.h>

EMD_BEGIN_DECLS

#define EMD_CELL_NAME_SIZE 32
#define EMD_CHANNEL_NAME_SIZE 24
#define EMD_MAX_OWN_CHANNELS 8 /* see <emd/conditions.h> */
#define EMD_PUBLISHED_CELLS 16
#define EMD_SPIKE_THRESHOLD (-10.0) /* mV: a spike is an upward crossing */

/* The published constants (Prinz, Bucher and Marder, 2004), or those of the EMD paper's
 * simulator (Rene and Longtin, 2025), whose synapses are excitatory. */
typedef enum { EMD_PRINZ2004, EMD_RENE2025 } emd_variant;

typedef enum {
    EMD_NA,
    EMD_CAT,
    EMD_CAS,
    EMD_A,
    EMD_KCA,
    EMD_KD,
    EMD_H,
    EMD_LEAK,
    EMD_CHANNELS
} emd_channel;

/* Activation (m), inactivation (h), and the opening (s) of the synapses that the cell makes. */
typedef enum {
    EMD_M_NA,
    EMD_H_NA,
    EMD_M_CAT,
    EMD_H_CAT,
    EMD_M_CAS,
    EMD_H_CAS,
    EMD_M_A,
    EMD_H_A,
    EMD_M_KD,
    EMD_M_H,
    EMD_M_KCA,
    EMD_S_GLUTAMATE,
    EMD_S_ACETYLCHOLINE,
    EMD_GATES
} emd_gate;

/* The names of the variants, the channels and the published cells in order, then NULL. */
extern const char *const emd_variant_names[];
extern const char *const emd_channel_names[];
extern const char *const emd_published_names[];

/* Where a simulation starts; all zeros until emd_thermalise() fills it in. It suits one variant,
 * one set of conditions and one step only, because the gates are kept half a step behind the
 * voltage. */
typedef struct {
    double voltage;
    double calcium, calcium_change; /* the change is that over the last step */
    double gates[EMD_GATES];
    double own_gates[EMD_MAX_OWN_CHANNELS][2]; /* m and h */
} emd_cell_state;

typedef struct {
    char name[EMD_CELL_NAME_SIZE];
    double conductances[EMD_CHANNELS];
    emd_cell_state start;
    double own_conductances[EMD_MAX_OWN_CHANNELS];
} emd_cell;

/* A published cell: AB1 to AB5, LP1 to LP5 and PY1 to PY6. The papers' spellings,
 * such as "AB/PD 1" and "LP 1", are accepted; the cell gets the short one as its name. */
int emd_cell_published(const char *name, emd_cell *cell, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
