/* The statement "input" of a circuit file. */
#include "sim/circuit-parser.h"

#include "core/memory.h"

#include <emd/random.h>
#include <emd/reader.h>
#include <emd/simulation.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t count, cells[EMD_MAX_CELLS];
} cell_list;

/* A word NAME=VALUE. */
typedef struct {
    const char *name;
    double low, high;
    double *value; /* NaN until it is given */
    bool optional;
} setting;

static int parse_cells(circuit_parser *parser, cell_list *list)
{
    char *names = expect_word(parser, "a list of cells");
    if (!names)
        return -1;
    if (strcmp(names, "*") == 0 && parser->circuit->cell_count > 0) {
        for (; list->count < parser->circuit->cell_count; list->count++)
            list->cells[list->count] = list->count;
        return 0;
    }
    for (bool listed[EMD_MAX_CELLS] = {0}; names;) {
        const char *name = strsep(&names, ",");
        size_t cell;
        if (emd_circuit_find(parser->circuit, name, &cell, parser->err))
            return -1;
        if (listed[cell])
            return EMD_FAIL(parser->err, EMD_BAD_DATA, "%s is listed twice", name);
        listed[cell] = true;
        list->cells[list->count++] = cell;
    }
    return 0;
}

/* Read the rest of the line. `usage` says what it may hold. */
static int parse_settings(circuit_parser *parser, size_t count, const setting *settings,
                          const char *usage)
{
    const setting *end = settings + count;
    for (const setting *own = settings; own < end; own++)
        *own->value = NAN;
    for (char *value; (value = next_word(parser));) {
        const char *name = strsep(&value, "=");
        const setting *own = settings;
        while (own < end && strcmp(own->name, name) != 0)
            own++;
        if (own == end || !value || !isnan(*own->value))
            return EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is out of place: write %s", name,
                            usage);
        if (parse_number(parser, name, value, own->low, own->high, own->value))
            return -1;
    }
    for (const setting *own = settings; own < end; own++)
        if (!own->optional && isnan(*own->value))
            return EMD_FAIL(parser->err, EMD_BAD_DATA, "%s is missing: write %s", own->name, usage);
    return 0;
}

/* The first of the cells gets the input, and the others share it. */
static int add_input(circuit_parser *parser, emd_input input, size_t count, const size_t *cells)
{
    emd_circuit *circuit = parser->circuit;
    if (circuit->input_count + count > EMD_MAX_INPUTS)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "the limit is %d inputs", EMD_MAX_INPUTS);
    if (reserve(&circuit->inputs, &parser->input_capacity, circuit->input_count + count,
                sizeof input, parser->err))
        return -1;
    for (size_t i = 0; i < count; i++) {
        input.cell = cells[i];
        circuit->inputs[circuit->input_count++] = input;
        input = (emd_input){.kind = EMD_SHARED};
    }
    return 0;
}

static int parse_constant(circuit_parser *parser, const cell_list *list)
{
    double current;
    if (parse_number(parser, "the current", expect_word(parser, "the current"), -EMD_MAX_CURRENT,
                     EMD_MAX_CURRENT, &current))
        return -1;
    for (size_t i = 0; i < list->count; i++)
        parser->circuit->currents[list->cells[i]] += current;
    return 0;
}

static int parse_pulse(circuit_parser *parser, const cell_list *list)
{
    emd_pulses pulses;
    const setting settings[] = {
        {"amplitude", -EMD_MAX_CURRENT, EMD_MAX_CURRENT, &pulses.amplitude, false},
        {"start", 0, EMD_MAX_DURATION, &pulses.start, false},
        {"width", EMD_MIN_STEP, EMD_MAX_DURATION, &pulses.width, false},
        {"period", EMD_MIN_STEP, EMD_MAX_DURATION, &pulses.period, true},
        {"count", 1, EMD_MAX_DURATION, &pulses.count, true}};
    if (parse_settings(parser, COUNT_OF(settings), settings,
                       "pulse amplitude=I start=MS width=MS [period=MS [count=N]]"))
        return -1;
    if (isnan(pulses.count))
        pulses.count = isnan(pulses.period) ? 1 : INFINITY;
    if (pulses.count != floor(pulses.count) || (pulses.count > 1 && isnan(pulses.period)))
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "count must be whole, and needs a period");
    if (isnan(pulses.period))
        pulses.period = pulses.width;
    if (pulses.period < pulses.width)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "the period is shorter than the width");
    return add_input(parser, (emd_input){EMD_PULSES, .pulses = pulses}, list->count, list->cells);
}

