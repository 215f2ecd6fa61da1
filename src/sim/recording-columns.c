/* Which columns of a recording are its time and its voltages, and in what units. */
#include "core/memory.h"
#include "sim/recording.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    double size;
} known_unit;

/* In ms and in mV. "\302\265" is the micro sign and "\316\274" the Greek mu, in UTF-8. */
static const known_unit time_units[] = {{"s", 1e3},          {"sec", 1e3},        {"secs", 1e3},
                                        {"seconds", 1e3},    {"ms", 1},           {"msec", 1},
                                        {"milliseconds", 1}, {"min", 6e4},        {"us", 1e-3},
                                        {"\302\265s", 1e-3}, {"\316\274s", 1e-3}, {0}};
static const known_unit voltage_units[] = {{"mV", 1},           {"V", 1e3},   {"volts", 1e3},
                                           {"millivolts", 1},   {"uV", 1e-3}, {"\302\265V", 1e-3},
                                           {"\316\274V", 1e-3}, {0}};
static const known_unit current_units[] = {{"pA", 1}, {"nA", 1}, {"uA/cm^2", 1}, {"A", 1}, {0}};

/* 0 if it is none of them. */
static double size_of(const known_unit *units, const char *name)
{
    while (units->name && strcasecmp(units->name, name) != 0)
        units++;
    return units->size;
}

typedef struct {
    char name[256], unit[32];
} heading;

/* Split "time (s)", "time [s]", "time/s", "time_s" or R's "time..s." into a name and a unit. Other
 * endings, as in "LP (left)" and "cell_A", are part of the name. A record of the unit wins. */
static heading heading_of(const emd_reader *reader, size_t column)
{
    heading own = {0};
    const char *text = emd_reader_name(reader, column), *marks = " ([/_.,";
    size_t end = strlen(text);
    const bool bracketed = end > 0 && strchr(")]", text[end - 1]);
    while (end > 0 && strchr(")]. ", text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr(marks, text[start - 1]))
        start--;
    snprintf(own.unit, sizeof own.unit, "%.*s", (int)(end - start), text + start);
    while (start > 0 && strchr(marks, text[start - 1]))
        start--;
    const bool is_current = size_of(current_units, own.unit) > 0 && (bracketed || own.unit[1]);
    /* "LP.V" is the name of a variable, in mV. */
    const bool is_variable = strcmp(text + start, ".V") == 0;
    if (start == 0 ||
        !(size_of(time_units, own.unit) > 0 || size_of(voltage_units, own.unit) > 0 || is_current))
        start = strlen(text);
    if (start == strlen(text) || is_variable)
        own.unit[0] = 0;
    snprintf(own.name, sizeof own.name, "%.*s", (int)start, text);
    const emd_comment *record = emd_reader_record(reader, "unit", text);
    if (record && record->field_count > 2)
        snprintf(own.unit, sizeof own.unit, "%s", record->fields[2]);
    return own;
}

/* The first column with that name before its unit, or SIZE_MAX. */
static size_t column_named(const emd_reader *reader, const char *name)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++)
        if (strcasecmp(heading_of(reader, column).name, name) == 0)
            return column;
    return SIZE_MAX;
}

static int find_column(const emd_reader *reader, const char *name, size_t *column, emd_error *err)
{
    *column = emd_reader_has(reader, name) ? SIZE_MAX : column_named(reader, name);
    return *column == SIZE_MAX ? emd_reader_find(reader, name, column, err) : 0;
}

static size_t default_time_column(const emd_reader *reader)
{
    const size_t named = smaller(column_named(reader, "t"), column_named(reader, "time"));
    for (size_t column = 0; named == SIZE_MAX && column < emd_reader_columns(reader); column++)
        if (size_of(time_units, heading_of(reader, column).unit) > 0)
            return column;
    return named == SIZE_MAX ? 0 : named;
}

