/* Loops over tasks that may fail. */
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>

typedef int task_function(void *context, size_t index, emd_error *err);

/* Run tasks 0 to count - 1, on all threads if `threaded`. Starting those takes a millisecond or
 * two, which a small job never repays. After a failure later tasks are skipped, and the error is
 * that of the earliest task to fail, whatever the threads. */
int run_tasks(size_t count, bool threaded, task_function *task, void *context, emd_error *err)
    EMD_MUST_USE;

/* The same over [0, n) in blocks, whose bounds do not depend on the threads. Those are used from
 * THREADED_ITEMS on. */
typedef int block_function(void *context, size_t first, size_t count, emd_error *err);
int run_blocks(size_t n, block_function *block, void *context, emd_error *err) EMD_MUST_USE;

/* Two sums over an array, or two maxima, given two constants. A long array is cut into slices that
 * do not depend on the threads, and their results are combined in order. */
typedef struct {
    double first, second;
} totals;
typedef totals slice_function(size_t n, const double *x, double a, double b);
typedef enum { SUMS, MAXIMA } combination;
totals run_slices(combination how, slice_function *slice, size_t n, const double *x, double a,
                  double b);

enum { BLOCK_ITEMS = 1 << 13, THREADED_ITEMS = 1 << 16 };

#endif
