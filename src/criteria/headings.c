#include "criteria/headings.h"

#include "core/memory.h"
#include "core/text.h"
#include "criteria/labels.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LISTED = 4 };

static column_role role_of(const char *name)
{
    static const struct {
        const char *name;
        column_role role;
    } counters[] = {{"chain", IS_CHAIN},    {"chains", IS_CHAIN}, {"chain__", IS_CHAIN},
                    {"draw", IS_DRAW},      {"draws", IS_DRAW},   {"draw__", IS_DRAW},
                    {"iter", IS_DRAW},      {"iter__", IS_DRAW},  {"iteration", IS_DRAW},
                    {"iterations", IS_DRAW}};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (strcasecmp(name + (*name == '.'), counters[i].name) == 0)
            return counters[i].role;
    const size_t length = strlen(name);
    return length > 2 && strcmp(name + length - 2, "__") == 0 ? IS_DIAGNOSTIC : IS_QUANTITY;
}

static void parse_element(const char *name, heading *parsed)
{
    char *label = parsed->label;
    snprintf(label, LABEL_SIZE, "%s", name);
    char *index = strchr(label, '[');
    for (char *dot = strchr(label, '.'); dot && !index; dot = strchr(dot + 1, '.'))
        if (dot[1] && !dot[strspn(dot, "0123456789.:")] && isalpha((unsigned char)*label))
            index = dot;
    parsed->variable_length = index ? (size_t)(index - label) : strlen(label);
    if (!index)
        return;
    char *end = index;
    for (const char *p = index; *p; p++)
        if (*p != ' ' || end[-1] != '.')
            *end++ = *(strchr("[,]", *p) ? "." : p);
    if (end[-1] == '.')
        end--;
    *end = 0;
}

/* Copy the next item of a Python tuple, such as 'y[0]', 3 or np.int64(3), without its quotes or
 * type. Returns what follows, or NULL if no item is left. */
static const char *take_item(const char *text, char *item)
{
    text += strspn(text, "(), ");
    if (!*text)
        return NULL;
    if (strncmp(text, "np.", 3) == 0 && strchr(text, '('))
        text = strchr(text, '(') + 1;
    const bool quoted = *text == '\'' || *text == '"';
    const char quote[] = {*text, 0};
    text += quoted;
    const size_t length = strcspn(text, quoted ? quote : ",)");
    snprintf(item, LABEL_SIZE, "%.*s", (int)length, text);
    return text + length + (text[length] != 0);
}

static arviz_group group_of(const char *item)
{
    static const char *const starts[] = {"posterior", "sample_stats", "prior",
                                         "log_prior", "predictions",  "warmup_"};
    if (strcmp(item, "log_likelihood") == 0)
        return LOG_LIKELIHOOD_GROUP;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(item, starts[i], strlen(starts[i])) == 0 && !strchr(item, '['))
            return OTHER_GROUP;
    return NO_GROUP;
}

/* ([group,] variable[index], coordinate, ...). Coordinates name an observation better than its
 * index does, and as ArviZ's long form does. */
static void parse_tuple(const char *name, heading *parsed)
{
    char item[LABEL_SIZE] = "";
    const char *rest = take_item(name, item);
    parsed->group = group_of(item);
    if (rest && parsed->group != NO_GROUP)
        rest = take_item(rest, item);
    parse_element(item, parsed);
    size_t length = parsed->variable_length;
    while (rest && (rest = take_item(rest, item))) {
        snprintf(parsed->label + length, LABEL_SIZE - length, ".%.200s", item);
        length = strlen(parsed->label);
    }
}

void parse_heading(const char *name, heading *parsed)
{
    parsed->role = role_of(name);
    parsed->group = NO_GROUP;
    if (strncmp(name, "('", 2) == 0)
        parse_tuple(name, parsed);
    else
        parse_element(name, parsed);
}

/* Is the label that variable, or an element of it? */
static bool belongs_to(const char *label, const char *variable)
{
    const size_t length = strlen(variable);
    return strncasecmp(label, variable, length) == 0 && (!label[length] || label[length] == '.');
}

static bool is_element(const heading *parsed, const char *variable)
{
    return strlen(variable) >= parsed->variable_length && belongs_to(parsed->label, variable);
}

bool is_wanted(const heading *parsed, const emd_draws_options *options)
{
    for (size_t v = 0; v < options->variable_count; v++)
        if (is_element(parsed, options->variables[v]))
            return true;
    return options->variable_count == 0 && is_element(parsed, "log_lik");
}

