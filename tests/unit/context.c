#include "core/context.h"
#include "check.h"

#include <omp.h>

static bool note_until_half(void *data, double done)
{
    *(double *)data = done;
    return done < 0.5;
}

Test(context, steps_add_up_to_the_job_until_it_is_cancelled)
{
    emd_error err;
    double done = 0;
    emd_context job = {.seed = 7, .progress = note_until_half, .data = &done};
    emd_context half = emd_context_step(&job, 0.5), eighth = emd_context_step(&half, 0.25);
    cr_assert_eq(eighth.seed, 7);
    assert_ok(emd_context_advance(&eighth, 1, &err));
    assert_near(done, 0.125, 0);
    assert_fails(emd_context_advance(&half, 0.75, &err), "cancelled");
    cr_assert_eq(err.cause, EMD_CANCELLED);
    assert_fails(emd_context_advance(&job, 0.25, &err), "cancelled");
    assert_near(done, 0.5, 0);
}

Test(context, its_threads_last_for_one_block)
{
    omp_set_num_threads(3);
    {
        USE_THREADS_OF(&(emd_context){.threads = 5});
        cr_assert_eq(omp_get_max_threads(), 5);
    }
    cr_assert_eq(omp_get_max_threads(), 3);
}
