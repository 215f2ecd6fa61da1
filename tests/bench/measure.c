/* measure COMMAND: print the wall time, CPU time (s) and peak memory (MB) of a shell command.
 * It runs up to 20 times for two seconds, or else three times, and the fastest run counts. */
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static int run(const char *command, struct rusage *usage)
{
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    int status;
    return child > 0 && wait4(child, &status, 0, usage) == child ? status : -1;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    double wall = INFINITY, cpu = 0, peak = 0, spent = 0;
    for (int runs = 0; runs < 3 || (runs < 20 && spent < 2); runs++) {
        struct rusage usage;
        const double start = omp_get_wtime();
        if (run(argv[1], &usage) != 0) {
            fprintf(stderr, "measure: failed: %s\n", argv[1]);
            return 1;
        }
        const double elapsed = omp_get_wtime() - start;
        spent += elapsed;
        peak = fmax(peak, (double)usage.ru_maxrss * 1024 / 1e6);
        if (elapsed < wall) {
            wall = elapsed;
            cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
        }
    }
    printf("%.6f %.6f %.1f\n", wall, cpu, peak);
    return 0;
}
