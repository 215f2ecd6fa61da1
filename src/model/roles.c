/* What a formula's parameters do, read from its graph. */
#include "model/equations.h"

/* Is a node of the form f(parameter) g(all else), as sigma*w and sqrt(v/n) are? `separates` has
 * the answers for the nodes before it. */
static bool is_separable(const node *nodes, const node *n, parameter_set parameter,
                         const bool *separates)
{
    if (!(n->parameters & parameter) || (!n->reads_data && n->parameters == parameter))
        return true;
    switch (n->op) {
    case OP_MULTIPLY:
    case OP_DIVIDE:
        return separates[n->a] && separates[n->b];
    case OP_POWER:
        return separates[n->a] && nodes[n->b].op == OP_NUMBER;
    case OP_NEGATE:
    case OP_ABS:
    case OP_SQRT:
        return separates[n->a];
    default:
        return false;
    }
}

static bool is_scale_factor(const node *nodes, size_t scale, parameter_set parameter)
{
    bool separates[EMD_MAX_OPERATIONS + 1];
    for (size_t i = 0; i <= scale; i++)
        separates[i] = is_separable(nodes, &nodes[i], parameter, separates);
    return separates[scale];
}

static bool jumps(operation op)
{
    return op == OP_LESS || op == OP_EQUAL || op == OP_SIGN || op == OP_FLOOR;
}

/* Terms in all of which together the predictions are linear. */
static parameter_set find_linear(const emd_model *model, const formula *program)
{
    const node *nodes = program->graph.nodes;
    parameter_set linear = 0;
    for (size_t j = 0; j < program->term_count; j++) {
        if (program->system && program->system->terms & only_parameter(j))
            continue;
        bool has_slope = false;
        parameter_set in_slopes = 0;
        for (size_t k = 0; k < model->output_count; k++) {
            const size_t slope = program->outputs[k].prediction_slopes[j];
            has_slope |= slope != NODE_ZERO;
            in_slopes |= nodes[slope].parameters;
        }
        if (has_slope && !(in_slopes & (linear | only_parameter(j))))
            linear |= only_parameter(j);
    }
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (jumps(n->op))
            linear &= ~n->parameters;
    return linear;
}

static bool has_kinks(const formula *program)
{
    const node *nodes = program->graph.nodes;
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (n->parameters &&
            (n->op == OP_ABS || n->op == OP_MIN || n->op == OP_MAX || jumps(n->op)))
            return true;
    return false;
}

/* The role of a term that moves only the scales. */
static emd_role role_in_scale(const emd_model *model, const formula *program, size_t j)
{
    const size_t scale = program->outputs[0].scale;
    for (size_t k = 1; k < model->output_count; k++)
        if (program->outputs[k].scale != scale)
            return EMD_SCALE_SHAPE;
    if (program->terms[j].is_factor || emd_model_fits_scale(model))
        return EMD_SCALE_SHAPE;
    if (program->graph.nodes[scale].op == OP_PARAMETER)
        return EMD_SCALE;
    return is_scale_factor(program->graph.nodes, scale, only_parameter(j)) ? EMD_SCALE_FACTOR
                                                                           : EMD_SCALE_SHAPE;
}

/* Is the term itself the scale of some output? */
static bool is_a_scale(const emd_model *model, const formula *program, size_t j)
{
    for (size_t k = 0; k < model->output_count; k++) {
        const node *scale = &program->graph.nodes[program->outputs[k].scale];
        if ((scale->op == OP_PARAMETER || scale->op == OP_FACTOR) && scale->a == j)
            return true;
    }
    return false;
}

/* The terms that a node depends on, whether directly or through the states. */
static parameter_set terms_behind(const formula *program, size_t index)
{
    const parameter_set direct = program->graph.nodes[index].parameters;
    const equations *system = program->system;
    return system && direct & all_states(system) ? direct | system->terms : direct;
}

static bool has_no_slope(const emd_model *model, const formula *program, size_t j)
{
    for (const output_nodes *out = program->outputs; out < program->outputs + model->output_count;
         out++)
        if (out->prediction_slopes[j] != NODE_ZERO || out->scale_slopes[j] != NODE_ZERO)
            return false;
    return true;
}

/* The terms that are compared with data. */
static parameter_set find_thresholds(const formula *program)
{
    parameter_set found = 0;
    const node *nodes = program->graph.nodes;
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (n->reads_data && (n->op == OP_LESS || n->op == OP_SIGN))
            found |= n->parameters;
    return found;
}

void find_roles(emd_model *model, const formula *program)
{
    const node *nodes = program->graph.nodes;
    parameter_set in_predictions = 0, in_scales = 0;
    for (size_t k = 0; k < model->output_count; k++) {
        in_predictions |= terms_behind(program, program->outputs[k].prediction);
        in_scales |= terms_behind(program, program->outputs[k].scale);
        model->scale_varies |= nodes[program->outputs[k].scale].reads_data;
    }
    model->has_kinks = has_kinks(program);
    const parameter_set linear = find_linear(model, program);
    for (size_t j = 0; j < program->term_count; j++) {
        emd_parameter *parameter = &model->parameters[j];
        const parameter_set own = only_parameter(j);
        if (in_scales & own && !(in_predictions & own)) {
            parameter->role = role_in_scale(model, program, j);
            if (model->law.type->allows_zero_scale && is_a_scale(model, program, j))
                parameter->low = 0;
        } else {
            parameter->role = linear & own ? EMD_LINEAR : EMD_NONLINEAR;
            parameter->also_moves_scale = (in_scales & own) != 0;
            parameter->only_jumps =
                (find_thresholds(program) & own) && has_no_slope(model, program, j);
        }
    }
}
