/* Circuits: cells, the connections between them, and the currents injected into them. */
#ifndef EMD_CIRCUIT_H
#define EMD_CIRCUIT_H

#include <emd/conditions.h>
#include <emd/noise.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

EMD_BEGIN_DECLS

/* The limits of circuit files and sweeps. */
#define EMD_MAX_CELLS 1024
#define EMD_MAX_INPUTS 8192 /* that vary in time, counted once for each cell */
#define EMD_MAX_WAVEFORM_POINTS 50000000
#define EMD_MAX_CIRCUIT_LINE 65536 /* bytes */
#define EMD_MAX_CONDUCTANCE 1e4
#define EMD_MAX_STRENGTH 1e7
#define EMD_MAX_CURRENT 1e4

typedef enum { EMD_GLUTAMATE, EMD_ACETYLCHOLINE, EMD_GAP } emd_connection_kind;

/* The kinds' names in order, then NULL. */
extern const char *const emd_connection_names[];

/* A chemical synapse, or a gap junction, which conducts both ways. */
typedef struct {
    emd_connection_kind kind;
    size_t from, to;
    double strength; /* nS, but mS/cm^2 in EMD_RENE2025 */
} emd_connection;

typedef enum {
    EMD_PULSES,
    EMD_WAVEFORM,
    EMD_COLOURED_NOISE,
    EMD_SHARED /* the very current of the input before this one */
} emd_input_kind;

/* `count` pulses that start every `period`, which is at least their width. */
typedef struct {
    double amplitude, start, width, period, count;
} emd_pulses;

/* Straight lines through points whose times never fall, and no current outside them. */
typedef struct {
    size_t count;
    double *points; /* count x 2: time, current */
} emd_waveform;

/* A current into one cell, in uA/cm^2. Positive currents depolarise, and inputs add up. */
typedef struct {
    emd_input_kind kind;
    size_t cell;
    union {
        emd_pulses pulses;
        emd_waveform waveform;
        emd_coloured_noise noise; /* its seed is combined with the circuit's */
    };
} emd_input;

typedef struct {
    size_t cell_count, connection_count, input_count;
    emd_cell *cells;
    emd_connection *connections;
    emd_input *inputs;
    double *currents; /* cell_count constant inputs, or NULL */
    uint64_t seed;
    const emd_conditions *conditions; /* NULL for emd_default_conditions */
} emd_circuit;

int emd_circuit_find(const emd_circuit *circuit, const char *name, size_t *cell, emd_error *err)
    EMD_MUST_USE;

typedef struct {
    emd_circuit circuit; /* not yet thermalised */
    emd_variant variant;
    char *statements; /* a line each, without comments, and with one space between words */
    char *name;       /* for messages. A circuit that a program builds may leave both texts NULL. */
    char remark[256]; /* empty, or a line for the user on conductances that suggest wrong units */
} emd_circuit_file;

/* Read the format of emd-circuit(5). The stream stays the caller's; `name` only labels messages.
 * Tables of currents are sought under `folder`, which is "" or ends with a slash; NULL forbids
 * them. Returns a file for emd_circuit_file_free(), or NULL. */
emd_circuit_file *emd_circuit_read(FILE *in, const char *name, const char *folder, emd_error *err)
    EMD_MUST_USE;
void emd_circuit_file_free(emd_circuit_file *file);

EMD_END_DECLS

#endif