/* Which columns are observations. Where the header suggests several rules, the last wins. */
typedef enum { EVERY_VARIABLE, WANTED_ANYWHERE, WANTED_IN_THE_GROUP, THE_GROUP } selection;

static selection rule_suggested_by(const heading *parsed, const emd_draws_options *options)
{
    const bool in_group = parsed->group == LOG_LIKELIHOOD_GROUP;
    if (in_group && options->variable_count == 0)
        return THE_GROUP;
    if (is_wanted(parsed, options))
        return in_group ? WANTED_IN_THE_GROUP : WANTED_ANYWHERE;
    return parsed->group == NO_GROUP ? EVERY_VARIABLE : WANTED_ANYWHERE;
}

/* Find the columns that label the draws, and the rule. */
static selection survey_header(const emd_reader *reader, const emd_draws_options *options,
                               wide_columns *chosen)
{
    const size_t columns = emd_reader_columns(reader);
    selection rule = EVERY_VARIABLE;
    for (size_t c = 0; c < columns; c++) {
        heading parsed;
        parse_heading(emd_reader_name(reader, c), &parsed);
        if (parsed.role == IS_CHAIN && chosen->chain == columns)
            chosen->chain = c;
        if (parsed.role == IS_DRAW && chosen->draw == columns)
            chosen->draw = c;
        rule = (selection)larger(rule, rule_suggested_by(&parsed, options));
    }
    return rule;
}

bool counts_rows(const emd_table *table, size_t column)
{
    const double *values = table->columns[column].values;
    for (size_t row = 0; row < table->rows; row++)
        if (values[row] != values[0] + (double)row)
            return false;
    return table->rows > 2;
}

/* Mark the columns that hold numbers and are not counters. */
static int mark_variables(emd_reader *reader, const emd_table *in_memory, bool transposed,
                          bool *is_variable, emd_error *err)
{
    if (in_memory) {
        for (size_t c = 0; c < in_memory->width; c++)
            is_variable[c] = emd_reader_is_variable(reader, c) && !counts_rows(in_memory, c);
        return 0;
    }
    const emd_choice choice = {.role = transposed ? "draws" : "observations"};
    size_t count;
    const size_t *columns;
    if (emd_reader_choose(reader, &choice, &count, &columns, err))
        return -1;
    for (size_t i = 0; i < count; i++) {
        is_variable[columns[i]] = true;
        emd_reader_set_role(reader, columns[i], NULL); /* the draws' own account tells of them */
    }
    return 0;
}

static int take_column(wide_columns *chosen, size_t column, const heading *parsed, emd_error *err)
{
    chosen->columns[chosen->labels.count] = column;
    return labels_add(&chosen->labels, parsed->label, err);
}

static int take_variables(emd_reader *reader, const emd_table *in_memory, wide_columns *chosen,
                          emd_draws *draws, emd_error *err)
{
    bool *is_variable = allocate(emd_reader_columns(reader), sizeof *is_variable, err);
    if (!is_variable)
        return -1;
    int status = mark_variables(reader, in_memory, draws->transposed, is_variable, err);
    size_t skipped = 0;
    for (size_t c = 0; status == 0 && c < emd_reader_columns(reader); c++) {
        heading parsed;
        parse_heading(emd_reader_name(reader, c), &parsed);
        if (is_variable[c] && parsed.role == IS_QUANTITY)
            status = take_column(chosen, c, &parsed, err);
        else if (skipped++ < MOST_LISTED)
            append_text(draws->account, sizeof draws->account, "%s%.30s",
                        skipped > 1 ? ", " : "not observations: ", emd_reader_name(reader, c));
    }
    if (skipped > MOST_LISTED)
        append_text(draws->account, sizeof draws->account, " and %zu more", skipped - MOST_LISTED);
    free(is_variable);
    return status;
}

