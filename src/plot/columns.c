#include "plot/columns.h"

#include "core/memory.h"

#include <emd/number.h>
#include <string.h>

bool chart_has(const chart *ch, const char *name)
{
    return emd_table_column(ch->table, name) != NULL;
}

int chart_find(const chart *ch, const char *name, size_t *column)
{
    if (ch->reader)
        return emd_reader_find(ch->reader, name, column, ch->err);
    const emd_column *found = emd_table_column(ch->table, name);
    if (!found)
        return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s: no column is named \"%.100s\"", ch->table->file,
                        name);
    *column = (size_t)(found - ch->table->columns);
    return 0;
}

static bool is_selected(const chart *ch, size_t column)
{
    if (ch->reader)
        return emd_reader_is_selected(ch->reader, column);
    for (size_t slot = 0; slot < ch->slots; slot++)
        if (ch->columns[slot].name == ch->table->columns[column].name)
            return true;
    return false;
}

const char *chart_first_numeric(const chart *ch, size_t stop)
{
    const emd_column *columns = ch->table->columns;
    for (size_t c = 0; c < stop; c++)
        if ((ch->reader ? emd_reader_is_numeric(ch->reader, c) : !columns[c].levels) &&
            !is_selected(ch, c))
            return columns[c].name;
    return NULL;
}

/* What a reader would check, for a column that is in memory already. */
static int check_column(const chart *ch, size_t index, emd_cell_type type)
{
    const emd_table *table = ch->table;
    const emd_column *column = &table->columns[index];
    if (is_selected(ch, index))
        return EMD_FAIL(ch->err, EMD_BAD_ARGUMENT, "%s: column \"%.100s\" is asked for twice",
                        table->file, column->name);
    if ((type == EMD_TEXT) != (column->levels != NULL))
        return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s: column \"%.100s\" must hold %s", table->file,
                        column->name, type == EMD_TEXT ? "text" : "numbers");
    for (size_t row = 0; type == EMD_FINITE && row < table->rows; row++)
        if (!isfinite(column->values[row]))
            return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s:%zu: column \"%.100s\": %g is not finite",
                            table->file, emd_table_line(table, row), column->name,
                            column->values[row]);
    return 0;
}

int chart_select_at(chart *ch, size_t column, emd_cell_type type)
{
    if (ch->reader ? emd_reader_select(ch->reader, column, type, ch->err)
                   : check_column(ch, column, type))
        return -1;
    ch->columns[ch->slots++] = ch->table->columns[column];
    return 0;
}

int chart_select(chart *ch, const char *name, emd_cell_type type, size_t *slot)
{
    size_t column;
    *slot = ch->slots;
    return chart_find(ch, name, &column) ? -1 : chart_select_at(ch, column, type);
}

int chart_optional(chart *ch, const char *name, emd_cell_type type, size_t *slot)
{
    *slot = NO_SLOT;
    return chart_has(ch, name) ? chart_select(ch, name, type, slot) : 0;
}

/* Is this a column MODEL.held_out, beside a column MODEL? */
static bool is_held_out(const emd_table *table, size_t column)
{
    const char *name = table->columns[column].name, *suffix = strrchr(name, '.');
    if (!suffix || strcmp(suffix, ".held_out") != 0)
        return false;
    const size_t length = (size_t)(suffix - name);
    for (size_t other = 0; other < table->width; other++) {
        const char *model = table->columns[other].name;
        if (strlen(model) == length && strncmp(model, name, length) == 0)
            return true;
    }
    return false;
}

static bool is_drawn_unasked(const chart *ch, size_t column)
{
    const bool is_variable = ch->reader ? emd_reader_is_variable(ch->reader, column)
                                        : !ch->table->columns[column].levels;
    return is_variable && !is_held_out(ch->table, column);
}

int chart_select_series(chart *ch, size_t first, const char **names, size_t *count)
{
    const size_t listed = ch->options->column_count;
    ch->takes |= TAKES_COLUMNS;
    *count = 0;
    for (size_t i = listed ? 0 : first; i < (listed ? listed : ch->table->width); i++) {
        size_t column = i;
        if (listed && chart_find(ch, ch->options->columns[i], &column))
            return -1;
        if (is_selected(ch, column) || !(listed || is_drawn_unasked(ch, column)))
            continue;
        if (*count == MOST_LEVELS)
            return EMD_FAIL_FOR("columns", ch->err, EMD_BAD_DATA,
                                "%s: there are too many columns to draw: choose some",
                                ch->table->file);
        if (chart_select_at(ch, column, EMD_REAL))
            return -1;
        names[(*count)++] = ch->table->columns[column].name;
    }
    return 0;
}

const emd_comment *chart_record(const chart *ch, const char *key, const char *name)
{
    return ch->reader ? emd_reader_record(ch->reader, key, name) : NULL;
}

const char *chart_renamed(const chart *ch, const char *name)
{
    return ch->reader ? emd_reader_renamed(ch->reader, name) : name;
}

double chart_fact(const chart *ch, const char *key, const char *name, const char *fact)
{
    const emd_comment *record = chart_record(ch, key, name);
    const char *text = record ? emd_comment_value(record, fact) : NULL;
    double x;
    return text && emd_number_scan(text, &x) ? x : NAN;
}

const char *chart_unit(const chart *ch, const char *column)
{
    const emd_comment *record = chart_record(ch, "unit", column);
    return record && record->field_count > 2 ? record->fields[2] : "";
}

const char *chart_axis_label(const chart *ch, const char *column, char *buffer)
{
    static const char *const typeset[][2] = {{"lambda_um", "Wavelength"},
                                             {"radiance", "Radiance"},
                                             {"um", "µm"},
                                             {"uM", "µM"},
                                             {"kW/(m^2 sr nm)", "kW m⁻² sr⁻¹ nm⁻¹"},
                                             {"t", "Time"}};
    const char *words[] = {column, chart_unit(ch, column)};
    for (size_t i = 0; *words[1] && i < 2 * COUNT_OF(typeset); i++)
        if (strcmp(words[i % 2], typeset[i / 2][0]) == 0)
            words[i % 2] = typeset[i / 2][1];
    snprintf(buffer, LABEL_BYTES, *words[1] ? "%.200s (%.100s)" : "%.200s", words[0], words[1]);
    return buffer;
}
