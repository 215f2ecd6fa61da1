/* The statements temperature, q10, reversal, channel and gate of a circuit file. */
#include "sim/circuit-parser.h"

#include "core/memory.h"
#include "sim/gate-formulas.h"

#include <math.h>
#include <string.h>

static int parse_any_number(circuit_parser *parser, const char *what, const char *text,
                            double *value)
{
    return parse_number(parser, what, text, -INFINITY, INFINITY, value);
}

int parse_temperature(circuit_parser *parser)
{
    double value;
    if (parse_any_number(parser, "the temperature", expect_word(parser, "the temperature"), &value))
        return -1;
    if (parser->has_temperature)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "the temperature has been given already");
    parser->has_temperature = true;
    return set_temperature(parser->conditions, value, parser->err);
}

static int assign_q10(emd_conditions *conditions, const char *name, double value, emd_error *err)
{
    q10_set which;
    if (find_q10s(conditions, name, &which, err))
        return -1;
    return set_q10s(conditions, which, value, err);
}

static int assign_reversal(emd_conditions *conditions, const char *name, double value,
                           emd_error *err)
{
    size_t which;
    if (find_reversal(conditions, name, &which, err))
        return -1;
    return set_reversal(conditions, which, value, err);
}

/* Read one or more words NAME=VALUE. */
static int parse_assignments(circuit_parser *parser,
                             int (*assign)(emd_conditions *, const char *, double, emd_error *))
{
    char *word = expect_word(parser, "NAME=VALUE");
    if (!word)
        return -1;
    for (; word; word = next_word(parser)) {
        const char *name = strsep(&word, "=");
        double value;
        if (!word)
            return EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is not NAME=VALUE", name);
        if (parse_any_number(parser, name, word, &value) ||
            assign(parser->conditions, name, value, parser->err))
            return -1;
    }
    return 0;
}

int parse_q10(circuit_parser *parser)
{
    return parse_assignments(parser, assign_q10);
}

int parse_reversal(circuit_parser *parser)
{
    return parse_assignments(parser, assign_reversal);
}

/* The name goes into those of variables, Q10s, the wiring's columns and a sweep's. */
static int check_channel_name(const emd_conditions *conditions, const char *name, emd_error *err)
{
    static const char *const taken[] = {"cell",  "input", "amplitude", "start",
                                        "width", "gap",   "synapses",  "kind",
                                        "from",  "to",    "strength",  NULL};
    if (check_spelling("channel", name, EMD_CHANNEL_NAME_SIZE, err))
        return -1;
    if (own_channel_index(conditions, name) >= 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "channel %s has been declared already", name);
    if (index_among(emd_channel_names, name) >= 0 || index_among(reversal_names, name) >= 0 ||
        index_among(taken, name) >= 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "\"%s\" has a meaning already: choose another name",
                        name);
    if (conditions->channel_count == EMD_MAX_OWN_CHANNELS)
        return EMD_FAIL(err, EMD_BAD_DATA, "the limit is %d channels of one's own",
                        EMD_MAX_OWN_CHANNELS);
    return 0;
}

int parse_channel(circuit_parser *parser)
{
    static const char what[] = "the reversal potential (in mV, or Na, K or Ca)";
    emd_conditions *conditions = parser->conditions;
    const char *name = expect_word(parser, "the channel's name");
    if (!name || check_channel_name(conditions, name, parser->err))
        return -1;
    const char *reversal = expect_word(parser, what);
    if (!reversal || reserve(&parser->channels, &parser->channel_capacity,
                             conditions->channel_count + 1, sizeof *parser->channels, parser->err))
        return -1;
    conditions->channels = parser->channels;
    const size_t index = conditions->channel_count++;
    emd_own_channel *channel = memset(&parser->channels[index], 0, sizeof *channel);
    snprintf(channel->name, sizeof channel->name, "%s", name);

    const int shared = index_among(reversal_names, reversal);
    channel->reversal = shared >= 0 ? (size_t)shared : EMD_E_OWN + index;
    if (shared >= 0)
        return 0;
    double value;
    if (parse_any_number(parser, what, reversal, &value))
        return -1;
    return set_reversal(conditions, channel->reversal, value, parser->err);
}

int parse_gate(circuit_parser *parser)
{
    emd_error *err = parser->err;
    const char *name = expect_word(parser, "the gate's channel");
    if (!name)
        return -1;
    const int channel = own_channel_index(parser->conditions, name);
    if (channel < 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "no channel \"%s\" of one's own has been declared",
                        name);
    const char *word = expect_word(parser, "m or h");
    if (!word)
        return -1;
    const bool has_power =
        word[1] == '^' && word[2] >= '1' && word[2] <= '0' + EMD_MAX_GATE_POWER && !word[3];
    if (!strchr("mh", word[0]) || (word[1] && !has_power))
        return EMD_FAIL(err, EMD_BAD_DATA, "\"%s\" is not m, h or a power of one, up to m^%d", word,
                        EMD_MAX_GATE_POWER);
    emd_own_gate *gate = &parser->channels[channel].gates[word[0] == 'h'];
    if (gate->power)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s has its gate %c already", name, word[0]);
    gate->power = has_power ? (unsigned)(word[2] - '0') : 1;

    /* Put back the blanks that ended the words, so that an error can quote the line. */
    char *formulas = parser->rest;
    for (char *c = parser->line; c < formulas; c++)
        if (!*c)
            *c = ' ';
    parser->rest += strlen(formulas);
    return gate_from_formulas(parser->line, formulas, gate, err);
}