static int select_time(emd_voltage_recording *recording, emd_reader *reader,
                       const emd_recording_settings *settings, emd_error *err)
{
    size_t column = default_time_column(reader);
    if (settings->time && find_column(reader, settings->time, &column, err))
        return -1;
    const double stated = size_of(time_units, heading_of(reader, column).unit);
    const char *name = emd_reader_name(reader, column);
    if (stated == 0 && settings->time_unit == 0)
        return EMD_FAIL_FOR("time-unit", err, EMD_BAD_DATA,
                            "%s: the times in \"%.100s\" have no unit: name the column "
                            "\"time (s)\" or \"time (ms)\", or give the unit",
                            recording->file, name);
    if (stated > 0 && settings->time_unit > 0 && stated != settings->time_unit)
        return EMD_FAIL_FOR("time-unit", err, EMD_BAD_DATA,
                            "%s: the column \"%.100s\" states another unit than the one given",
                            recording->file, name);
    recording->time_unit = stated > 0 ? stated : settings->time_unit;
    emd_reader_set_role(reader, column, "the time");
    return emd_reader_select(reader, column, EMD_FINITE, err);
}

/* In mV, which a column with no unit is taken to be in. It is 0 for what is not a voltage. */
static double voltage_unit_of(const emd_reader *reader, size_t column)
{
    const heading own = heading_of(reader, column);
    return *own.unit ? size_of(voltage_units, own.unit) : 1;
}

static bool is_free_voltage(const emd_reader *reader, size_t column)
{
    return !emd_reader_is_selected(reader, column) && emd_reader_is_variable(reader, column) &&
           voltage_unit_of(reader, column) > 0;
}

static int add_cell(emd_voltage_recording *recording, emd_reader *reader, size_t column,
                    const char *name, emd_error *err)
{
    const char *title = emd_reader_name(reader, column);
    if (emd_reader_is_selected(reader, column))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the column \"%.100s\" is asked for twice", title);
    if (recording->cell_count == EMD_MAX_CELLS)
        return EMD_FAIL_FOR("cells", err, EMD_BAD_DATA, "%s: the limit is %d cells",
                            recording->file, EMD_MAX_CELLS);
    recorded_cell *cell = &recording->cells[recording->cell_count++];
    cell->unit = voltage_unit_of(reader, column);
    if (cell->unit == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: the column \"%.100s\" is not in mV or V",
                        recording->file, title);
    cell->name = copy_text(name, strlen(name), err);
    if (!cell->name)
        return -1;
    emd_reader_set_role(reader, column, "voltages");
    return emd_reader_select(reader, column, EMD_FINITE, err);
}

static int add_named_cell(emd_voltage_recording *recording, emd_reader *reader, const char *name,
                          emd_error *err)
{
    size_t column;
    if (find_column(reader, name, &column, err)) {
        err->settings = "rename";
        return -1;
    }
    return add_cell(recording, reader, column, name, err);
}

static int select_cells(emd_voltage_recording *recording, emd_reader *reader,
                        const emd_recording_settings *settings, emd_error *err)
{
    size_t voltages = 0, last = 0;
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        if (!is_free_voltage(reader, column))
            continue;
        voltages++;
        last = column;
        if (settings->cell_count == 0 &&
            add_cell(recording, reader, column, heading_of(reader, column).name, err))
            return -1;
    }
    if (settings->cell_count == 0 && voltages == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: there is no column of voltages", recording->file);
    if (settings->cell_count == 1 && voltages == 1 &&
        column_named(reader, settings->cells[0]) == SIZE_MAX)
        return add_cell(recording, reader, last, settings->cells[0], err);
    for (size_t i = 0; i < settings->cell_count; i++)
        if (add_named_cell(recording, reader, settings->cells[i], err))
            return -1;
    return 0;
}

int select_recorded_columns(emd_voltage_recording *recording, emd_reader *reader,
                            const emd_recording_settings *settings, emd_error *err)
{
    recording->cells =
        allocate(smaller(emd_reader_columns(reader), EMD_MAX_CELLS), sizeof *recording->cells, err);
    if (!recording->cells || select_time(recording, reader, settings, err) ||
        select_cells(recording, reader, settings, err))
        return -1;
    recording->shown_count = recording->cell_count;
    if (!settings->reference)
        return 0;
    for (; recording->reference < recording->cell_count; recording->reference++)
        if (strcasecmp(recording->cells[recording->reference].name, settings->reference) == 0)
            return 0;
    return add_named_cell(recording, reader, settings->reference, err);
}
