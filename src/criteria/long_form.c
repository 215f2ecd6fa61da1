/* The columns of a long table are of three sorts. Counters tell the draws apart, keys (text or
 * whole numbers) tell the observations apart, and the rest hold values. */
#include "criteria/long_form.h"

#include "core/memory.h"
#include "core/text.h"
#include "criteria/headings.h"
#include "criteria/labels.h"
#include "criteria/matrix.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_COLUMNS = 32 };

typedef struct {
    size_t count, columns[MOST_COLUMNS];
} column_list;

/* The rows, sorted into classes that agree in some columns. */
typedef struct {
    size_t count;
    size_t *of_row;    /* classes are numbered as they first appear */
    size_t *first_row; /* count */
} partition;

typedef struct {
    const emd_reader *reader;
    const emd_draws_options *options;
    const emd_table *table;
    size_t chain; /* MOST_COLUMNS if there is no such column */
    column_list counters, keys, values;
    partition draws;

    emd_labels labels;
    size_t capacity;
    double *cells; /* an observation after an observation, each with its draws as they appear */
} long_table;

static void add_column(column_list *list, size_t column)
{
    list->columns[list->count++] = column;
}

static const char *name_of(const long_table *t, size_t column)
{
    return emd_reader_name(t->reader, column);
}

static double cell_at(const long_table *t, size_t row, size_t column)
{
    return t->table->columns[column].values[row];
}

static bool is_text(const long_table *t, size_t column)
{
    return t->table->columns[column].levels != NULL;
}

static bool is_named_value(const char *name)
{
    return strcasecmp(name + (*name == '.'), "value") == 0 || strcmp(name, "Freq") == 0;
}

/* R names the dimensions of an array Var1, Var2, ...: draws by observations, or iterations by
 * chains by observations. */
static column_role role_in(const emd_reader *reader, size_t column)
{
    const char *name = emd_reader_name(reader, column);
    if (strcmp(name, "Var1") == 0 && emd_reader_has(reader, "Var2") &&
        is_named_value(emd_reader_name(reader, emd_reader_columns(reader) - 1)))
        return IS_DRAW;
    if (strcmp(name, "Var2") == 0 && emd_reader_has(reader, "Var1") &&
        emd_reader_has(reader, "Var3"))
        return IS_CHAIN;
    heading parsed;
    parse_heading(name, &parsed);
    return parsed.role;
}

bool may_be_long_form(const emd_reader *reader)
{
    const size_t columns = emd_reader_columns(reader);
    for (size_t c = 0; columns <= MOST_COLUMNS && c < columns; c++)
        if (role_in(reader, c) == IS_DRAW)
            return true;
    return false;
}

static void partition_free(partition *p)
{
    free(p->of_row);
    free(p->first_row);
    *p = (partition){0};
}

static uint64_t bits_at(const long_table *t, size_t row, size_t column)
{
    const double cell = cell_at(t, row, column);
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits;
}

static bool rows_agree(const long_table *t, const column_list *by, size_t a, size_t b)
{
    for (size_t i = 0; i < by->count; i++)
        if (bits_at(t, a, by->columns[i]) != bits_at(t, b, by->columns[i]))
            return false;
    return true;
}

/* The slot of a hash table that holds the row's class plus 1, or else the empty one where it goes.
 */
static size_t *find_slot(const long_table *t, const column_list *by, const partition *p, size_t row,
                         size_t *slots, size_t slot_count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < by->count; i++) {
        hash ^= bits_at(t, row, by->columns[i]);
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    }
    size_t slot = (size_t)(hash >> 32) & (slot_count - 1);
    while (slots[slot] && !rows_agree(t, by, row, p->first_row[slots[slot] - 1]))
        slot = (slot + 1) & (slot_count - 1);
    return &slots[slot];
}

/* `p` needs partition_free(), even after a failure. */
static int partition_rows(const long_table *t, const column_list *by, partition *p, emd_error *err)
{
    size_t *slots = NULL, slot_count = 0, capacity = 0;
    int status = -1;
    *p = (partition){.of_row = allocate(t->table->rows, sizeof *p->of_row, err)};
    if (!p->of_row)
        goto done;
    for (size_t row = 0; row < t->table->rows; row++) {
        if (2 * p->count >= slot_count) {
            free(slots);
            slot_count = larger(4 * slot_count, 256);
            slots = allocate(slot_count, sizeof *slots, err);
            if (!slots || reserve(&p->first_row, &capacity, slot_count / 2, sizeof(size_t), err))
                goto done;
            for (size_t known = 0; known < p->count; known++)
                *find_slot(t, by, p, p->first_row[known], slots, slot_count) = known + 1;
        }
        size_t *slot = find_slot(t, by, p, row, slots, slot_count);
        if (!*slot) {
            p->first_row[p->count++] = row;
            *slot = p->count;
        }
        p->of_row[row] = *slot - 1;
    }
    status = 0;
done:
    free(slots);
    return status;
}

