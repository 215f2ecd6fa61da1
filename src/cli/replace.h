/* An output file that appears whole or not at all. A process has one at most. */
#ifndef CLI_REPLACE_H
#define CLI_REPLACE_H

#include <emd/error.h>
#include <stdbool.h>
#include <stdio.h>

/* Open a temporary file beside `path`, which a fatal signal removes. A device or a pipe is
 * opened as it is. */
FILE *replace_begin(const char *path, emd_error *err) EMD_MUST_USE;

/* After the stream is closed, put the file in place or remove it. Returns -1 with errno set if
 * it could not be put in place. */
int replace_end(bool keep);

#endif
