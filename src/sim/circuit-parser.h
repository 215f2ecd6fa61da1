/* The state of reading a circuit file, and the words of its current line. */
#ifndef SIM_CIRCUIT_PARSER_H
#define SIM_CIRCUIT_PARSER_H

#include "sim/circuit.h"
#include "sim/conditions.h"

#define BLANKS " \t\r"

typedef struct {
    emd_circuit_file *file;
    emd_circuit *circuit;       /* the file's */
    emd_conditions *conditions; /* the circuit's */
    emd_own_channel *channels;  /* the conditions' */
    const char *folder;
    char *line, *rest;
    emd_error *err;
    size_t channel_capacity, connection_capacity, input_capacity, text_length, text_capacity,
        waveform_points;
    unsigned char *connected; /* for each ordered pair of cells, a bit for each kind */
    size_t *noise_counts;     /* for each cell, the noises that have been named after it */
    bool has_variant, has_temperature;
} circuit_parser;

/* The line's next word, or NULL at its end. */
char *next_word(circuit_parser *parser);

/* The same, but its absence is an error that names `what`. */
char *expect_word(circuit_parser *parser, const char *what);

/* Read a number in [low, high]. `text` may be the NULL of a failed expect_word(). */
int parse_number(circuit_parser *parser, const char *what, const char *text, double low,
                 double high, double *value) EMD_MUST_USE;

/* Refuse a name that is not a letter and then letters, digits and _, or does not fit in `size`. */
int check_spelling(const char *what, const char *name, size_t size, emd_error *err) EMD_MUST_USE;

/* Each reads what follows its statement's first word. */
int parse_input(circuit_parser *parser) EMD_MUST_USE;
int parse_temperature(circuit_parser *parser) EMD_MUST_USE;
int parse_q10(circuit_parser *parser) EMD_MUST_USE;
int parse_reversal(circuit_parser *parser) EMD_MUST_USE;
int parse_channel(circuit_parser *parser) EMD_MUST_USE;
int parse_gate(circuit_parser *parser) EMD_MUST_USE;

#endif
