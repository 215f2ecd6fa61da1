#include <emd/progress.h>

void emd_progress_add(emd_progress *progress, double share)
{
    if (!progress)
        return;
#pragma omp critical(progress)
    {
        progress->done += share;
        progress->report(progress->context, progress->done);
    }
}
