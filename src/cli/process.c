/* Setting up a filter's process, whatever its caller left it with. */
#include "cli/cli.h"

#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <omp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A closed standard stream would give its number to the next file opened, and messages could then
 * land in the output. /dev/null holds its place, opened the wrong way so that using it still fails.
 */
static void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            exit(EXIT_FAILURE);
}

/* OpenMP takes any OMP_NUM_THREADS on trust, and takes a list to ask for teams within teams. */
static void limit_threads(void)
{
    const int threads = omp_get_max_threads(), cores = omp_get_num_procs();
    if (threads < 1 || threads > EMD_MAX_THREADS)
        omp_set_num_threads(cores < EMD_MAX_THREADS ? cores : EMD_MAX_THREADS);
    omp_set_max_active_levels(1);
}

static bool is_pipe(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* An idle OpenMP thread spins for milliseconds, which in a pipeline takes a core from the other
 * filters and can add half to the time. OpenMP reads the remedy only as it is loaded, hence the
 * restart. If that fails, the filter runs as it is. */
static void spin_less_in_a_pipeline(const char *name, char **argv)
{
    if (!getenv("EMD_RESTARTED")) {
        const bool piped = is_pipe(STDIN_FILENO) || is_pipe(STDOUT_FILENO);
        const bool user_chose =
            getenv("OMP_WAIT_POLICY") || getenv("GOMP_SPINCOUNT") || getenv("KMP_BLOCKTIME");
        /* A bound thread has one core, which is all that the new program would inherit. */
        const bool bound = omp_get_proc_bind() != omp_proc_bind_false;
        const char *slash = strrchr(argv[0], '/');
        const bool has_own_name = strcmp(slash ? slash + 1 : argv[0], name) == 0;
        if (!piped || user_chose || bound || !has_own_name || omp_get_max_threads() == 1)
            return;
        if (setenv("EMD_RESTARTED", "1", 1) == 0 && setenv("GOMP_SPINCOUNT", "1000", 1) == 0 &&
            setenv("KMP_BLOCKTIME", "0", 1) == 0)
            execvp(argv[0], argv);
    }
    /* OpenMP has read them by now, and the user's commands must not. */
    unsetenv("EMD_RESTARTED");
    unsetenv("GOMP_SPINCOUNT");
    unsetenv("KMP_BLOCKTIME");
}

void cli_prepare_process(const char *name, char **argv)
{
    hold_closed_streams();
    limit_threads();
    spin_less_in_a_pipeline(name, argv);
    gsl_set_error_handler_off();
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write, with a message */
}
