/* How libemd reports failure.
 *
 * A call that can fail takes an emd_error last. It returns 0 or a pointer on success, and -1 or
 * NULL with the error filled in. The library never prints or exits. It calls GSL, whose default
 * handler aborts: call gsl_set_error_handler_off() once at start-up. */
#ifndef EMD_ERROR_H
#define EMD_ERROR_H

#include <emd/macros.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_OK,
    EMD_BAD_DATA,     /* the input is malformed, or the method fails on it */
    EMD_BAD_ARGUMENT, /* a setting is malformed or out of range */
    EMD_NO_MEMORY,
    EMD_SYSTEM,      /* a file or a child process failed */
    EMD_CLOSED_PIPE, /* whoever read the output has gone */
    EMD_CANCELLED    /* through the call's context */
} emd_cause;

typedef struct {
    emd_cause cause;
    char message[1024]; /* one line, such as: losses.tsv:41: column "loss": "x" is not a number */

    /* The names of the settings that could mend it, such as "decimal separator"; or NULL. A program
     * can tell its users how to change them. */
    const char *settings;
} emd_error;

void emd_error_set(emd_error *err, emd_cause cause, const char *format, ...) EMD_PRINTF(3, 4);

/* Describe errno as "what: No such file or directory". */
void emd_error_from_errno(emd_error *err, const char *what);

/* Put a place and ": " before the message. */
void emd_error_prefix(emd_error *err, const char *format, ...) EMD_PRINTF(2, 3);

/* The same three as expressions worth -1, for `return EMD_FAIL(err, ...)`. */
#define EMD_FAIL(...) (emd_error_set(__VA_ARGS__), -1)
#define EMD_FAIL_ERRNO(err, what) (emd_error_from_errno(err, what), -1)
#define EMD_FAIL_IN(...) (emd_error_prefix(__VA_ARGS__), -1)

/* EMD_FAIL() for a failure that those settings, a constant text, could mend. */
#define EMD_FAIL_FOR(names, err, ...)                                                              \
    (emd_error_set(err, __VA_ARGS__), (err)->settings = (names), -1)

EMD_END_DECLS

#endif
