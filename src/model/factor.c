#include "model/factor.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_LEVELS = 8 };
#define UNKNOWN_SLOT UINT32_MAX

char *indexed_name(const char *name, const char *index, emd_error *err)
{
    const size_t size = strlen(name) + strlen(index) + sizeof "[]";
    char *full = allocate(size, 1, err);
    if (full)
        snprintf(full, size, "%s[%s]", name, index);
    return full;
}

bool emd_name_covers(const char *name, const char *parameter)
{
    const size_t length = strlen(name);
    if (strncmp(name, parameter, length) == 0)
        return !parameter[length] || parameter[length] == '[';

    /* A level that is a number may be spelt in another way, as in a[01] for a[1]. */
    const char *bracket = strrchr(name, '[');
    if (!bracket || strncmp(name, parameter, (size_t)(bracket + 1 - name)) != 0)
        return false;
    double given, own;
    const char *given_end = emd_number_scan(bracket + 1, &given);
    const char *own_end = emd_number_scan(parameter + (bracket + 1 - name), &own);
    return given_end && own_end && strcmp(given_end, "]") == 0 && strcmp(own_end, "]") == 0 &&
           given == own && fabs(own) < 0x1p53;
}

bool find_constant(const emd_model_setup *setup, const char *parameter, double *value)
{
    size_t longest = 0;
    for (size_t i = 0; i < setup->constant_count; i++) {
        const emd_constant *constant = &setup->constants[i];
        if (!*constant->name || !emd_name_covers(constant->name, parameter))
            continue;
        if (setup->constants_used)
            setup->constants_used[i] = true;
        if (strlen(constant->name) >= longest) {
            longest = strlen(constant->name);
            *value = constant->value;
        }
    }
    return longest > 0;
}

static const char *file_of(const emd_table *data)
{
    return data->file ? data->file : "data";
}

static const emd_column *column_of(const formula *program, size_t input, const emd_table *data,
                                   emd_error *err)
{
    const char *name = program->model->inputs[input];
    const emd_column *column = emd_table_column(data, name);
    if (!column)
        emd_error_set(err, EMD_BAD_DATA, "%s: no column is named \"%.100s\"", file_of(data), name);
    return column;
}

static int refuse_missing(const emd_table *data, const emd_column *column, size_t row,
                          emd_error *err)
{
    return EMD_FAIL_FOR("drop-missing", err, EMD_BAD_DATA,
                        "%s:%zu: column \"%.100s\": the value is missing", file_of(data),
                        emd_table_line(data, row), column->name);
}

/* What to do with the first row that has each value. */
typedef int level_visitor(void *context, level value, size_t row, emd_error *err);

/* In a column of numbers, values may be visited again. */
static int visit_levels(const emd_table *data, const emd_column *column, level_visitor *visit,
                        void *context, emd_error *err)
{
    bool *seen = allocate(column->level_count, sizeof *seen, err);
    int status = seen ? 0 : -1;
    for (size_t i = 0; status == 0 && i < data->rows; i++) {
        if (column->levels) {
            if (seen[(size_t)column->values[i]])
                continue;
            seen[(size_t)column->values[i]] = true;
        }
        status = visit(context, level_of_row(column, i), i, err);
    }
    free(seen);
    return status;
}

typedef struct {
    const emd_table *data;
    const emd_column *column;
    level_list *levels;
} collection;

static int collect_level(void *context, level value, size_t row, emd_error *err)
{
    const collection *found = context;
    if (level_is_missing(value))
        return refuse_missing(found->data, found->column, row, err);
    if (levels_add(found->levels, value, err))
        return -1;
    if (found->levels->count > EMD_MAX_LEVELS)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: column \"%.100s\" has more than %d levels, the limit for a factor",
                        file_of(found->data), found->column->name, EMD_MAX_LEVELS);
    return 0;
}

typedef struct {
    collection others; /* the first few, for a message */
    level wanted;
    bool occurs, allows_missing;
} text_search;

static int look_for_text(void *context, level value, size_t row, emd_error *err)
{
    text_search *search = context;
    if (level_is_missing(value) && !search->allows_missing)
        return refuse_missing(search->others.data, search->others.column, row, err);
    search->occurs |= level_compare(value, search->wanted) == 0;
    if (search->occurs || search->others.levels->count > LISTED_LEVELS)
        return 0;
    return levels_add(search->others.levels, value, err);
}

/* A missing cell is an error, unless the model looks for one, as in (region == "NA"). */
static int check_text(const formula *program, const text_test *test, const emd_table *data,
                      bool must_occur, emd_error *err)
{
    const emd_column *column = column_of(program, test->input, data, err);
    if (!column)
        return -1;
    level_list others = {0};
    text_search search = {{data, column, &others}, .wanted = level_of_text(test->text)};
    for (const text_test *t = program->tests; t < program->tests + program->test_count; t++)
        search.allows_missing |=
            t->input == test->input && level_is_missing(level_of_text(t->text));
    int status = visit_levels(data, column, look_for_text, &search, err);
    if (status == 0 && must_occur && !search.occurs) {
        status = EMD_FAIL(err, EMD_BAD_DATA,
                          "%s: model \"%.100s\": \"%.100s\" never occurs in column \"%.100s\", "
                          "which holds",
                          file_of(data), program->model->name, test->text, column->name);
        char room[EMD_NUMBER_SIZE];
        for (size_t i = 0; i < others.count; i++)
            append_text(err->message, sizeof err->message, "%s \"%.40s\"", i ? "," : "",
                        level_name(others.items[i], room));
        if (others.count > LISTED_LEVELS)
            append_text(err->message, sizeof err->message, ", ...");
    }
    levels_free(&others);
    return status;
}

