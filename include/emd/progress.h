/* How long calls tell their caller how far they are. */
#ifndef EMD_PROGRESS_H
#define EMD_PROGRESS_H

typedef struct {
    /* Called from any thread, but from one at a time, with the share of the work done. */
    void (*report)(void *context, double done);
    void *context;
    double done;
} emd_progress;

/* Add a share of the whole work (1 in all) and report the sum. `progress` may be NULL. */
void emd_progress_add(emd_progress *progress, double share);

#endif
