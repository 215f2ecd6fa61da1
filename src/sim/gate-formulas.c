/* From the formulas of a gate to its samples. */
#include "sim/gate-formulas.h"
#include "core/memory.h"
#include "model/parse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEFINITIONS = 32 };

/* The clauses NAME = FORMULA that have been read so far. */
typedef struct {
    size_t count;
    struct {
        char *name;
        size_t node;
        bool is_used;
    } items[MAX_DEFINITIONS];
} definitions;

/* Returns whether the name has been defined. */
static bool use_definition(definitions *known, const char *name, size_t *result)
{
    for (size_t i = 0; i < known->count; i++) {
        if (strcmp(known->items[i].name, name) == 0) {
            known->items[i].is_used = true;
            *result = known->items[i].node;
            return true;
        }
    }
    return false;
}

static size_t resolve_in_gate(parser *p, const reference *used)
{
    size_t defined;
    if (used->index || used->text)
        return parser_fail(p, "a gate's formula has neither levels nor texts");
    if (strcmp(used->name, "V") == 0)
        return graph_leaf(p->graph, OP_COLUMN, 0);
    if (use_definition(p->context, used->name, &defined))
        return defined;
    return parser_fail(p, "\"%.40s\" is not V, nor defined earlier on this line", used->name);
}

static void read_definition(parser *p, definitions *known)
{
    reference left;
    size_t earlier;
    if (!parse_reference(p, &left) || left.index || !parser_accept(p, "=")) {
        parser_fail(p, "expected NAME = FORMULA");
    } else if (strcmp(left.name, "V") == 0 || use_definition(known, left.name, &earlier)) {
        parser_fail(p, "%.40s is defined already", left.name);
    } else if (known->count == MAX_DEFINITIONS) {
        parser_fail(p, "the limit is %d formulas for a gate", MAX_DEFINITIONS);
    } else {
        known->items[known->count].node = parse_formula(p);
        known->items[known->count++].name = left.name;
        left.name = NULL;
        parse_end(p);
    }
    reference_free(&left);
}

/* `values` has room for each node. */
static double value_at(const graph *g, size_t root, double voltage, double *values)
{
    for (size_t i = 0; i <= root; i++) {
        const node *n = &g->nodes[i];
        if (n->op == OP_NUMBER || n->op == OP_COLUMN)
            values[i] = n->op == OP_NUMBER ? n->number : voltage;
        else
            operation_apply(n->op, 1, &values[n->a], &values[n->b], &values[i]);
    }
    return values[root];
}

/* Hodgkin and Huxley's rates, such as x / (1 - exp(-x)), are 0 / 0 at one voltage: take the limit
 * there. */
static void sample_formula(const graph *g, size_t root, double *values, double *samples)
{
    const double aside = 1e-4;
    for (size_t i = 0; i < EMD_GATE_SAMPLES; i++) {
        const double v = emd_gate_sample_voltage(i);
        samples[i] = value_at(g, root, v, values);
        if (isnan(samples[i]))
            samples[i] =
                (value_at(g, root, v - aside, values) + value_at(g, root, v + aside, values)) / 2;
    }
}

/* The samples are checked outward from -50 mV, so that a message gives the likeliest voltage. */
static int check_samples(const emd_own_gate *gate, emd_error *err)
{
    const size_t start = (size_t)(8 * (-50 - emd_gate_sample_voltage(0)));
    for (size_t k = 0; k < EMD_GATE_SAMPLES; k++) {
        const size_t i = k <= 2 * start ? (k % 2 ? start + (k + 1) / 2 : start - k / 2) : k;
        const bool steady_fits = gate->steady[i] >= 0 && gate->steady[i] <= 1;
        if (steady_fits && gate->tau[i] > 0 && isfinite(gate->tau[i]))
            continue;
        const char *rule = steady_fits ? "tau must be above 0" : "steady must be from 0 to 1";
        const double value = steady_fits ? gate->tau[i] : gate->steady[i];
        if (!isfinite(value))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s, but is undefined at V = %g mV", rule,
                            emd_gate_sample_voltage(i));
        return EMD_FAIL(err, EMD_BAD_DATA, "%s, but is %g at V = %g mV", rule, value,
                        emd_gate_sample_voltage(i));
    }
    return 0;
}

static int fill_gate(const graph *g, definitions *known, emd_own_gate *gate, emd_error *err)
{
    size_t steady, tau, half = NODE_ZERO;
    if (!use_definition(known, "steady", &steady) || !use_definition(known, "tau", &tau))
        return EMD_FAIL(err, EMD_BAD_DATA, "a gate needs steady = FORMULA; tau = FORMULA");
    use_definition(known, "calcium", &half);
    gate->half_calcium = g->nodes[half].number;
    if (g->nodes[half].op != OP_NUMBER || !(gate->half_calcium >= 0) || isinf(gate->half_calcium))
        return EMD_FAIL(err, EMD_BAD_DATA, "calcium must be a concentration in uM");
    for (size_t i = 0; i < known->count; i++)
        if (!known->items[i].is_used)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "\"%.40s\" is not steady, tau or calcium, and no formula uses it",
                            known->items[i].name);
    double *values = allocate(g->count, sizeof *values, err);
    if (!values)
        return -1;
    sample_formula(g, steady, values, gate->steady);
    sample_formula(g, tau, values, gate->tau);
    free(values);
    return check_samples(gate, err);
}

int gate_from_formulas(const char *line, const char *formulas, emd_own_gate *gate, emd_error *err)
{
    graph g = {0};
    definitions known = {0};
    parser p = {.graph = &g,
                .place = {.text = line, .at = formulas},
                .resolve = resolve_in_gate,
                .context = &known};
    graph_start(&g);
    do
        read_definition(&p, &known);
    while (parser_accept(&p, ";") && p.place.at[strspn(p.place.at, " \t\r")]);

    int status = -1;
    if (g.failure.cause)
        *err = g.failure;
    else
        status = fill_gate(&g, &known, gate, err);
    for (size_t i = 0; i < known.count; i++)
        free(known.items[i].name);
    free(g.nodes);
    return status;
}
