/* Experiments read from a table of losses, a few at a time. */
#include <emd/calibrate.h>

#include "core/context.h"
#include "core/memory.h"
#include "emd/candidates.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MODEL, SOURCE, LOSS, EXPERIMENT };
enum { HELD_PER_THREAD = 8 };

typedef struct {
    const emd_calibration *calibration;
    int (*wanted)(void *data, uint64_t number, emd_error *err);
    emd_context context;
    size_t count, capacity;
    emd_experiment *held;
    double current; /* the number in the last row */
    bool keeps_current;
} backlog;

/* To emd_calibrate() the experiments in hand are numbered from 0; here they get their own. */
static int hand_over(const void *context, size_t count, emd_experiment *experiments, emd_error *err)
{
    const backlog *s = context;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        emd_experiment *held = &s->held[experiments[i].number];
        experiments[i] = *held;
        held->losses = (emd_loss_table){0};
    }
    return 0;
}

static int judge_held(backlog *s, emd_error *err)
{
    const emd_design design = {.simulate = hand_over, .context = s, .batch = 1};
    const int status = emd_calibrate(s->calibration, &design, 0, 1, s->count, &s->context, err);
    while (s->count > 0)
        emd_loss_table_free(&s->held[--s->count].losses);
    return status;
}

static int begin_experiment(backlog *s, const emd_reader *reader, double number, size_t line,
                            emd_error *err)
{
    if (number < 0 || number > 0x1p53 || number != floor(number))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: column \"experiment\": %g is not a whole number from 0 up",
                        emd_reader_file(reader), line, number);
    s->current = number;
    s->keeps_current = false;
    const int answer = s->wanted(s->calibration->data, (uint64_t)number, err);
    if (answer <= 0)
        return answer;
    if (s->count == s->capacity && judge_held(s, err))
        return -1;
    s->held[s->count++] = (emd_experiment){
        .number = (uint64_t)number, .seed = emd_experiment_seed(s->context.seed, (uint64_t)number)};
    s->keeps_current = true;
    return 0;
}

static int take_rows(backlog *s, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    const double *numbers = rows->cells + EXPERIMENT;
    for (size_t first = 0, stop = 0; first < rows->count; first = stop) {
        const double number = numbers[first * rows->width];
        while (stop < rows->count && numbers[stop * rows->width] == number)
            stop++;
        if (number != s->current && begin_experiment(s, reader, number, rows->lines[first], err))
            return -1;
        if (s->keeps_current &&
            loss_table_add_rows(&s->held[s->count - 1].losses, reader, first, stop, LOSS, 0, err))
            return -1;
    }
    return 0;
}

int emd_calibrate_table(const emd_calibration *calibration, emd_reader *reader,
                        int (*wanted)(void *data, uint64_t number, emd_error *err),
                        emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "loss", EMD_FINITE, err) ||
        emd_reader_select_named(reader, "experiment", EMD_FINITE, err))
        return -1;
    backlog s = {calibration, wanted, emd_context_step(context, 0),
                 .capacity = HELD_PER_THREAD * (size_t)omp_get_max_threads(), .current = NAN};
    s.held = allocate(s.capacity, sizeof *s.held, err);
    if (!s.held)
        return -1;
    int status = emd_reader_next(reader, err);
    while (status > 0)
        status = take_rows(&s, reader, err) ? -1 : emd_reader_next(reader, err);

    /* After bad input the experiment being read is in doubt, but those before it are whole. */
    if (status && s.keeps_current)
        emd_loss_table_free(&s.held[--s.count].losses);
    if (judge_held(&s, err))
        status = -1;
    free(s.held);
    return status;
}
