/* What all the cells of a circuit share: the temperature, the Q10s, the reversal potentials, and
 * any channels of one's own. Units are those of <emd/cell.h>, and degrees Celsius. */
#ifndef EMD_CONDITIONS_H
#define EMD_CONDITIONS_H

#include <emd/cell.h>

EMD_BEGIN_DECLS

#define EMD_REFERENCE_TEMPERATURE 10.0 /* at which conductances and time constants are given */
#define EMD_MAX_GATE_POWER 8

/* A gate is given at EMD_GATE_SAMPLES voltages, an eighth of a mV apart. */
#define EMD_GATE_SAMPLES 1795

static inline double emd_gate_sample_voltage(size_t sample)
{
    return -128.125 + (double)sample / 8;
}

/* tau dx/dt = steady [Ca] / ([Ca] + half_calcium) - x. Beyond the samples, the last ones hold. */
typedef struct {
    unsigned power; /* 0 if the channel lacks this gate */
    double half_calcium;
    double steady[EMD_GATE_SAMPLES]; /* from 0 to 1 */
    double tau[EMD_GATE_SAMPLES];    /* above 0 */
} emd_own_gate;

enum {
    EMD_E_NA,
    EMD_E_K,
    EMD_E_CA,
    EMD_E_H,
    EMD_E_LEAK,
    EMD_E_GLUTAMATE,
    EMD_E_ACETYLCHOLINE,
    EMD_E_OWN, /* add the index of a channel of one's own */
    EMD_REVERSALS = EMD_E_OWN + EMD_MAX_OWN_CHANNELS
};

/* I = g m^p h^q (V - E) */
typedef struct {
    char name[EMD_CHANNEL_NAME_SIZE];
    size_t reversal;       /* which of those above. With EMD_E_CA, the current carries calcium. */
    emd_own_gate gates[2]; /* m and h */
} emd_own_channel;

/* What has a Q10. Conductances are multiplied, and time constants divided, by Q10^((T - 10)/10). */
enum {
    EMD_Q10_CHANNEL,                                                 /* add an emd_channel */
    EMD_Q10_OWN_CHANNEL = EMD_Q10_CHANNEL + (int)EMD_CHANNELS,       /* add its index */
    EMD_Q10_CONNECTION = EMD_Q10_OWN_CHANNEL + EMD_MAX_OWN_CHANNELS, /* add its kind */
    EMD_Q10_GATE = EMD_Q10_CONNECTION + 3,                 /* add an emd_gate up to m_KCa */
    EMD_Q10_RELEASE = EMD_Q10_GATE + (int)EMD_S_GLUTAMATE, /* both transmitters' gates */
    EMD_Q10_CALCIUM,
    EMD_Q10_OWN_GATE, /* add twice the channel's index, and 1 for h */
    EMD_Q10S = EMD_Q10_OWN_GATE + 2 * EMD_MAX_OWN_CHANNELS
};

typedef struct {
    double temperature;
    double q10[EMD_Q10S];
    double reversals[EMD_REVERSALS]; /* NaN for the variant's own, and for calcium's by Nernst */
    size_t channel_count;
    const emd_own_channel *channels;
} emd_conditions;

/* The published model: 10 degrees, with the Q10s that emd-circuit(5) lists. Start from a copy. */
extern const emd_conditions emd_default_conditions;

EMD_END_DECLS

#endif