/* A noise is keyed by its first cell's name, so that changes elsewhere leave it alone. */
static int parse_noise(circuit_parser *parser, const cell_list *list, bool shared)
{
    emd_input input = {.kind = EMD_COLOURED_NOISE};
    const setting settings[] = {{"sd", 0, EMD_MAX_CURRENT, &input.noise.sd, false},
                                {"tau", 1e-3, EMD_MAX_DURATION, &input.noise.tau, false}};
    if (parse_settings(parser, COUNT_OF(settings), settings, "sd=I tau=MS"))
        return -1;
    const size_t together = shared ? list->count : 1;
    for (const size_t *cell = list->cells; cell < list->cells + list->count; cell += together) {
        input.noise.seed = emd_seed_derive(0, "noise", parser->circuit->cells[*cell].name,
                                           parser->noise_counts[*cell]++);
        if (add_input(parser, input, together, cell))
            return -1;
    }
    return 0;
}

/* A point is a time and a current. The waveform has room for it. */
static int add_point(emd_waveform *waveform, const double *point, emd_error *err)
{
    double *next = waveform->points + 2 * waveform->count++;
    const double earliest = next > waveform->points ? next[-2] : -EMD_MAX_DURATION;
    memcpy(next, point, 2 * sizeof *point);
    if (check_range("the time, which may not fall,", point[0], earliest, EMD_MAX_DURATION, err))
        return -1;
    return check_range("the current", point[1], -EMD_MAX_CURRENT, EMD_MAX_CURRENT, err);
}

static int read_points(circuit_parser *parser, emd_reader *reader, emd_waveform *waveform)
{
    emd_error *err = parser->err;
    const char *path = emd_reader_file(reader);
    if (emd_reader_columns(reader) != 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: give two columns, the time and the current", path);
    if (emd_reader_select(reader, 0, EMD_FINITE, err) ||
        emd_reader_select(reader, 1, EMD_FINITE, err))
        return -1;
    int status;
    for (size_t capacity = 0; (status = emd_reader_next(reader, err)) == 1;) {
        const emd_rows *rows = emd_reader_rows(reader);
        if ((parser->waveform_points += rows->count) > EMD_MAX_WAVEFORM_POINTS)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s: a circuit's tables may have %d rows in all",
                            path, EMD_MAX_WAVEFORM_POINTS);
        if (reserve(&waveform->points, &capacity, waveform->count + rows->count, 2 * sizeof(double),
                    err))
            return -1;
        for (size_t i = 0; i < rows->count; i++)
            if (add_point(waveform, rows->cells + 2 * i, err))
                return EMD_FAIL_IN(err, "%s:%zu", path, rows->lines[i]);
    }
    if (status == 0 && waveform->count < 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: give at least two rows", path);
    return status;
}

static int read_waveform(circuit_parser *parser, const char *path, emd_waveform *waveform)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return EMD_FAIL_ERRNO(parser->err, path);
    emd_reader *reader = emd_reader_open(in, path, NULL, parser->err);
    const int status = reader ? read_points(parser, reader, waveform) : -1;
    emd_reader_close(reader);
    fclose(in);
    return status;
}

static int parse_table(circuit_parser *parser, const cell_list *list)
{
    const char *name = expect_word(parser, "a file's name");
    if (!name)
        return -1;
    if (!parser->folder)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "this circuit may not read other files");
    char *path;
    if (asprintf(&path, "%s%s", *name == '/' ? "" : parser->folder, name) < 0)
        return EMD_FAIL_ERRNO(parser->err, name);
    emd_input input = {.kind = EMD_WAVEFORM, .waveform = {0}};
    int status = read_waveform(parser, path, &input.waveform);
    if (status == 0)
        status = add_input(parser, input, list->count, list->cells);
    if (status)
        free(input.waveform.points);
    free(path);
    return status;
}

int parse_input(circuit_parser *parser)
{
#define KINDS "constant, pulse, table, noise or shared-noise"
    cell_list list = {0};
    if (parse_cells(parser, &list))
        return -1;
    const char *kind = expect_word(parser, KINDS);
    if (!kind)
        return -1;
    if (strcmp(kind, "constant") == 0)
        return parse_constant(parser, &list);
    if (strcmp(kind, "pulse") == 0)
        return parse_pulse(parser, &list);
    if (strcmp(kind, "table") == 0)
        return parse_table(parser, &list);
    if (strcmp(kind, "noise") == 0 || strcmp(kind, "shared-noise") == 0)
        return parse_noise(parser, &list, strcmp(kind, "shared-noise") == 0);
    return EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is not " KINDS, kind);
}