static bool is_whole(const long_table *t, size_t column)
{
    for (size_t row = 0; row < t->table->rows; row++)
        if (cell_at(t, row, column) != floor(cell_at(t, row, column)))
            return false;
    return true;
}

static bool is_wanted_column(const long_table *t, size_t column)
{
    heading parsed;
    parse_heading(name_of(t, column), &parsed);
    return is_wanted(&parsed, t->options);
}

static void sort_columns(long_table *t)
{
    t->chain = MOST_COLUMNS;
    for (size_t c = 0; c < t->table->width; c++) {
        const column_role role = role_in(t->reader, c);
        const bool is_declared = is_named_value(name_of(t, c)) || is_wanted_column(t, c);
        if (role == IS_CHAIN)
            t->chain = c;
        if (role == IS_CHAIN || role == IS_DRAW)
            add_column(&t->counters, c);
        else if (role == IS_DIAGNOSTIC || (!is_text(t, c) && counts_rows(t->table, c)))
            continue;
        else if (!is_declared && (is_text(t, c) || is_whole(t, c)))
            add_column(&t->keys, c);
        else
            add_column(&t->values, c);
    }
}

static bool is_from_xarray(const long_table *t)
{
    return emd_reader_has(t->reader, "chain") && emd_reader_has(t->reader, "draw");
}

/* Does the column take several values, all of which are met in the first draw? Returns 1, 0 or -1.
 */
static int is_coordinate(const long_table *t, size_t column, emd_error *err)
{
    partition levels;
    int status = -1;
    if (partition_rows(t, &(column_list){1, {column}}, &levels, err))
        goto done;
    bool *seen = allocate(levels.count, sizeof *seen, err);
    if (!seen)
        goto done;
    for (size_t row = 0; row < t->table->rows; row++)
        seen[levels.of_row[row]] |= t->draws.of_row[row] == 0;
    status = levels.count > 1 && !memchr(seen, false, levels.count);
    free(seen);
done:
    partition_free(&levels);
    return status;
}

/* A coordinate such as a time has fractions, and yet is a key. */
static int find_fractional_keys(long_table *t, emd_error *err)
{
    if (t->values.count < 2 || (t->keys.count > 0 && !is_from_xarray(t)))
        return 0;
    const column_list candidates = t->values;
    t->values.count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const int is_key = is_coordinate(t, candidates.columns[i], err);
        if (is_key < 0)
            return -1;
        add_column(is_key ? &t->keys : &t->values, candidates.columns[i]);
    }
    return 0;
}

/* xarray writes several variables as the product of all their dimensions. Drop the keys on which
 * this one does not depend. */
static int drop_foreign_keys(const long_table *t, size_t value, column_list *keys, emd_error *err)
{
    for (size_t k = keys->count; k-- > 0;) {
        column_list others = t->counters, fewer = {0};
        for (size_t i = 0; i < keys->count; i++)
            if (i != k) {
                add_column(&others, keys->columns[i]);
                add_column(&fewer, keys->columns[i]);
            }
        partition p;
        const int status = partition_rows(t, &others, &p, err);
        size_t row = 0;
        while (status == 0 && row < t->table->rows &&
               cell_at(t, row, value) == cell_at(t, p.first_row[p.of_row[row]], value))
            row++;
        partition_free(&p);
        if (status)
            return -1;
        if (row == t->table->rows)
            *keys = fewer;
    }
    return 0;
}

static bool names_variables(const long_table *t, size_t column)
{
    static const char *const names[] = {"variable", "parameter", "parameters", "name", "key"};
    const char *name = name_of(t, column);
    for (size_t i = 0; is_text(t, column) && i < COUNT_OF(names); i++)
        if (strcasecmp(name + (*name == '.'), names[i]) == 0)
            return true;
    return false;
}

static void append_cell(const long_table *t, size_t row, size_t column, char *text)
{
    const char *dot = *text ? "." : "";
    const double cell = cell_at(t, row, column);
    if (is_text(t, column))
        append_text(text, LABEL_SIZE, "%s%s", dot, t->table->columns[column].levels[(size_t)cell]);
    else
        append_text(text, LABEL_SIZE, "%s%.15g", dot, cell);
}

