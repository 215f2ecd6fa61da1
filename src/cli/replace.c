#include "cli/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Global, for the signal handler. */
static char temporary[PATH_MAX + 16], target[PATH_MAX];

static void remove_and_die(int signal_number)
{
    unlink(temporary);
    raise(signal_number);
}

static void remove_on_signals(void)
{
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, 0};
    const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND};
    for (const int *s = signals; *s; s++) {
        struct sigaction before;
        if (sigaction(*s, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*s, &action, NULL);
    }
}

/* A link's target is replaced, not the link, and it keeps its permissions. */
static FILE *open_temporary(const char *path, const struct stat *existing)
{
    const mode_t mask = umask(0);
    umask(mask);
    if (existing ? access(path, W_OK) != 0 || !realpath(path, target)
                 : snprintf(target, sizeof target, "%s", path) >= (int)sizeof target)
        return NULL;
    const char *slash = strrchr(target, '/');
    snprintf(temporary, sizeof temporary, "%.*s.emd-XXXXXX", slash ? (int)(slash + 1 - target) : 0,
             target);
    remove_on_signals();
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        temporary[0] = 0;
        return NULL;
    }
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "w");
}

FILE *replace_begin(const char *path, emd_error *err)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    FILE *out = exists && !S_ISREG(status.st_mode) ? fopen(path, "we")
                                                   : open_temporary(path, exists ? &status : NULL);
    if (!out)
        emd_error_from_errno(err, path);
    return out;
}

int replace_end(bool keep)
{
    if (!temporary[0] || (keep && rename(temporary, target) == 0))
        return 0;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return keep ? -1 : 0;
}
