/* A parameter p is followed up the graph for as long as the nodes have the form
 * factor p^power + offset. Whatever takes such a node in, as a sine does, shows what p does. */
#include "model/hints.h"

#include "model/program.h"

#include <math.h>

/* A node at one row. One that does not depend on p has its value in `offset`. */
typedef struct {
    double factor, power, offset;
    bool is_known;      /* it has this form */
    bool has_offset;    /* other than a 0 that is always there */
    bool factor_varies; /* from row to row */
    bool shifts_data;   /* p was added to data alone, as in x - p */
} form;

/* Of a parameter's uses, the last in this order gives the hint. */
typedef enum {
    USE_NONE,
    USE_AMONG_PARAMETERS,
    USE_IN_SUM,
    USE_AS_SHIFT,
    USE_IN_FUNCTION,
    USE_AS_SHIFT_IN_FUNCTION,
    USE_AS_PHASE,
    USE_AS_FREQUENCY,
    USE_IN_COMPARISON
} use;

typedef struct {
    const node *nodes;
    parameter_set own;
    form *forms;
    use best;
    emd_hint hint;
} analysis;

static bool has_own(const analysis *a, size_t index)
{
    return (a->nodes[index].parameters & a->own) != 0;
}

static void note(analysis *a, use found, emd_effect effect, form f)
{
    if (found <= a->best)
        return;
    a->best = found;
    a->hint = (emd_hint){effect, f.factor, f.power, .offset = f.offset};
}

/* `f` is the argument of a function that changes over a range of about 1. */
static void note_argument(analysis *a, form f)
{
    if (f.factor_varies || (f.has_offset && fabs(f.power) != 1))
        note(a, USE_IN_FUNCTION, EMD_SIZE, f);
    else if (f.has_offset)
        note(a, USE_AS_SHIFT_IN_FUNCTION, EMD_POSITION, f);
    else
        note(a, USE_AMONG_PARAMETERS, EMD_SIZE, f);
}

static void note_angle(analysis *a, form f)
{
    if (f.factor_varies)
        note(a, USE_AS_FREQUENCY, EMD_FREQUENCY, f);
    else if (f.power == 1)
        note(a, USE_AS_PHASE, f.shifts_data && fabs(f.factor) != 1 ? EMD_DELAY : EMD_PHASE, f);
}

static form scaled(form f, double by, bool varies)
{
    f.factor *= by;
    f.offset = f.has_offset ? f.offset * by : 0;
    f.factor_varies |= varies;
    return f;
}

static form raised(form f, double exponent)
{
    f.is_known = !f.has_offset;
    f.factor = pow(f.factor, exponent);
    f.power *= exponent;
    return f;
}

/* `f` plus `sign` times the node `other`. A term matters where it is as large as the rest. */
static form added(analysis *a, form f, double sign, size_t other)
{
    const node *n = &a->nodes[other];
    const bool is_first_sum = !f.has_offset;
    f.offset += sign * a->forms[other].offset;
    f.has_offset = true;
    if (!is_first_sum)
        return f;
    f.shifts_data = n->reads_data && !n->parameters;
    if (n->reads_data && !f.factor_varies && fabs(f.power) == 1)
        note(a, USE_AS_SHIFT, EMD_POSITION, f);
    else
        note(a, n->reads_data || f.factor_varies ? USE_IN_SUM : USE_AMONG_PARAMETERS, EMD_SIZE,
             scaled(f, 1 / f.offset, false));
    return f;
}

/* An operation of which only the operand `f` depends on p. */
static form pass_one(analysis *a, const node *n, form f, bool is_second)
{
    const size_t other = is_second ? n->a : n->b;
    const double value = a->forms[other].offset;
    const bool varies = a->nodes[other].reads_data;
    switch (n->op) {
    case OP_ADD:
        return added(a, f, 1, other);
    case OP_SUBTRACT:
        return is_second ? added(a, scaled(f, -1, false), 1, other) : added(a, f, -1, other);
    case OP_MULTIPLY:
        return scaled(f, value, varies);
    case OP_DIVIDE:
        return is_second ? scaled(raised(f, -1), value, varies) : scaled(f, 1 / value, varies);
    case OP_WHEN:
        return is_second ? f : (form){0};
    case OP_POWER:
        if (!is_second && !varies && !f.factor_varies)
            return raised(f, value);
        if (!is_second || varies || f.factor_varies)
            note_argument(a, is_second ? scaled(f, log(value), varies) : f);
        return (form){0};
    case OP_LESS:
        f = added(a, f, -1, other);
        if (n->reads_data)
            note(a, USE_IN_COMPARISON, EMD_JUMP, f);
        return (form){0};
    default:
        note_argument(a, added(a, f, -1, other));
        return (form){0};
    }
}