/* Add a parameter like `pattern` under another name. */
static int add_like(emd_model *model, const emd_parameter *pattern, const char *name,
                    emd_error *err)
{
    emd_parameter *added = emd_model_add_parameter(model, name, pattern->role, err);
    if (!added)
        return -1;
    char *own_name = added->name;
    *added = *pattern;
    added->name = own_name;
    return 0;
}

/* Give each level a parameter or a fixed value. The fixed ones take the slots from the last down.
 */
static int add_levels(emd_model *model, term *factor, const emd_parameter *pattern,
                      const emd_model_setup *setup, emd_error *err)
{
    const size_t count = factor->levels.count;
    factor->slots = allocate(count, sizeof *factor->slots, err);
    factor->values = allocate(count, sizeof *factor->values, err);
    int status = factor->slots && factor->values ? 0 : -1;
    for (size_t i = 0, fixed_slot = count; status == 0 && i < count; i++) {
        char room[EMD_NUMBER_SIZE];
        char *name = indexed_name(pattern->name, level_name(factor->levels.items[i], room), err);
        if (!name)
            return -1;
        if (find_constant(setup, name, &factor->values[fixed_slot - 1])) {
            factor->slots[i] = (uint32_t)--fixed_slot;
        } else {
            factor->slots[i] = (uint32_t)factor->free_count++;
            status = add_like(model, pattern, name, err);
        }
        free(name);
    }
    return status;
}

/* Replace the parameter of each factor by those of its levels. */
static int expand_terms(emd_model *model, formula *program, const emd_model_setup *setup,
                        emd_error *err)
{
    emd_parameter *patterns = model->parameters;
    model->parameters = NULL;
    model->parameter_count = 0;
    int status = 0;
    for (size_t j = 0; j < program->term_count; j++) {
        term *t = &program->terms[j];
        t->first_parameter = model->parameter_count;
        if (status == 0 && t->is_factor)
            status = add_levels(model, t, &patterns[j], setup, err);
        else if (status == 0)
            status = add_like(model, &patterns[j], patterns[j].name, err);
        free(patterns[j].name);
    }
    free(patterns);
    return status;
}

int emd_model_find_levels(emd_model *model, const emd_table *data, const emd_model_setup *setup,
                          emd_error *err)
{
    if (!formula_of(model))
        return 0;
    formula *program = model->definition;
    if (program->has_levels)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "model \"%.100s\" has its levels already",
                        model->name);
    for (size_t i = 0; i < program->test_count; i++)
        if (check_text(program, &program->tests[i], data, true, err))
            return -1;
    for (term *t = program->terms; t < program->terms + program->term_count; t++) {
        if (!t->is_factor)
            continue;
        collection found = {data, column_of(program, t->input, data, err), &t->levels};
        if (!found.column || visit_levels(data, found.column, collect_level, &found, err))
            return -1;
    }
    program->has_levels = true;
    return expand_terms(model, program, setup ? setup : &(emd_model_setup){0}, err);
}

static uint32_t slot_of(const term *factor, level value)
{
    size_t position;
    return levels_find(&factor->levels, value, &position) ? factor->slots[position] : UNKNOWN_SLOT;
}

static void refuse_level(const formula *program, const emd_table *data, const emd_column *column,
                         size_t row, emd_error *err)
{
    char room[EMD_NUMBER_SIZE];
    const level value = level_of_row(column, row);
    if (level_is_missing(value))
        (void)refuse_missing(data, column, row, err);
    else
        emd_error_set(err, EMD_BAD_DATA,
                      "%s:%zu: column \"%.100s\": model \"%.100s\" was not fitted to the level "
                      "\"%.100s\"",
                      file_of(data), emd_table_line(data, row), column->name, program->model->name,
                      level_name(value, room));
}

uint32_t *find_slots(const formula *program, const term *factor, const emd_predictor_setup *rows,
                     emd_error *err)
{
    if (!program->has_levels) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "the levels of model \"%.100s\" have not been found",
                      program->model->name);
        return NULL;
    }
    const emd_column *column = column_of(program, factor->input, rows->table, err);
    if (!column)
        return NULL;
    /* The slots of the rows, and after them those of the column's texts. */
    uint32_t *slots = allocate(rows->count + column->level_count, sizeof *slots, err);
    if (!slots)
        return NULL;
    uint32_t *of_text = slots + rows->count;
    for (size_t i = 0; i < column->level_count; i++)
        of_text[i] = slot_of(factor, level_of_text(column->levels[i]));
    for (size_t i = 0; i < rows->count; i++) {
        const size_t row = rows->rows ? rows->rows[i] : i;
        const double value = column->values[row];
        slots[i] =
            column->levels ? of_text[(size_t)value] : slot_of(factor, (level){.number = value});
        if (slots[i] == UNKNOWN_SLOT) {
            refuse_level(program, rows->table, column, row, err);
            free(slots);
            return NULL;
        }
    }
    return slots;
}

int emd_model_check_levels(const emd_model *model, const emd_table *data, emd_error *err)
{
    if (!formula_of(model))
        return 0;
    const formula *program = model->definition;
    for (size_t i = 0; i < program->test_count; i++)
        if (check_text(program, &program->tests[i], data, false, err))
            return -1;
    const emd_predictor_setup rows = {.count = data->rows, .table = data};
    for (const term *t = program->terms; t < program->terms + program->term_count; t++) {
        if (!t->is_factor)
            continue;
        uint32_t *slots = find_slots(program, t, &rows, err);
        if (!slots)
            return -1;
        free(slots);
    }
    return 0;
}
