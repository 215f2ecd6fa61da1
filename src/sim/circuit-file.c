/* Reading the format of emd-circuit(5). */
#include "core/memory.h"
#include "sim/circuit-parser.h"

#include <stdlib.h>
#include <string.h>

/* Read one of the first two `names`, which `both` lists. Returns its index, or -1. */
static int parse_either(circuit_parser *parser, const char *const *names, const char *both)
{
    const char *name = expect_word(parser, both);
    if (!name)
        return -1;
    const int index = index_among(names, name);
    if (index != 0 && index != 1)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is not %s", name, both);
    return index;
}

static int parse_variant(circuit_parser *parser)
{
    const int index = parse_either(parser, emd_variant_names, "prinz2004 or rene2025");
    if (index < 0)
        return -1;
    if (parser->has_variant)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "the variant has been given already");
    parser->has_variant = true;
    parser->file->variant = (emd_variant)index;
    return 0;
}

/* Names become columns, and parts of a sweep's parameters. */
static int check_cell_name(const emd_circuit *circuit, const char *name, emd_error *err)
{
    size_t earlier;
    if (check_spelling("cell", name, EMD_CELL_NAME_SIZE, err))
        return -1;
    if (strcmp(name, "t") == 0 || strcmp(name, "row") == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "\"%s\" names a column, so it cannot name a cell", name);
    if (emd_circuit_find(circuit, name, &earlier, err) == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "cell %s has been declared already", name);
    if (circuit->cell_count == EMD_MAX_CELLS)
        return EMD_FAIL(err, EMD_BAD_DATA, "the limit is %d cells", EMD_MAX_CELLS);
    return 0;
}

/* The papers' names, such as "AB/PD 1", are two words. */
static int parse_published(circuit_parser *parser, const char *word, emd_cell *cell)
{
    static const char *const families[] = {"AB/PD", "LP", "PY", NULL};
    const char *number = index_among(families, word) < 0 ? NULL : next_word(parser);
    char name[2 * EMD_CELL_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s%s", word, number ? " " : "", number ? number : "");
    return emd_cell_published(name, cell, parser->err);
}

static int parse_conductance(circuit_parser *parser, char *word, emd_cell *cell, bool *given)
{
    const char *name = strsep(&word, "=");
    size_t channel;
    if (!word)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is not CHANNEL=CONDUCTANCE", name);
    if (find_channel(parser->conditions, name, &channel, parser->err))
        return -1;
    if (given[channel])
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "%s is given twice", name);
    given[channel] = true;
    return parse_number(parser, name, word, 0, EMD_MAX_CONDUCTANCE,
                        cell_conductance(cell, channel));
}

static int parse_cell(circuit_parser *parser)
{
    emd_circuit *circuit = parser->circuit;
    const char *name = expect_word(parser, "the cell's name");
    if (!name || check_cell_name(circuit, name, parser->err))
        return -1;
    emd_cell *cell = &circuit->cells[circuit->cell_count++];
    char *word = expect_word(parser, "a published cell or CHANNEL=CONDUCTANCE");
    if (!word)
        return -1;
    if (!strchr(word, '=')) {
        if (parse_published(parser, word, cell))
            return -1;
        word = next_word(parser);
    }
    snprintf(cell->name, sizeof cell->name, "%s", name);
    for (bool given[EMD_CHANNELS + EMD_MAX_OWN_CHANNELS] = {0}; word; word = next_word(parser))
        if (parse_conductance(parser, word, cell, given))
            return -1;
    return 0;
}

static int parse_end(circuit_parser *parser, size_t *cell)
{
    const char *name = expect_word(parser, "a cell");
    return name ? emd_circuit_find(parser->circuit, name, cell, parser->err) : -1;
}