/* An operation of which both operands depend on p. */
static form pass_both(operation op, form left, form right)
{
    if (op == OP_DIVIDE && right.is_known)
        right = raised(right, -1);
    const bool is_product = op == OP_MULTIPLY || op == OP_DIVIDE;
    if (!is_product || !left.is_known || !right.is_known || left.has_offset || right.has_offset)
        return (form){0};
    left.power += right.power;
    left.is_known = left.power != 0;
    return scaled(left, right.factor, right.factor_varies);
}

static form pass_function(analysis *a, const node *n, form f)
{
    if (n->op == OP_NEGATE)
        return scaled(f, -1, false);
    if (n->op == OP_SQRT && !f.has_offset)
        return raised(f, 0.5);
    if (n->op == OP_ABS && !f.has_offset)
        return f;
    if (n->op == OP_SIN || n->op == OP_COS || n->op == OP_TAN)
        note_angle(a, f);
    else if (n->op == OP_SIGN && n->reads_data && f.has_offset)
        note(a, USE_IN_COMPARISON, EMD_JUMP, f);
    else
        note_argument(a, f);
    return (form){0};
}

static form pass(analysis *a, const node *n)
{
    if (n->op == OP_PARAMETER || n->op == OP_FACTOR)
        return (form){.factor = 1, .power = 1, .is_known = true};
    const form left = a->forms[n->a], right = a->forms[n->b];
    if (n->op >= OP_NEGATE)
        return left.is_known ? pass_function(a, n, left) : left;
    if (has_own(a, n->a) && has_own(a, n->b))
        return pass_both(n->op, left, right);
    const bool is_second = has_own(a, n->b);
    const form f = is_second ? right : left;
    return f.is_known ? pass_one(a, n, f, is_second) : f;
}

/* A factor is taken at its first level, and a test on text as true. */
static double value_of(const formula *program, const emd_block *row, const node *n,
                       const form *forms)
{
    double value = 1;
    if (n->op == OP_NUMBER) {
        value = n->number;
    } else if (n->op == OP_COLUMN) {
        value = row->inputs[n->a][row->first];
    } else if (n->op == OP_PARAMETER || n->op == OP_FACTOR) {
        const term *t = &program->terms[n->a];
        value =
            t->is_factor && t->free_count == 0 ? t->values[0] : row->parameters[t->first_parameter];
    } else if (n->op >= OP_ADD) {
        operation_apply(n->op, 1, &forms[n->a].offset, &forms[n->b].offset, &value);
    }
    return value;
}

static size_t term_of(const formula *program, size_t parameter)
{
    size_t j = 0;
    while (j + 1 < program->term_count && program->terms[j + 1].first_parameter <= parameter)
        j++;
    return j;
}

/* The smallest term of a sum, such as one peak of several, that holds all the uses of p. */
static size_t find_component(const analysis *a, size_t root)
{
    size_t component = root;
    for (const node *n = &a->nodes[root]; n->op >= OP_ADD;) {
        const size_t next = has_own(a, n->a) ? n->a : n->b;
        const node *other = &a->nodes[n->a + n->b - next];
        const bool is_sum = n->op == OP_ADD || n->op == OP_SUBTRACT;
        const bool is_product = n->op == OP_MULTIPLY || (n->op == OP_DIVIDE && next == n->a);
        if (n->op != OP_NEGATE && n->op != OP_EXP &&
            (other->parameters & a->own || !(is_sum || is_product)))
            break;
        if (is_sum && other->parameters && a->nodes[next].reads_data)
            component = next;
        n = &a->nodes[next];
    }
    return component;
}

emd_hint formula_hint(const void *definition, const emd_block *row, size_t parameter)
{
    const formula *program = definition;
    form forms[EMD_MAX_OPERATIONS];
    analysis a = {program->graph.nodes, only_parameter(term_of(program, parameter)),
                  .forms = forms};
    for (size_t i = 0; i < program->value_count; i++) {
        const node *n = &a.nodes[i];
        forms[i] =
            has_own(&a, i) ? pass(&a, n) : (form){.offset = value_of(program, row, n, forms)};
    }
    for (size_t k = program->model->output_count; k-- > 0;)
        if (has_own(&a, program->outputs[k].prediction))
            a.hint.component = find_component(&a, program->outputs[k].prediction);
    return a.hint;
}

static const char *name_fault(operation op)
{
    switch (op) {
    case OP_LOG:
    case OP_LOG1P:
    case OP_LOG2:
    case OP_LOG10:
        return "takes the logarithm of 0 or less";
    case OP_SQRT:
        return "takes the square root of a negative number";
    case OP_DIVIDE:
        return "divides by 0";
    case OP_POWER:
        return "takes a power that has no finite value";
    default:
        return "gives a function an argument beyond its range";
    }
}

const char *formula_why_undefined(const void *definition, const emd_block *row)
{
    const formula *program = definition;
    form forms[EMD_MAX_OPERATIONS];
    for (size_t i = 0; i < program->value_count; i++) {
        const node *n = &program->graph.nodes[i];
        forms[i].offset = value_of(program, row, n, forms);
        if (!isfinite(forms[i].offset))
            return name_fault(n->op);
    }
    return NULL;
}
