/* measure [--gain] COMMAND: time a shell command on one thread, dropping its output.
 *
 * Prints the wall time and CPU time (s) of the fastest run, and the peak memory (MB). With --gain,
 * each round also runs it on two threads and, if it is long, as two copies at once, which shows
 * what the machine's second core is worth. Then follow the fastest time on two threads, and the
 * median gains of those two over the same round's single run; 0 if there were no copies. */
#include <fcntl.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROUNDS = 21 };
static const double long_job = 0.9, enough = 2; /* seconds */

typedef struct {
    double wall, cpu, peak;
} cost;

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static cost run(const char *command, const char *threads, int copies)
{
    setenv("OMP_NUM_THREADS", threads, 1);
    setenv("OPENBLAS_NUM_THREADS", threads, 1);
    const double start = omp_get_wtime();
    for (int i = 0; i < copies; i++)
        if (fork() == 0) {
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
            _exit(127);
        }
    struct rusage usage = {0};
    for (int i = 0, status; i < copies; i++)
        if (wait3(&status, 0, &usage) < 0 || status != 0) {
            fprintf(stderr, "measure: failed: %s\n", command);
            exit(1);
        }
    return (cost){omp_get_wtime() - start, seconds(usage.ru_utime) + seconds(usage.ru_stime),
                  (double)usage.ru_maxrss * 1024 / 1e6};
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3)
        return 2;
    const char *command = argv[argc - 1];
    const bool compares = argc == 3;
    cost best = {.wall = INFINITY};
    double best_of_two = INFINITY, peak = 0, spent = 0, gains[MOST_ROUNDS], ceilings[MOST_ROUNDS];
    size_t rounds = 0, pairs = 0;
    for (; rounds < (compares ? 5 : 3) || (rounds < MOST_ROUNDS && spent < enough); rounds++) {
        const cost one = run(command, "1", 1), two = compares ? run(command, "2", 1) : one;
        best = one.wall < best.wall ? one : best;
        best_of_two = fmin(best_of_two, two.wall);
        peak = fmax(peak, fmax(one.peak, two.peak));
        gains[rounds] = one.wall / two.wall;
        if (compares && best.wall > long_job)
            ceilings[pairs++] = 2 * one.wall / run(command, "1", 2).wall;
        spent += one.wall;
    }
    printf("%.6f %.6f %.1f %.6f %.2f %.2f\n", best.wall, best.cpu, peak, best_of_two,
           gsl_stats_median(gains, 1, rounds),
           pairs == rounds ? gsl_stats_median(ceilings, 1, pairs) : 0);
    return 0;
}