static int parse_connection(circuit_parser *parser, bool is_gap)
{
    emd_circuit *circuit = parser->circuit;
    emd_connection link = {0};
    if (parse_end(parser, &link.from) || parse_end(parser, &link.to))
        return -1;
    const int kind =
        is_gap ? EMD_GAP : parse_either(parser, emd_connection_names, "glutamate or acetylcholine");
    if (kind < 0)
        return -1;
    link.kind = (emd_connection_kind)kind;
    const char *strength = expect_word(parser, "the strength");
    if (parse_number(parser, "the strength", strength, 0, EMD_MAX_STRENGTH, &link.strength) ||
        normalise_connection(&link, parser->err))
        return -1;
    unsigned char *kinds = &parser->connected[link.from * EMD_MAX_CELLS + link.to];
    if (*kinds & 1 << link.kind)
        return EMD_FAIL(parser->err, EMD_BAD_DATA, "this connection has been declared already");
    *kinds |= (unsigned char)(1 << link.kind);
    if (reserve(&circuit->connections, &parser->connection_capacity, circuit->connection_count + 1,
                sizeof link, parser->err))
        return -1;
    circuit->connections[circuit->connection_count++] = link;
    return 0;
}

static int parse_synapse(circuit_parser *parser)
{
    return parse_connection(parser, false);
}

static int parse_gap(circuit_parser *parser)
{
    return parse_connection(parser, true);
}

static int parse_statement(circuit_parser *parser, const char *keyword)
{
    static const struct {
        const char *keyword;
        int (*parse)(circuit_parser *);
    } statements[] = {{"cell", parse_cell},       {"synapse", parse_synapse},
                      {"gap", parse_gap},         {"input", parse_input},
                      {"variant", parse_variant}, {"temperature", parse_temperature},
                      {"q10", parse_q10},         {"reversal", parse_reversal},
                      {"channel", parse_channel}, {"gate", parse_gate}};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (strcmp(keyword, statements[i].keyword) == 0)
            return statements[i].parse(parser);
    return EMD_FAIL(parser->err, EMD_BAD_DATA,
                    "\"%s\" is not a statement: cell, synapse, gap, input, variant, temperature, "
                    "q10, reversal, channel or gate",
                    keyword);
}

/* Is this conductance ten times the largest among the published cells? With both Na and Kd, a
 * tenth of the smallest counts too: a single channel may well be blocked. */
static bool suggests_wrong_units(const emd_cell *cell, size_t channel)
{
    static const double largest[EMD_CHANNELS] = {500, 10, 10, 50, 10, 125, 0.05, 0.03};
    const double *g = cell->conductances;
    if (channel == EMD_NA && g[EMD_NA] > 0 && g[EMD_NA] <= 10 && g[EMD_KD] > 0 && g[EMD_KD] <= 2.5)
        return true;
    return g[channel] >= 10 * largest[channel];
}

/* Only the first is remarked on. */
static void remark_on_units(circuit_parser *parser, const emd_cell *cell, size_t line)
{
    emd_circuit_file *file = parser->file;
    for (size_t channel = 0; !*file->remark && channel < EMD_CHANNELS; channel++)
        if (suggests_wrong_units(cell, channel))
            snprintf(file->remark, sizeof file->remark,
                     "%.100s:%zu: %s=%g is ten times or more beyond the published cells': "
                     "is it in mS/cm^2?",
                     file->name, line, emd_channel_names[channel], cell->conductances[channel]);
}

/* Add the line's words to the file's statements. */
static int keep_statement(circuit_parser *parser, const char *line)
{
    char **text = &parser->file->statements;
    if (reserve(text, &parser->text_capacity, parser->text_length + strlen(line) + 2, 1,
                parser->err))
        return -1;
    char *end = *text + parser->text_length;
    for (line += strspn(line, BLANKS); *line;) {
        const size_t length = strcspn(line, BLANKS);
        end = mempcpy(end, line, length);
        line += length + strspn(line + length, BLANKS);
        *end++ = *line ? ' ' : '\n';
    }
    *end = 0;
    parser->text_length = (size_t)(end - *text);
    return 0;
}

