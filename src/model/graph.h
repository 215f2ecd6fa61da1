/* Formulas as a graph in which equal subexpressions are one node. Operands precede their users. */
#ifndef MODEL_GRAPH_H
#define MODEL_GRAPH_H

#include <emd/formula.h>

typedef enum {
    OP_NUMBER,
    OP_COLUMN,
    OP_TEXT_TEST, /* 1 where a column holds a text, and 0 elsewhere */
    OP_PARAMETER,
    OP_FACTOR, /* a parameter with a value for each level of a column */
    OP_STATE,  /* of differential equations */
    /* Of two operands. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_LESS,
    OP_EQUAL,
    OP_WHEN, /* b where a is 1, and 0 where a is 0, even if b is undefined there */
    /* Of one. */
    OP_NEGATE,
    OP_ABS,
    OP_SIGN,
    OP_FLOOR,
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
    OP_ERF,
    OP_LOGISTIC,
    OP_NORMCDF,
    OP_LGAMMA,
    OP_DIGAMMA /* only as the slope of lgamma */
} operation;

/* A bit for each of EMD_MAX_FORMULA_PARAMETERS. A factor takes one for all its levels. */
__extension__ typedef unsigned __int128 parameter_set;

static inline parameter_set only_parameter(size_t index)
{
    return (parameter_set)1 << index;
}

typedef struct {
    operation op;
    size_t a, b;   /* the operands; a leaf has the index of its input, test or term in `a` */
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

void graph_start(graph *g);

/* These return a node's index. */
size_t graph_number(graph *g, double number);
size_t graph_leaf(graph *g, operation op, size_t index);
size_t graph_unary(graph *g, operation op, size_t a);
size_t graph_binary(graph *g, operation op, size_t a, size_t b);

/* `yes` where `test` is not 0, and `no` elsewhere. What is not chosen may be undefined. */
size_t graph_choice(graph *g, size_t test, size_t yes, size_t no);

/* a - b floor(a / b), which has the sign of b. */
size_t graph_modulo(graph *g, size_t a, size_t b);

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
