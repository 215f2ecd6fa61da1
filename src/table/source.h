/* A stream as a window of text. */
#ifndef TABLE_SOURCE_H
#define TABLE_SOURCE_H

#include <emd/error.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char *bytes;
    size_t capacity;
} text_buffer;

typedef struct {
    FILE *in;
    char *name;
    text_buffer buffer;
    char *text, *end; /* what is not yet consumed; zeros follow, for loads that overshoot */
    size_t line;      /* the number of the line at `text` */
    bool at_end;      /* nothing is left in the stream, and the window ends with a newline */
    bool old_mac;     /* lines end in a bare carriage return, which the window shows as a newline */
} source;

/* Read until the window holds `size` bytes or the stream ends. The window may move. */
int source_fill(source *in, size_t size, emd_error *err) EMD_MUST_USE;

/* Exchange the buffer for the caller's, so that what has been consumed stays where it is. */
int source_hand_over(source *in, text_buffer *other, emd_error *err) EMD_MUST_USE;

/* Double a window that is too small for a line, up to the limit on their length. */
int source_widen(source *in, emd_error *err) EMD_MUST_USE;

size_t count_bytes(const char *text, const char *end, char byte);

#endif
