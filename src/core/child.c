#include "core/child.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t spawn(const char *const *argv, char *const *environment, const int streams[3],
                   short flags, emd_error *err)
{
    pid_t child = -1;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        goto done;
    if ((failure = posix_spawn_file_actions_init(&actions)))
        goto free_attributes;
    failure = posix_spawnattr_setflags(&attributes, flags);
    for (int i = 0; !failure && i < 3; i++)
        failure = streams[i] < 0
                      ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0)
                      : posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!failure) {
#pragma omp critical(spawning)
        failure =
            posix_spawnp(&child, argv[0], &actions, &attributes, (char *const *)argv, environment);
    }
    posix_spawn_file_actions_destroy(&actions);
free_attributes:
    posix_spawnattr_destroy(&attributes);
done:
    errno = failure;
    return failure ? EMD_FAIL(err, EMD_SYSTEM, "%s could not be started: %s", argv[0],
                              strerror(failure))
                   : child;
}

/* No child starts between the making of the pipe and the marking of its ends. */
int child_pipe(int ends[2], emd_error *err)
{
    int status = 0;
#pragma omp critical(spawning)
    if (pipe(ends) == 0) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    } else {
        status = EMD_FAIL_ERRNO(err, "pipe");
    }
    return status;
}

pid_t child_start(const char *const *argv, char *const *environment, const int streams[3],
                  emd_error *err)
{
    return spawn(argv, environment, streams, 0, err);
}

int child_wait(pid_t child, const char *what, emd_error *err)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return EMD_FAIL_ERRNO(err, what);
    if (WIFSIGNALED(status))
        return EMD_FAIL(err, EMD_SYSTEM, "%s was ended by signal %d", what, WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return EMD_FAIL(err, EMD_SYSTEM, "%s failed with status %d", what, WEXITSTATUS(status));
    return 0;
}

/* The guard is told the group, and then waits for the end of its input, which comes only if we
 * die. So it works for any signal, SIGKILL included, and needs no handler in the caller.
 * Descendants such as timeout(1) lead groups of their own, which are found by their ancestry. */
static const char guard_script[] =
    "read -r group || exit\n"
    "read -r nothing\n"
    "others=$(ps -A -o pid= -o ppid= -o pgid= | awk -v group=$group '\n"
    "    { parent[$1] = $2; group_of[$1] = $3 }\n"
    "    END { for (leader in group_of) if (group_of[leader] == leader + 0)\n"
    "        for (p = parent[leader]; p > 1 && p in parent; p = parent[p])\n"
    "            if (group_of[p] == group) { print \"-\" leader; break } }')\n"
    "kill -s TERM -- -$group $others\n"
    "kill -s CONT -- -$group $others\n"
    "sleep 2\n"
    "kill -s KILL -- -$group $others\n";

/* Outside the terminal's own group, reading it would stop the command for ever. Now that fails. */
static const char preamble[] = "trap '' TTIN TTOU; ";

static int start_guard(child_group *group, emd_error *err)
{
    int ends[2];
    if (child_pipe(ends, err))
        return -1;
    group->lifeline = ends[1];
    group->guard = spawn((const char *const[]){"/bin/sh", "-c", guard_script, NULL}, environ,
                         (const int[]){ends[0], -1, -1}, POSIX_SPAWN_SETPGROUP, err);
    close(ends[0]);
    if (group->guard >= 0)
        return 0;
    close(group->lifeline);
    return -1;
}

static void dismiss_guard(const child_group *group)
{
    kill(group->guard, SIGKILL);
    while (waitpid(group->guard, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(group->lifeline);
}

int child_group_start(child_group *group, const char *command, char *const *environment,
                      const int streams[3], emd_error *err)
{
    int status = -1;
    char *script = allocate(sizeof preamble + strlen(command), 1, err);
    if (!script || start_guard(group, err))
        goto done;
    stpcpy(stpcpy(script, preamble), command);
    group->shell = spawn((const char *const[]){"/bin/sh", "-c", script, NULL}, environment, streams,
                         POSIX_SPAWN_SETPGROUP, err);
    if (group->shell < 0) {
        dismiss_guard(group);
        goto done;
    }
    dprintf(group->lifeline, "%ld\n", (long)group->shell);
    status = 0;
done:
    free(script);
    return status;
}

int child_group_wait(child_group *group, const char *what, emd_error *err)
{
    const int status = child_wait(group->shell, what, err);
    dismiss_guard(group);
    return status;
}
