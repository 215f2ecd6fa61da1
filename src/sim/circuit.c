#include "sim/circuit.h"

#include <string.h>

const char *const emd_connection_names[] = {"glutamate", "acetylcholine", "gap", NULL};

int index_among(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

int check_range(const char *what, double value, double low, double high, emd_error *err)
{
    if (value >= low && value <= high)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA, "%s must be from %g to %g, not %g", what, low, high, value);
}

int normalise_connection(emd_connection *connection, emd_error *err)
{
    const size_t from = connection->from, to = connection->to;
    if (connection->kind != EMD_GAP || from < to)
        return 0;
    connection->from = to;
    connection->to = from;
    return from == to ? EMD_FAIL(err, EMD_BAD_DATA, "a gap junction needs two different cells") : 0;
}

int emd_circuit_find(const emd_circuit *circuit, const char *name, size_t *cell, emd_error *err)
{
    for (*cell = 0; *cell < circuit->cell_count; ++*cell)
        if (strcmp(circuit->cells[*cell].name, name) == 0)
            return 0;
    return EMD_FAIL(err, EMD_BAD_DATA, "no cell \"%s\" has been declared", name);
}
