#include "model/graph.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_MULTIPLIED_POWER = 32 };

static size_t intern(graph *g, node wanted)
{
    if (g->failure.cause)
        return NODE_ZERO;
    for (size_t i = 0; i < g->count; i++) {
        const node *old = &g->nodes[i];
        if (old->op == wanted.op && old->a == wanted.a && old->b == wanted.b &&
            old->number == wanted.number)
            return i;
    }
    if (g->count == EMD_MAX_OPERATIONS) {
        emd_error_set(&g->failure, EMD_BAD_ARGUMENT,
                      "the limit is %d operations, derivatives included", EMD_MAX_OPERATIONS);
        return NODE_ZERO;
    }
    if (reserve(&g->nodes, &g->capacity, g->count + 1, sizeof wanted, &g->failure))
        return NODE_ZERO;
    g->nodes[g->count] = wanted;
    return g->count++;
}

size_t graph_number(graph *g, double number)
{
    return intern(g, (node){.op = OP_NUMBER, .number = number});
}

void graph_start(graph *g)
{
    *g = (graph){0};
    graph_number(g, 0);
    graph_number(g, 1);
}

size_t graph_leaf(graph *g, operation op, size_t index)
{
    return intern(g, (node){.op = op,
                            .a = index,
                            .reads_data = op == OP_COLUMN,
                            .parameters = op == OP_PARAMETER ? only_parameter(index) : 0});
}

static size_t combine(graph *g, operation op, size_t a, size_t b)
{
    const node *left = &g->nodes[a], *right = &g->nodes[b];
    if (left->op == OP_NUMBER && right->op == OP_NUMBER) {
        double number;
        operation_apply(op, 1, &left->number, &right->number, &number);
        return graph_number(g, number);
    }
    return intern(g, (node){.op = op,
                            .a = a,
                            .b = b,
                            .reads_data = left->reads_data || right->reads_data,
                            .parameters = left->parameters | right->parameters});
}

size_t graph_unary(graph *g, operation op, size_t a)
{
    return op == OP_NEGATE && g->nodes[a].op == OP_NEGATE ? g->nodes[a].a : combine(g, op, a, a);
}

static size_t times(graph *g, size_t a, size_t b)
{
    return graph_binary(g, OP_MULTIPLY, a, b);
}

static size_t over(graph *g, size_t a, size_t b)
{
    return graph_binary(g, OP_DIVIDE, a, b);
}

static size_t one_plus(graph *g, size_t a)
{
    return graph_binary(g, OP_ADD, NODE_ONE, a);
}

static size_t one_minus(graph *g, size_t a)
{
    return graph_binary(g, OP_SUBTRACT, NODE_ONE, a);
}

static size_t whole_power(graph *g, size_t base, int exponent)
{
    if (exponent < 0)
        return over(g, NODE_ONE, whole_power(g, base, -exponent));
    if (exponent == 0)
        return NODE_ONE;
    const size_t half = whole_power(g, base, exponent / 2);
    return times(g, times(g, half, half), exponent % 2 ? base : NODE_ONE);
}

size_t graph_binary(graph *g, operation op, size_t a, size_t b)
{
    if ((op == OP_ADD && a == NODE_ZERO) || (op == OP_MULTIPLY && a == NODE_ONE))
        return b;
    if (((op == OP_ADD || op == OP_SUBTRACT) && b == NODE_ZERO) ||
        ((op == OP_MULTIPLY || op == OP_DIVIDE) && b == NODE_ONE))
        return a;
    if (op == OP_POWER && g->nodes[b].op == OP_NUMBER && g->nodes[a].op != OP_NUMBER) {
        const double exponent = g->nodes[b].number;
        if (exponent == 0.5)
            return graph_unary(g, OP_SQRT, a);
        if (exponent == rint(exponent) && fabs(exponent) <= LARGEST_MULTIPLIED_POWER)
            return whole_power(g, a, (int)exponent);
    }
    return combine(g, op, a, b);
}

/* data * scalar * rest, or data * scalar / rest. */
typedef struct {
    size_t data, scalar, rest;
    bool divides;
} factors;

static factors factorise(graph *g, size_t index, int depth);

/* Fails if both operands have a rest, since reordering those could overflow. */
static bool join_factors(graph *g, operation op, size_t a, size_t b, int depth, factors *joined)
{
    const factors left = factorise(g, a, depth), right = factorise(g, b, depth);
    if (left.rest != NODE_ONE && right.rest != NODE_ONE)
        return false;
    const bool from_left = left.rest != NODE_ONE;
    joined->data = graph_binary(g, op, left.data, right.data);
    joined->scalar = graph_binary(g, op, left.scalar, right.scalar);
    joined->rest = from_left ? left.rest : right.rest;
    joined->divides = from_left ? left.divides : right.divides != (op == OP_DIVIDE);
    return true;
}