static int take_by_name(const emd_reader *reader, const emd_draws_options *options, selection rule,
                        wide_columns *chosen, emd_draws *draws, emd_error *err)
{
    char variable[LABEL_SIZE] = "";
    for (size_t c = 0; c < emd_reader_columns(reader); c++) {
        heading parsed;
        parse_heading(emd_reader_name(reader, c), &parsed);
        if (rule != WANTED_ANYWHERE && parsed.group != LOG_LIKELIHOOD_GROUP)
            continue;
        if (rule != THE_GROUP && !is_wanted(&parsed, options))
            continue;
        if (rule == THE_GROUP && !*variable) {
            snprintf(variable, sizeof variable, "%.*s", (int)parsed.variable_length, parsed.label);
            snprintf(draws->account, sizeof draws->account, "the log_likelihood of %.100s",
                     variable);
        }
        if (*variable && !is_element(&parsed, variable))
            return EMD_FAIL_FOR("variable", err, EMD_BAD_DATA,
                                "%s: the log_likelihood group holds both \"%.100s\" and \"%.*s\"",
                                emd_reader_file(reader), variable, (int)parsed.variable_length,
                                parsed.label);
        if (take_column(chosen, c, &parsed, err))
            return -1;
    }
    return 0;
}

bool has_variable(const emd_labels *labels, const char *variable)
{
    for (size_t i = 0; i < labels->count; i++)
        if (belongs_to(labels->names[i], variable))
            return true;
    return false;
}

static int check_variable(const emd_reader *reader, const emd_labels *labels, const char *variable,
                          emd_error *err)
{
    if (has_variable(labels, variable))
        return 0;
    size_t column;
    if (emd_reader_find(reader, variable, &column, err)) /* its message lists the columns */
        return -1;
    return EMD_FAIL(err, EMD_BAD_DATA, "%s: \"%.100s\" is not in the log_likelihood group",
                    emd_reader_file(reader), variable);
}

/* Stan writes every element, so the indices of a vector count from 1. */
static int check_stan_elements(const emd_reader *reader, const emd_labels *labels, emd_error *err)
{
    size_t sum = 0, largest = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const char *dot = strchr(labels->names[i], '.');
        if (!dot || dot[1 + strspn(dot + 1, "0123456789")])
            return 0;
        const size_t index = strtoul(dot + 1, NULL, 10);
        sum += index;
        largest = larger(largest, index);
    }
    if (largest == labels->count && sum == largest * (largest + 1) / 2)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s:%zu: Stan's header is damaged: the %zu elements of log_lik are not "
                    "numbered from 1 to %zu",
                    emd_reader_file(reader), emd_reader_header_line(reader), labels->count,
                    labels->count);
}

/* For draws whose settings were lost on the way through R or Python. */
static const char *approximation_by_columns(const emd_reader *reader)
{
    if (emd_reader_has(reader, "log_g__"))
        return "variational";
    if (emd_reader_has(reader, "log_q__"))
        return "Laplace";
    return emd_reader_has(reader, "lp_approx__") ? "variational, Pathfinder or Laplace" : NULL;
}

int choose_wide_columns(emd_reader *reader, const emd_table *in_memory,
                        const emd_draws_options *options, bool by_stan, wide_columns *chosen,
                        emd_draws *draws, emd_error *err)
{
    const size_t columns = emd_reader_columns(reader);
    *chosen = (wide_columns){.chain = columns, .draw = columns};
    chosen->columns = allocate(columns, sizeof *chosen->columns, err);
    if (!chosen->columns)
        return -1;
    const bool is_named = options->variable_count > 0;
    selection rule = options->transposed ? EVERY_VARIABLE : survey_header(reader, options, chosen);
    if (rule == EVERY_VARIABLE && (is_named || by_stan || emd_reader_has(reader, "lp__")))
        rule = WANTED_ANYWHERE;
    if (rule == EVERY_VARIABLE ? take_variables(reader, in_memory, chosen, draws, err)
                               : take_by_name(reader, options, rule, chosen, draws, err))
        return -1;

    for (size_t v = 0; v < options->variable_count; v++)
        if (check_variable(reader, &chosen->labels, options->variables[v], err))
            return -1;
    if (rule == WANTED_ANYWHERE && chosen->labels.count == 0) {
        const int status = check_variable(reader, &chosen->labels, "log_lik", err);
        err->settings = "variable";
        return status;
    }
    if (chosen->labels.count == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: no column holds log-likelihoods",
                        emd_reader_file(reader), emd_reader_header_line(reader));
    if (by_stan && !is_named && check_stan_elements(reader, &chosen->labels, err))
        return -1;
    draws->is_plain = rule == EVERY_VARIABLE && chosen->chain == columns &&
                      chosen->draw == columns && !options->transposed && options->chains == 0;
    if (!draws->approximation && !by_stan)
        draws->approximation = approximation_by_columns(reader);
    return 0;
}

void wide_columns_free(wide_columns *chosen)
{
    free(chosen->columns);
    labels_free(&chosen->labels);
}
