/* Which of CmdStan's output files are the chains of one run. */
#ifndef EMD_STAN_H
#define EMD_STAN_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>

EMD_BEGIN_DECLS

typedef struct {
    size_t first;       /* the first file of its run; itself if it is no Stan file */
    size_t name_length; /* in a first file: how much of its base name the run's files share */
    bool repeats_id;    /* only its chain id keeps it out of an earlier run */
} emd_stan_file;

/* Files are one run if their headers give the same model, data and method, and distinct chain ids.
 * A path that is NULL, or is not that of a regular file, stands alone and is not read. */
int emd_stan_group(size_t count, const char *const *paths, emd_stan_file *files, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
