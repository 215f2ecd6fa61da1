#include "sim/conditions.h"

#include "core/text.h"
#include "sim/circuit.h"

#include <emd/simulation.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define EIGHT_TIMES(...)                                                                           \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__,     \
        __VA_ARGS__
_Static_assert(EMD_CHANNELS == 8 && EMD_MAX_OWN_CHANNELS == 8, "the defaults list them all");
_Static_assert(EMD_Q10S <= 64, "a q10_set has a bit for each");

/* The Q10s are those of the simulator mackelab/pyloric. */
const emd_conditions emd_default_conditions = {.temperature = EMD_REFERENCE_TEMPERATURE,
                                               /* clang-format off */
    .q10 = {[EMD_Q10_CHANNEL] = EIGHT_TIMES(1.5),
            [EMD_Q10_OWN_CHANNEL] = EIGHT_TIMES(1.5),
            [EMD_Q10_CONNECTION] = 1.5, 1.5, 1.5,
            [EMD_Q10_GATE] = 2.4, 2.8, 2.4, 2.8, 2.0, 2.8, 2.4, 2.8, 2.4, 2.4, 1.6,
            [EMD_Q10_RELEASE] = 1.7,
            [EMD_Q10_CALCIUM] = 2.0,
            [EMD_Q10_OWN_GATE] = EIGHT_TIMES(2.4, 2.8)},
                                               /* clang-format on */
                                               .reversals = {NAN, NAN, NAN, NAN, NAN, NAN, NAN}};

const char *const reversal_names[] = {"Na", "K", "Ca", "H", "leak", "glutamate", "acetylcholine",
                                      NULL};

bool same_conditions(const emd_conditions *a, const emd_conditions *b)
{
    if (a->temperature != b->temperature || a->channels != b->channels)
        return false;
    for (size_t i = 0; i < EMD_Q10S; i++)
        if (a->q10[i] != b->q10[i])
            return false;
    for (size_t i = 0; i < EMD_REVERSALS; i++)
        if (a->reversals[i] != b->reversals[i] &&
            !(isnan(a->reversals[i]) && isnan(b->reversals[i])))
            return false;
    return true;
}

int own_channel_index(const emd_conditions *conditions, const char *name)
{
    for (size_t i = 0; i < conditions->channel_count; i++)
        if (strcasecmp(conditions->channels[i].name, name) == 0)
            return (int)i;
    return -1;
}

int find_channel(const emd_conditions *conditions, const char *name, size_t *channel,
                 emd_error *err)
{
    const int built_in = index_among(emd_channel_names, name);
    const int own = own_channel_index(conditions, name);
    if (built_in >= 0 || own >= 0) {
        *channel = (size_t)(built_in >= 0 ? built_in : EMD_CHANNELS + own);
        return 0;
    }
    char declared[EMD_MAX_OWN_CHANNELS * (EMD_CHANNEL_NAME_SIZE + 2)] = "";
    for (size_t i = 0; i < conditions->channel_count; i++)
        append_text(declared, sizeof declared, "%s, ", conditions->channels[i].name);
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "\"%s\" is not a channel: %sNa, CaT, CaS, A, KCa, Kd, H or leak", name,
                    declared);
}

/* A Q10 is named by a letter and its owner, as in m_Na. The letter alone covers every owner. */
static bool covers(const char *name, char letter, const char *owner)
{
    return name[0] == letter && (!name[1] || (name[1] == '_' && strcasecmp(name + 2, owner) == 0));
}

static bool names_q10(const emd_conditions *conditions, const char *name, size_t q10)
{
    if (q10 < EMD_Q10_OWN_CHANNEL)
        return covers(name, 'g', emd_channel_names[q10 - EMD_Q10_CHANNEL]);
    if (q10 >= EMD_Q10_CONNECTION && q10 < EMD_Q10_GATE)
        return covers(name, 'g', emd_connection_names[q10 - EMD_Q10_CONNECTION]);
    if (q10 >= EMD_Q10_GATE && q10 < EMD_Q10_RELEASE) {
        const char *gate = emd_variable_names[EMD_FIRST_GATE + q10 - EMD_Q10_GATE];
        return covers(name, gate[0], gate + 2);
    }
    if (q10 == EMD_Q10_RELEASE)
        return strcmp(name, "s") == 0;
    if (q10 == EMD_Q10_CALCIUM)
        return strcasecmp(name, "Ca") == 0;

    const bool is_gate = q10 >= EMD_Q10_OWN_GATE;
    const size_t own = is_gate ? (q10 - EMD_Q10_OWN_GATE) / 2 : q10 - EMD_Q10_OWN_CHANNEL;
    const char *letter = !is_gate ? "g" : (q10 - EMD_Q10_OWN_GATE) % 2 ? "h" : "m";
    if (own >= conditions->channel_count) /* it may yet be declared */
        return strcmp(name, letter) == 0;
    return covers(name, *letter, conditions->channels[own].name);
}

int find_q10s(const emd_conditions *conditions, const char *name, q10_set *found, emd_error *err)
{
    *found = 0;
    for (size_t q10 = 0; q10 < EMD_Q10S; q10++)
        if (names_q10(conditions, name, q10))
            *found |= (q10_set)1 << q10;
    if (*found)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "\"%s\" has no Q10: name a conductance such as g_Na, a gate such as m_Na or "
                    "h_Na, all of a kind as g, m or h, or else s or Ca",
                    name);
}

int find_reversal(const emd_conditions *conditions, const char *name, size_t *reversal,
                  emd_error *err)
{
    const int built_in = index_among(reversal_names, name);
    const int own = own_channel_index(conditions, name);
    if (built_in < 0 && (own < 0 || conditions->channels[own].reversal < EMD_E_OWN))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "\"%s\" has no reversal potential of its own: name Na, K, Ca, H, leak, "
                        "glutamate, acetylcholine or a channel that was declared with a number",
                        name);
    *reversal = (size_t)(built_in >= 0 ? built_in : EMD_E_OWN + own);
    return 0;
}

int set_temperature(emd_conditions *conditions, double value, emd_error *err)
{
    conditions->temperature = value;
    return check_range("the temperature, in degrees Celsius,", value, -5, 50, err);
}

int set_q10s(emd_conditions *conditions, q10_set which, double value, emd_error *err)
{
    for (size_t q10 = 0; q10 < EMD_Q10S; q10++)
        if (which >> q10 & 1)
            conditions->q10[q10] = value;
    return check_range("a Q10", value, 0.1, 10, err);
}

int set_reversal(emd_conditions *conditions, size_t reversal, double value, emd_error *err)
{
    conditions->reversals[reversal] = value;
    return check_range("a reversal potential, in mV,", value, -200, 200, err);
}
