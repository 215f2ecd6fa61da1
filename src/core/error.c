#include <emd/error.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Messages quote users' text, which must neither break the line nor steer the terminal. */
static void hide_control_characters(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            *text = '?';
}

void emd_error_set(emd_error *err, emd_cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    hide_control_characters(err->message);
    err->cause = cause;
    err->settings = NULL;
}

void emd_error_from_errno(emd_error *err, const char *what)
{
    const emd_cause cause = errno == EPIPE    ? EMD_CLOSED_PIPE
                            : errno == ENOMEM ? EMD_NO_MEMORY
                                              : EMD_SYSTEM;
    emd_error_set(err, cause, "%s: %s", what, strerror(errno));
}

void emd_error_prefix(emd_error *err, const char *format, ...)
{
    const emd_error inner = *err;
    char place[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    emd_error_set(err, inner.cause, "%s: %s", place, inner.message);
    err->settings = inner.settings;
}