/* The variable's name, from the value's column or from a key, and then the other keys. */
static void label_row(const long_table *t, size_t value, const column_list *keys, size_t row,
                      heading *parsed)
{
    char text[LABEL_SIZE] = "";
    if (!is_named_value(name_of(t, value)))
        snprintf(text, sizeof text, "%s", name_of(t, value));
    for (size_t i = 0; i < keys->count; i++)
        if (names_variables(t, keys->columns[i]))
            append_cell(t, row, keys->columns[i], text);
    const size_t variable_length = strlen(text);
    for (size_t i = 0; i < keys->count; i++)
        if (!names_variables(t, keys->columns[i]))
            append_cell(t, row, keys->columns[i], text);
    parse_heading(text, parsed);
    if (variable_length > 0)
        parsed->variable_length = smaller(parsed->variable_length, variable_length);
}

/* Where the keys name several variables, those that are wanted count, or else the only one. */
static int place_observations(long_table *t, size_t value, const column_list *keys,
                              const partition *p, size_t *places, emd_error *err)
{
    bool any_wanted = false, any_indexed = false, differ = false;
    heading first, parsed;
    label_row(t, value, keys, 0, &first);
    for (size_t i = 0; i < p->count; i++) {
        label_row(t, value, keys, p->first_row[i], &parsed);
        any_wanted |= is_wanted(&parsed, t->options);
        any_indexed |= parsed.label[parsed.variable_length] != 0 || parsed.role == IS_DIAGNOSTIC;
        differ |= strncmp(parsed.label, first.label, first.variable_length + 1) != 0;
    }
    const bool by_column = !is_named_value(name_of(t, value)) || is_wanted_column(t, value);
    if (!by_column && !any_wanted && t->options->variable_count == 0 && any_indexed && differ) {
        return EMD_FAIL_FOR("variable", err, EMD_BAD_DATA,
                            "%s: it holds several variables, and none is log_lik",
                            emd_reader_file(t->reader));
    }
    const bool takes_all = by_column || (!any_wanted && t->options->variable_count == 0);
    for (size_t i = 0; i < p->count; i++) {
        label_row(t, value, keys, p->first_row[i], &parsed);
        const bool taken = takes_all || is_wanted(&parsed, t->options);
        places[i] = taken ? t->labels.count : SIZE_MAX;
        if (taken && labels_add(&t->labels, parsed.label, err))
            return -1;
    }
    return 0;
}

/* Each observation from number `first` on must have one value at each draw. */
static int fill_cells(long_table *t, size_t value, const partition *p, const size_t *places,
                      size_t first, bool allow_repeats, emd_error *err)
{
    const char *file = emd_reader_file(t->reader);
    const size_t draws = t->draws.count, size = t->labels.count * draws;
    if (size - first * draws > 2 * t->table->rows)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: %zu rows do not give each of %zu observations at each of %zu draws",
                        file, t->table->rows, t->labels.count - first, draws);
    if (reserve(&t->cells, &t->capacity, size, sizeof *t->cells, err))
        return -1;
    for (size_t i = first * draws; i < size; i++)
        t->cells[i] = NAN;
    for (size_t row = 0; row < t->table->rows; row++) {
        const size_t place = places[p->of_row[row]];
        if (place == SIZE_MAX)
            continue;
        double *cell = &t->cells[place * draws + t->draws.of_row[row]];
        const double x = cell_at(t, row, value);
        if (!isfinite(x) || is_text(t, value))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: column \"%.100s\": not a finite number",
                            file, emd_table_line(t->table, row), name_of(t, value));
        if (!isnan(*cell) && !(allow_repeats && *cell == x))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: this draw of \"%.100s\" was given before",
                            file, emd_table_line(t->table, row), t->labels.names[place]);
        *cell = x;
    }
    for (size_t i = first * draws; i < size; i++)
        if (isnan(t->cells[i]))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: no row gives \"%.100s\" at this line's draw", file,
                            emd_table_line(t->table, t->draws.first_row[i % draws]),
                            t->labels.names[i / draws]);
    return 0;
}

