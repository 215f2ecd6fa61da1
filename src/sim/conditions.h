/* The names and ranges of a circuit's conditions, which circuit files and sweeps share. */
#ifndef SIM_CONDITIONS_H
#define SIM_CONDITIONS_H

#include <emd/circuit.h>

static inline const emd_conditions *conditions_of(const emd_circuit *circuit)
{
    return circuit->conditions ? circuit->conditions : &emd_default_conditions;
}

bool same_conditions(const emd_conditions *a, const emd_conditions *b);

/* The index of a channel of one's own, in any letter case, or -1. */
int own_channel_index(const emd_conditions *conditions, const char *name);

/* Channels of one's own are counted on from EMD_CHANNELS. */
int find_channel(const emd_conditions *conditions, const char *name, size_t *channel,
                 emd_error *err) EMD_MUST_USE;

static inline double *cell_conductance(emd_cell *cell, size_t channel)
{
    return channel < EMD_CHANNELS ? &cell->conductances[channel]
                                  : &cell->own_conductances[channel - EMD_CHANNELS];
}

/* The Q10s that a name such as g_Na, m_Kd or h stands for: a bit for each. */
typedef uint64_t q10_set;
int find_q10s(const emd_conditions *conditions, const char *name, q10_set *found, emd_error *err)
    EMD_MUST_USE;

/* The names of the reversal potentials below EMD_E_OWN in order, then NULL. */
extern const char *const reversal_names[];
int find_reversal(const emd_conditions *conditions, const char *name, size_t *reversal,
                  emd_error *err) EMD_MUST_USE;

/* These refuse a value that is out of range. */
int set_temperature(emd_conditions *conditions, double value, emd_error *err) EMD_MUST_USE;
int set_q10s(emd_conditions *conditions, q10_set which, double value, emd_error *err) EMD_MUST_USE;
int set_reversal(emd_conditions *conditions, size_t reversal, double value, emd_error *err)
    EMD_MUST_USE;

#endif
