/* Text that grows by pieces. The first failure is kept and ends the writing, so one check of
 * `failure` at the end is enough. */
#ifndef STUDY_PROSE_H
#define STUDY_PROSE_H

#include <emd/error.h>
#include <stddef.h>

/* All zeros is the empty text. */
typedef struct {
    char *text;
    size_t length, capacity;
    emd_error failure;
} prose;

void prose_add(prose *out, const char *format, ...) EMD_PRINTF(2, 3);

/* What goes before item `index` in a list of `count`: nothing, a comma or "and". */
const char *list_joint(size_t index, size_t count);

/* The text so far, for free(), or NULL after a failure. `out` is then empty again. */
char *prose_take(prose *out);

#endif
