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
    const bool is_fitted = op == OP_PARAMETER || op == OP_FACTOR || op == OP_STATE;
    return intern(g, (node){.op = op,
                            .a = index,
                            .reads_data = op != OP_PARAMETER,
                            .parameters = is_fitted ? only_parameter(index) : 0});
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
    if (op == OP_WHEN && (a == NODE_ONE || a == NODE_ZERO))
        return a == NODE_ONE ? b : NODE_ZERO;
    if (op == OP_POWER && g->nodes[b].op == OP_NUMBER && g->nodes[a].op != OP_NUMBER) {
        const double exponent = g->nodes[b].number;
        if (exponent == 0.5)
            return graph_unary(g, OP_SQRT, a);
        if (exponent == rint(exponent) && fabs(exponent) <= LARGEST_MULTIPLIED_POWER)
            return whole_power(g, a, (int)exponent);
    }
    return combine(g, op, a, b);
}

static size_t when(graph *g, size_t test, size_t value)
{
    return graph_binary(g, OP_WHEN, test, value);
}

size_t graph_choice(graph *g, size_t test, size_t yes, size_t no)
{
    const size_t fails = graph_binary(g, OP_EQUAL, test, NODE_ZERO);
    const size_t chosen = when(g, one_minus(g, fails), yes);
    return graph_binary(g, OP_ADD, chosen, when(g, fails, no));
}

size_t graph_modulo(graph *g, size_t a, size_t b)
{
    const size_t quotient = graph_unary(g, OP_FLOOR, over(g, a, b));
    return graph_binary(g, OP_SUBTRACT, a, times(g, b, quotient));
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

/* height exp(-rate a^2) */
static size_t bell(graph *g, double height, double rate, size_t a)
{
    const size_t square = times(g, a, a);
    const size_t shape = graph_unary(g, OP_EXP, times(g, graph_number(g, -rate), square));
    return times(g, graph_number(g, height), shape);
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
    case OP_ERF:
        return bell(g, M_2_SQRTPI, 1, a);
    case OP_NORMCDF:
        return bell(g, M_2_SQRTPI * M_SQRT1_2 / 2, 0.5, a);
    case OP_LOGISTIC:
        return times(g, f, one_minus(g, f));
    case OP_LGAMMA:
        return graph_unary(g, OP_DIGAMMA, a);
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
    case OP_WHEN:
        return second ? outer : NODE_ZERO;
    case OP_LESS:
    case OP_EQUAL:
    case OP_SIGN:
    case OP_FLOOR:
        return NODE_ZERO;
    default:
        return times(g, outer, function_slope(g, op, a, f));
    }
}

/* The root's derivative by a node, and a test that is 1 in the rows where the root depends on the
 * node at all. Elsewhere the node lies in a branch not taken, and its slopes may be undefined. */
typedef struct {
    size_t slope, is_used;
} adjoint;

/* Add what the node `f` contributes to the adjoint of its first or its second operand. */
static void pass_back(graph *g, size_t f, bool second, adjoint *adjoints)
{
    const node user = g->nodes[f];
    const size_t operand = second ? user.b : user.a;
    if (!g->nodes[operand].parameters)
        return;
    const size_t slope = chain(g, adjoints[f].slope, f, second);
    if (slope == NODE_ZERO)
        return;
    size_t is_used = adjoints[f].is_used;
    if (user.op == OP_WHEN)
        is_used = when(g, is_used, user.a);
    adjoint *sum = &adjoints[operand];
    sum->slope = graph_binary(g, OP_ADD, sum->slope, when(g, is_used, slope));
    if (sum->is_used == NODE_ZERO || is_used == NODE_ONE)
        sum->is_used = is_used;
    else if (sum->is_used != NODE_ONE && sum->is_used != is_used)
        sum->is_used = graph_binary(g, OP_MAX, sum->is_used, is_used);
}

/* Reverse mode: all the derivatives together take a few times the formula's own operations. */
void graph_differentiate(graph *g, size_t root, size_t *slopes)
{
    adjoint *adjoints = allocate(root + 1, sizeof *adjoints, &g->failure);
    if (!adjoints)
        return;
    adjoints[root] = (adjoint){NODE_ONE, NODE_ONE};
    for (size_t i = root; i > NODE_ONE; i--) {
        const node current = g->nodes[i];
        if (adjoints[i].slope == NODE_ZERO || !current.parameters)
            continue;
        if (current.op < OP_ADD) {
            slopes[current.a] = adjoints[i].slope;
            continue;
        }
        pass_back(g, i, false, adjoints);
        if (current.op < OP_NEGATE)
            pass_back(g, i, true, adjoints);
    }
    free(adjoints);
}
