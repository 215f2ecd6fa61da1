/* Running another program. */
#ifndef CORE_CHILD_H
#define CORE_CHILD_H

#include <emd/error.h>
#include <sys/types.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

/* pipe(), with ends that a child gets only as its standard streams. */
int child_pipe(int ends[2], emd_error *err) EMD_MUST_USE;

/* Start argv[0], found on the PATH, with three descriptors as its standard streams; -1 stands for
 * /dev/null. Returns its process, or -1. */
pid_t child_start(const char *const *argv, char *const *environment, const int streams[3],
                  emd_error *err) EMD_MUST_USE;

/* Wait for it. Unless it exits with 0, fail with a message about `what`. */
int child_wait(pid_t child, const char *what, emd_error *err) EMD_MUST_USE;

/* A shell command in a process group of its own, which cannot outlive this process. */
typedef struct {
    pid_t shell, guard;
    int lifeline; /* the guard reads this pipe, and ends the group if it closes */
} child_group;

/* Start the command as child_start() would. On success it needs child_group_wait(). */
int child_group_start(child_group *group, const char *command, char *const *environment,
                      const int streams[3], emd_error *err) EMD_MUST_USE;

/* As child_wait(). */
int child_group_wait(child_group *group, const char *what, emd_error *err) EMD_MUST_USE;

#endif
