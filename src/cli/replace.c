#include "cli/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Where a path leads. */
typedef struct {
    char path[PATH_MAX]; /* with links followed, so that their target is replaced and they stay */
    int descriptor;      /* the open descriptor that it stands for, or -1 */
    bool exists;
    struct stat status;
} destination;

/* Global, for the signal handler. */
static char temporary[PATH_MAX + 16], target[PATH_MAX];

/* The length of a path up to and including its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* N for /dev/fd/N, by whatever way that folder is reached; else -1. */
static int descriptor_named(const char *path)
{
    const char *name = path + folder_length(path);
    if (!*name || name[strspn(name, "0123456789")] || strlen(name) > 9)
        return -1;
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    struct stat found, descriptors;
    if (stat(folder, &found) != 0 || stat("/dev/fd", &descriptors) != 0)
        return -1;
    return same_file(&found, &descriptors) ? (int)strtol(name, NULL, 10) : -1;
}

/* Standard output or error, if it is being appended to this file; else -1. */
static int descriptor_appending_to(const struct stat *file)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat status;
        if (fstat(stream, &status) == 0 && same_file(&status, file) &&
            (fcntl(stream, F_GETFL) & O_APPEND))
            return stream;
    }
    return -1;
}

/* Like the next functions, this fails with errno set. */
static int find_destination(const char *path, destination *to)
{
    to->exists = stat(path, &to->status) == 0;
    if (!to->exists && errno != ENOENT)
        return -1;
    snprintf(to->path, sizeof to->path, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        to->descriptor = descriptor_named(to->path);
        char link[PATH_MAX];
        const ssize_t length = to->descriptor < 0 ? readlink(to->path, link, sizeof link) : -1;
        if (length < 0)
            break;
        const int kept = link[0] == '/' ? 0 : folder_length(to->path);
        if (kept + length >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        memcpy(to->path + kept, link, (size_t)length);
        to->path[kept + length] = 0;
    }
    if (to->descriptor < 0 && to->exists)
        to->descriptor = descriptor_appending_to(&to->status);
    return 0;
}

static bool is_stream(const destination *to)
{
    return to->descriptor >= 0 || (to->exists && !S_ISREG(to->status.st_mode));
}

bool replace_is_stream(const char *path)
{
    destination to;
    return find_destination(path, &to) == 0 && is_stream(&to);
}

static int check_permission(const char *path, const destination *to)
{
    if (to->descriptor >= 0) {
        const int flags = fcntl(to->descriptor, F_GETFL);
        errno = EBADF;
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? -1 : 0;
    }
    if (to->exists && S_ISDIR(to->status.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    return to->exists ? access(path, W_OK) : 0;
}

static void remove_temporary(void)
{
    const int cause = errno;
    if (temporary[0])
        unlink(temporary);
    temporary[0] = 0;
    errno = cause;
}

static void remove_and_die(int signal_number)
{
    remove_temporary();
    raise(signal_number);
}

/* OpenMP calls exit() when it cannot start a thread. */
static void remove_on_early_end(void)
{
    atexit(remove_temporary);
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, 0};
    const struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND};
    for (const int *s = signals; *s; s++) {
        struct sigaction before;
        if (sigaction(*s, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*s, &action, NULL);
    }
}

/* Returns its descriptor. It has the permissions of the file that it will replace. */
static int create_temporary(const destination *to)
{
    const mode_t mask = umask(0);
    umask(mask);
    memcpy(target, to->path, sizeof target);
    snprintf(temporary, sizeof temporary, "%.*s.emd-XXXXXX", folder_length(target), target);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        temporary[0] = 0;
    else
        fchmod(descriptor, to->exists ? to->status.st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

int replace_check(const char *path, bool in_place, emd_error *err)
{
    destination to;
    if (find_destination(path, &to) || check_permission(path, &to))
        return EMD_FAIL_ERRNO(err, path);
    if (is_stream(&to) || (in_place && to.exists))
        return 0;
    const int descriptor = create_temporary(&to);
    if (descriptor < 0)
        return EMD_FAIL_ERRNO(err, path);
    close(descriptor);
    remove_temporary();
    return 0;
}

static int open_destination(const char *path)
{
    destination to;
    if (find_destination(path, &to) || check_permission(path, &to))
        return -1;
    /* Opening /dev/stdout again would start at the top of the file behind it. */
    if (to.descriptor >= 0)
        return fcntl(to.descriptor, F_DUPFD_CLOEXEC, 0);
    if (is_stream(&to))
        return open(path, O_WRONLY | O_CLOEXEC);
    remove_on_early_end();
    return create_temporary(&to);
}

FILE *replace_begin(const char *path, emd_error *err)
{
    const int descriptor = open_destination(path);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out)
        emd_error_from_errno(err, path);
    if (!out && descriptor >= 0)
        close(descriptor);
    return out;
}

/* Without the sync, a crash after the renaming could leave an empty file in place of both. A file
 * system that cannot sync says EINVAL. */
static int write_out(FILE *out)
{
    if (fflush(out) != 0 || ferror(out))
        return -1;
    return temporary[0] && fsync(fileno(out)) != 0 && errno != EINVAL ? -1 : 0;
}

int replace_end(FILE *out, bool keep)
{
    if (!keep || write_out(out)) {
        const int cause = errno;
        fclose(out);
        remove_temporary();
        errno = cause;
        return keep ? -1 : 0;
    }
    if (fclose(out) != 0 || (temporary[0] && rename(temporary, target) != 0)) {
        remove_temporary();
        return -1;
    }
    temporary[0] = 0;
    return 0;
}