static int take_values(long_table *t, size_t value, emd_draws *draws, emd_error *err)
{
    const bool is_product = t->values.count > 1 && is_from_xarray(t);
    const size_t first = t->labels.count;
    column_list keys = t->keys;
    partition p = {0};
    size_t *places = NULL;
    int status = -1;
    if (is_product && drop_foreign_keys(t, value, &keys, err))
        goto done;
    if (partition_rows(t, &keys, &p, err))
        goto done;
    places = allocate(p.count, sizeof *places, err);
    if (!places || place_observations(t, value, &keys, &p, places, err))
        goto done;
    append_text(draws->account, sizeof draws->account, "%s%.30s by",
                first ? ", " : "long form: ", name_of(t, value));
    for (size_t i = 0; i < keys.count; i++)
        append_text(draws->account, sizeof draws->account, " %.30s", name_of(t, keys.columns[i]));
    status = fill_cells(t, value, &p, places, first, is_product, err);
done:
    free(places);
    partition_free(&p);
    return status;
}

/* The columns that are wanted by name, or else the one named value, or else the only one. */
static int choose_values(const long_table *t, column_list *chosen, emd_error *err)
{
    for (size_t i = 0; i < t->values.count; i++)
        if (is_wanted_column(t, t->values.columns[i]))
            add_column(chosen, t->values.columns[i]);
    for (size_t i = 0; chosen->count == 0 && i < t->values.count; i++)
        if (is_named_value(name_of(t, t->values.columns[i])))
            add_column(chosen, t->values.columns[i]);
    if (chosen->count > 0 || t->options->variable_count > 0)
        return 0;
    if (t->values.count == 1) {
        *chosen = t->values;
        return 0;
    }
    return EMD_FAIL_FOR("variable", err, EMD_BAD_DATA,
                        "%s: in long form, both \"%.100s\" and \"%.100s\" hold values",
                        emd_reader_file(t->reader), name_of(t, t->values.columns[0]),
                        name_of(t, t->values.columns[1]));
}

static int add_draws(const long_table *t, emd_draws *draws, emd_error *err)
{
    const size_t width = t->labels.count, count = t->draws.count;
    int status = -1;
    size_t *order = allocate(width, sizeof *order, err);
    draw_tag *tags = order ? allocate(count, sizeof *tags, err) : NULL;
    if (!tags || matrix_admit(draws, t->reader, &t->labels, order, err))
        goto done;
    for (size_t c = 0; c < width; c++)
        order[c] *= count;
    if (matrix_append(draws, count, t->cells, 1, order, err))
        goto done;
    for (size_t i = 0; i < t->counters.count; i++) {
        const size_t column = t->counters.columns[i];
        append_text(draws->account, sizeof draws->account, "%s %.30s", i ? "" : ", draws by",
                    name_of(t, column));
        for (size_t d = 0; d < count; d++) {
            const double cell = cell_at(t, t->draws.first_row[d], column);
            if (column == t->chain)
                tags[d].chain = cell;
            else if (!is_text(t, column) && isfinite(cell))
                tags[d].number = cell;
        }
    }
    status = matrix_group_chains(draws, count, tags, err);
done:
    free(order);
    free(tags);
    return status;
}

static int take_table(long_table *t, emd_draws *draws, emd_error *err)
{
    column_list chosen = {0};
    if (choose_values(t, &chosen, err))
        return -1;
    for (size_t i = 0; i < chosen.count; i++)
        if (take_values(t, chosen.columns[i], draws, err))
            return -1;
    for (size_t v = 0; v < t->options->variable_count; v++) {
        const char *variable = t->options->variables[v];
        if (!has_variable(&t->labels, variable) &&
            !(is_named_value(variable) && emd_reader_has(t->reader, variable)))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: no variable is named \"%.100s\"",
                            emd_reader_file(t->reader), variable);
    }
    return add_draws(t, draws, err);
}

emd_table *read_every_column(emd_reader *reader, emd_error *err)
{
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        if (emd_reader_select(reader, c, emd_reader_is_numeric(reader, c) ? EMD_REAL : EMD_TEXT,
                              err))
            return NULL;
    return emd_table_read(reader, err);
}

int take_long_form(emd_draws *draws, const emd_reader *reader, const emd_table *table,
                   const emd_draws_options *options, emd_error *err)
{
    long_table t = {.reader = reader, .options = options, .table = table};
    sort_columns(&t);
    int status = partition_rows(&t, &t.counters, &t.draws, err);
    const bool repeats = status == 0 && t.draws.count < table->rows;
    if (repeats)
        status = find_fractional_keys(&t, err);
    /* With no key and several columns of values, the draws of several runs were joined. */
    if (status == 0 && repeats && t.values.count > 0 && (t.keys.count > 0 || t.values.count == 1))
        status = take_table(&t, draws, err) ? -1 : 1;
    partition_free(&t.draws);
    labels_free(&t.labels);
    free(t.cells);
    return status;
}
