#ifndef CORE_TEMPORARY_H
#define CORE_TEMPORARY_H

#include <emd/error.h>
#include <stdio.h>

/* A nameless file to write and read back, for fclose(); or NULL. Unlike tmpfile()'s it lies in
 * TMPDIR, which on a cluster is where the room is. */
FILE *temporary_open(emd_error *err) EMD_MUST_USE;

/* Go back to its start to read it. Fails if anything written to it was lost. */
int temporary_rewind(FILE *file, emd_error *err) EMD_MUST_USE;

/* Describe errno as a failure of such a file, and return -1. */
int temporary_fail(emd_error *err);

#endif
