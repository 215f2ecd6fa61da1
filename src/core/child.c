#include "core/child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

pid_t child_start(const char *const *argv, char *const *environment, const int streams[3],
                  emd_error *err)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    for (int i = 0; !failure && i < 3; i++)
        failure = streams[i] < 0
                      ? posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0)
                      : posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = -1;
    if (!failure)
        failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? EMD_FAIL(err, EMD_SYSTEM, "%s could not be started: %s", argv[0],
                              strerror(failure))
                   : child;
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