static factors factorise(graph *g, size_t index, int depth)
{
    const node n = g->nodes[index];
    factors joined;
    if (!n.reads_data)
        return (factors){NODE_ONE, index, NODE_ONE, false};
    if (!n.parameters)
        return (factors){index, NODE_ONE, NODE_ONE, false};
    if (depth > 0 && (n.op == OP_MULTIPLY || n.op == OP_DIVIDE) &&
        join_factors(g, n.op, n.a, n.b, depth - 1, &joined))
        return joined;
    return (factors){NODE_ONE, NODE_ONE, index, false};
}

size_t graph_product(graph *g, operation op, size_t a, size_t b)
{
    const node *left = &g->nodes[a], *right = &g->nodes[b];
    factors f;
    if (!(left->reads_data || right->reads_data) || !(left->parameters || right->parameters) ||
        !join_factors(g, op, a, b, 2, &f))
        return graph_binary(g, op, a, b);
    return graph_binary(g, f.divides ? OP_DIVIDE : OP_MULTIPLY, times(g, f.scalar, f.data), f.rest);
}

/* d f(a) / d a, where f(a) is the node `f`. */
static size_t function_slope(graph *g, operation op, size_t a, size_t f)
{
    switch (op) {
    case OP_ABS:
        return graph_unary(g, OP_SIGN, a);
    case OP_SQRT:
        return over(g, graph_number(g, 0.5), f);
    case OP_EXP:
        return f;
    case OP_EXPM1:
        return one_plus(g, f);
    case OP_LOG:
        return over(g, NODE_ONE, a);
    case OP_LOG1P:
        return over(g, NODE_ONE, one_plus(g, a));
    case OP_LOG2:
    case OP_LOG10:
        return over(g, graph_number(g, op == OP_LOG2 ? M_LOG2E : M_LOG10E), a);
    case OP_SIN:
        return graph_unary(g, OP_COS, a);
    case OP_COS:
        return graph_unary(g, OP_NEGATE, graph_unary(g, OP_SIN, a));
    case OP_TAN:
        return one_plus(g, times(g, f, f));
    case OP_ASIN:
    case OP_ACOS: {
        const size_t root = graph_unary(g, OP_SQRT, one_minus(g, times(g, a, a)));
        return over(g, graph_number(g, op == OP_ASIN ? 1 : -1), root);
    }
    case OP_ATAN:
        return over(g, NODE_ONE, one_plus(g, times(g, a, a)));
    case OP_SINH:
        return graph_unary(g, OP_COSH, a);
    case OP_COSH:
        return graph_unary(g, OP_SINH, a);
    case OP_TANH:
        return one_minus(g, times(g, f, f));
    case OP_ERF: {
        const size_t bell = graph_unary(g, OP_EXP, graph_unary(g, OP_NEGATE, times(g, a, a)));
        return times(g, graph_number(g, M_2_SQRTPI), bell);
    }
    default:
        return NODE_ZERO;
    }
}

/* `outer` times the derivative of the node `f` by its first or its second operand. */
static size_t chain(graph *g, size_t outer, size_t f, bool second)
{
    const operation op = g->nodes[f].op;
    const size_t a = g->nodes[f].a, b = g->nodes[f].b;
    switch (op) {
    case OP_ADD:
        return outer;
    case OP_SUBTRACT:
        return second ? graph_unary(g, OP_NEGATE, outer) : outer;
    case OP_NEGATE:
        return graph_unary(g, OP_NEGATE, outer);
    case OP_MULTIPLY:
        return times(g, outer, second ? a : b);
    case OP_DIVIDE:
        return over(g, second ? graph_unary(g, OP_NEGATE, times(g, outer, f)) : outer, b);
    case OP_POWER: {
        if (second)
            return times(g, outer, times(g, f, graph_unary(g, OP_LOG, a)));
        const size_t lower = graph_binary(g, OP_SUBTRACT, b, NODE_ONE);
        return times(g, outer, times(g, b, graph_binary(g, OP_POWER, a, lower)));
    }
    case OP_MIN:
    case OP_MAX: {
        const size_t less = graph_binary(g, OP_LESS, a, b);
        return times(g, outer, (op == OP_MIN) != second ? less : one_minus(g, less));
    }
    case OP_LESS:
    case OP_SIGN:
        return NODE_ZERO;
    default:
        return times(g, outer, function_slope(g, op, a, f));
    }
}

/* Reverse mode: all the derivatives together take a few times the formula's own operations. */
void graph_differentiate(graph *g, size_t root, size_t *slopes)
{
    size_t *adjoints = allocate(root + 1, sizeof *adjoints, &g->failure);
    if (!adjoints)
        return;
    adjoints[root] = NODE_ONE;
    for (size_t i = root; i > NODE_ONE; i--) {
        const node current = g->nodes[i];
        if (adjoints[i] == NODE_ZERO || !current.parameters)
            continue;
        if (current.op == OP_PARAMETER) {
            slopes[current.a] = adjoints[i];
            continue;
        }
        for (int second = 0; second <= (current.op < OP_NEGATE); second++) {
            const size_t operand = second ? current.b : current.a;
            if (g->nodes[operand].parameters)
                adjoints[operand] =
                    graph_binary(g, OP_ADD, adjoints[operand], chain(g, adjoints[i], i, second));
        }
    }
    free(adjoints);
}
