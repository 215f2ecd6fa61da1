/* An output file that appears whole or not at all. A process has one at most. */
#ifndef CLI_REPLACE_H
#define CLI_REPLACE_H

#include <emd/error.h>
#include <stdbool.h>
#include <stdio.h>

/* Is `path` written to as it is, and never replaced? So are a device, a pipe, a descriptor's name
 * such as /dev/stdout, and a file to which standard output or error is being appended. */
bool replace_is_stream(const char *path);

/* Fail now if `path` could not be written later. With `in_place`, an existing file will be written
 * itself, so its folder need not be writable. */
int replace_check(const char *path, bool in_place, emd_error *err) EMD_MUST_USE;

/* Open such a stream, or else a temporary file beside `path`, which an early end removes. */
FILE *replace_begin(const char *path, emd_error *err) EMD_MUST_USE;

/* Close `out`, which may be any stream. With `keep`, put the temporary file in place once it is on
 * the disk, or return -1 with errno set if anything was not written. Otherwise remove it. */
int replace_end(FILE *out, bool keep);

#endif
