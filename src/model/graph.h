/* Formulas as a graph in which equal subexpressions are one node. Operands precede their users. */
#ifndef MODEL_GRAPH_H
#define MODEL_GRAPH_H

#include <emd/model.h>

typedef enum {
    OP_NUMBER,
    OP_COLUMN,
    OP_PARAMETER,
    /* Of two operands. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_LESS,
    /* Of one. */
    OP_NEGATE,
    OP_ABS,
    OP_SIGN,
    OP_SQRT,
    OP_EXP,
    OP_EXPM1,
    OP_LOG,
    OP_LOG1P,
    OP_LOG2,
    OP_LOG10,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ERF
} operation;

__extension__ typedef unsigned __int128 parameter_set;

static inline parameter_set only_parameter(size_t index)
{
    return (parameter_set)1 << index;
}

typedef struct {
    operation op;
    size_t a, b;   /* the operands; a column's or a parameter's index is in `a` */
    double number; /* for OP_NUMBER */
    bool reads_data;
    parameter_set parameters; /* those that it depends on */
} node;

/* The first two nodes of every graph. */
enum { NODE_ZERO, NODE_ONE };

/* The first failure is kept, and from then on every new node is NODE_ZERO. */
typedef struct {
    node *nodes;
    size_t count, capacity;
    emd_error failure;
} graph;

/* A compiled model. The first `value_count` nodes are enough for the prediction and the scale. */
struct emd_program {
    graph graph;
    size_t value_count;
    size_t prediction, scale;
    size_t prediction_slopes[EMD_MAX_PARAMETERS], scale_slopes[EMD_MAX_PARAMETERS];
    parameter_set linear;       /* the prediction is linear in all of these together */
    parameter_set scale_factor; /* one that only multiplies every row's scale alike, or none */
    bool has_kinks;             /* its slopes can jump */
};

static inline parameter_set prediction_parameters(const struct emd_program *program)
{
    return program->graph.nodes[program->prediction].parameters;
}

static inline parameter_set scale_parameters(const struct emd_program *program)
{
    return program->graph.nodes[program->scale].parameters;
}

void graph_start(graph *g);

/* These return a node's index. */
size_t graph_number(graph *g, double number);
size_t graph_leaf(graph *g, operation op, size_t index);
size_t graph_unary(graph *g, operation op, size_t a);
size_t graph_binary(graph *g, operation op, size_t a, size_t b);

/* A product or quotient, regrouped so that the factors of data alone are multiplied together once,
 * and those of parameters alone once for all rows. */
size_t graph_product(graph *g, operation op, size_t a, size_t b);

/* Add the derivatives of `root` by each parameter that it depends on, and store their nodes. */
void graph_differentiate(graph *g, size_t root, size_t *slopes);

/* out[i] = op(a[i], b[i]); an operation of one operand ignores b. */
void operation_apply(operation op, size_t n, const double *a, const double *b, double *out);

/* out[i] = factor x[i] + y[i] */
void operation_multiply_add(size_t n, double factor, const double *x, const double *y, double *out);

#endif