static int parse_line(circuit_parser *parser, char *line)
{
    line[strcspn(line, "#")] = 0;
    if (keep_statement(parser, line))
        return -1;
    parser->line = parser->rest = line;
    const char *keyword = next_word(parser);
    if (keyword && parse_statement(parser, keyword))
        return -1;
    const char *extra = next_word(parser);
    return extra ? EMD_FAIL(parser->err, EMD_BAD_DATA, "\"%s\" is one word too many", extra) : 0;
}

static int read_line(FILE *in, char *line, emd_error *err)
{
    size_t length = 0;
    for (int c; (c = getc(in)) != EOF && c != '\n'; line[length++] = (char)c) {
        if (c < ' ' && c != '\t' && c != '\r')
            return EMD_FAIL(err, EMD_BAD_DATA, "this is not plain text");
        if (length == EMD_MAX_CIRCUIT_LINE)
            return EMD_FAIL(err, EMD_BAD_DATA, "a line may have %d bytes", EMD_MAX_CIRCUIT_LINE);
    }
    line[length] = 0;
    return 0;
}

static int parse_lines(circuit_parser *parser, FILE *in, const char *name, char *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    emd_error *err = parser->err;
    for (size_t number = 1; !feof(in); number++) {
        const size_t earlier_cells = parser->circuit->cell_count;
        const int status = read_line(in, line, err);
        if (ferror(in))
            return EMD_FAIL_ERRNO(err, name);
        const bool marked = status == 0 && number == 1 && strncmp(line, byte_order_mark, 3) == 0;
        if (status || parse_line(parser, marked ? line + 3 : line)) {
            if (err->cause == EMD_BAD_ARGUMENT)
                err->cause = EMD_BAD_DATA;
            return EMD_FAIL_IN(err, "%s:%zu", name, number);
        }
        if (parser->circuit->cell_count > earlier_cells)
            remark_on_units(parser, &parser->circuit->cells[earlier_cells], number);
    }
    if (parser->circuit->cell_count == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: the circuit has no cells", name);
    return 0;
}

emd_circuit_file *emd_circuit_read(FILE *in, const char *name, const char *folder, emd_error *err)
{
    emd_circuit_file *file = allocate(1, sizeof *file, err);
    if (!file)
        return NULL;
    circuit_parser parser = {.file = file, .circuit = &file->circuit, .folder = folder, .err = err};
    file->circuit.cells = allocate(EMD_MAX_CELLS, sizeof(emd_cell), err);
    file->circuit.currents = allocate(EMD_MAX_CELLS, sizeof(double), err);
    file->circuit.conditions = parser.conditions = allocate(1, sizeof(emd_conditions), err);
    if (parser.conditions)
        *parser.conditions = emd_default_conditions;
    parser.connected = allocate(EMD_MAX_CELLS, EMD_MAX_CELLS, err);
    parser.noise_counts = allocate(EMD_MAX_CELLS, sizeof(size_t), err);
    char *line = allocate(EMD_MAX_CIRCUIT_LINE + 1, 1, err);
    file->name = copy_text(name, strlen(name), err);
    const bool allocated = file->circuit.cells && file->circuit.currents && parser.conditions &&
                           parser.connected && parser.noise_counts && line && file->name;
    if (!allocated || parse_lines(&parser, in, name, line)) {
        emd_circuit_file_free(file);
        file = NULL;
    }
    free(parser.connected);
    free(parser.noise_counts);
    free(line);
    return file;
}

void emd_circuit_file_free(emd_circuit_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->circuit.input_count; i++)
        if (file->circuit.inputs[i].kind == EMD_WAVEFORM)
            free(file->circuit.inputs[i].waveform.points);
    if (file->circuit.conditions)
        free((void *)file->circuit.conditions->channels);
    free((void *)file->circuit.conditions);
    free(file->circuit.cells);
    free(file->circuit.connections);
    free(file->circuit.inputs);
    free(file->circuit.currents);
    free(file->statements);
    free(file->name);
    free(file);
}
