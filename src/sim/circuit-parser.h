/* The state of reading a circuit file, and the words of its current line. */
#ifndef SIM_CIRCUIT_PARSER_H
#define SIM_CIRCUIT_PARSER_H

#include "sim/circuit.h"

#define BLANKS " \t\r"

typedef struct {
    emd_circuit_file *file;
    emd_circuit *circuit; /* the file's */
    const char *folder;
    char *rest; /* of the line */
    emd_error *err;
    size_t connection_capacity, input_capacity, text_length, text_capacity, waveform_points;
    unsigned char *connected; /* for each ordered pair of cells, a bit for each kind */
    size_t *noise_counts;     /* for each cell, the noises that have been named after it */
    bool has_variant;
} circuit_parser;

/* The line's next word, or NULL at its end. */
char *next_word(circuit_parser *parser);

/* The same, but its absence is an error that names `what`. */
char *expect_word(circuit_parser *parser, const char *what);

/* Read a number in [low, high]. `text` may be the NULL of a failed expect_word(). */
int parse_number(circuit_parser *parser, const char *what, const char *text, double low,
                 double high, double *value) EMD_MUST_USE;

/* Read what follows the word "input" in a statement "input CELLS KIND ...". */
int parse_input(circuit_parser *parser) EMD_MUST_USE;

#endif
