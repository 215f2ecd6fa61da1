#include "model/schedule.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

static const emd_column *input_column(const formula *program, const emd_table *table, size_t input)
{
    return emd_table_column(table, program->model->inputs[input]);
}

static int compare_stops(const void *left, const void *right)
{
    const stop *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

static int number_groups(const emd_column *column, size_t rows, stop *stops, emd_error *err)
{
    level_list groups = {0};
    int status = 0;
    for (size_t i = 0; status == 0 && i < rows; i++)
        status = levels_add(&groups, level_of_row(column, i), err);
    for (size_t i = 0; status == 0 && i < rows; i++)
        levels_find(&groups, level_of_row(column, i), &stops[i].group);
    levels_free(&groups);
    return status;
}

static int sort_rows(const formula *program, const emd_table *table, stop *stops, emd_error *err)
{
    const equations *system = program->system;
    const emd_column *times = input_column(program, table, system->time_input);
    for (size_t i = 0; i < table->rows; i++) {
        stops[i] = (stop){.time = times->values[i], .row = i};
        if (!(stops[i].time >= system->start_time && isfinite(stops[i].time)))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "line %zu: column \"%.100s\": %.15g is not a time from the start, "
                            "%.15g, onwards",
                            emd_table_line(table, i), times->name, stops[i].time,
                            system->start_time);
    }
    if (system->has_groups &&
        number_groups(input_column(program, table, system->group_input), table->rows, stops, err))
        return -1;
    qsort(stops, table->rows, sizeof *stops, compare_stops);
    return 0;
}

/* Flag the rows at which this input takes a new value. */
static int flag_changes(const emd_table *table, const emd_column *input, const stop *stops,
                        size_t *flags, emd_error *err)
{
    for (const stop *s = stops + 1; s < stops + table->rows; s++) {
        if (s->group != s[-1].group || input->values[s->row] == input->values[s[-1].row])
            continue;
        if (s->time == s[-1].time)
            return EMD_FAIL_FOR("group", err, EMD_BAD_DATA,
                                "lines %zu and %zu have the same time but differ in \"%.100s\", "
                                "so they need a group each",
                                emd_table_line(table, s[-1].row), emd_table_line(table, s->row),
                                input->name);
        flags[s->row] = 1;
    }
    return 0;
}

/* Keep each group's first row and the flagged ones, whose flags give way to their stops. */
static void keep_flagged(size_t rows, size_t *flags, schedule *made)
{
    for (size_t i = 0; i < rows; i++) {
        const stop next = made->stops[i];
        const bool is_first = next.group == made->group_count;
        if (is_first)
            made->group_starts[made->group_count++] = made->count;
        if (is_first || flags[next.row]) {
            flags[next.row] = made->count;
            made->stops[made->count++] = next;
        }
    }
    made->group_starts[made->group_count] = made->count;
}

int schedule_make(const formula *program, const emd_predictor_setup *setup, const bool *drives,
                  schedule *made, emd_error *err)
{
    const emd_table *table = setup->table;
    *made = (schedule){.stops = allocate(table->rows, sizeof(stop), err),
                       .group_starts = allocate(table->rows + 1, sizeof(size_t), err),
                       .stop_of = allocate(setup->count, sizeof(size_t), err)};
    size_t *flags = allocate(table->rows, sizeof *flags, err);
    int status = -1;
    if (!made->stops || !made->group_starts || !made->stop_of || !flags)
        goto done;
    if (sort_rows(program, table, made->stops, err))
        goto done;
    for (size_t c = 0; c < program->model->input_count; c++)
        if (drives[c] &&
            flag_changes(table, input_column(program, table, c), made->stops, flags, err))
            goto done;
    for (size_t i = 0; i < setup->count; i++)
        flags[setup->rows ? setup->rows[i] : i] = 1;
    keep_flagged(table->rows, flags, made);
    for (size_t i = 0; i < setup->count; i++)
        made->stop_of[i] = flags[setup->rows ? setup->rows[i] : i];
    status = 0;
done:
    free(flags);
    return status;
}

void schedule_free(schedule *plan)
{
    free(plan->stops);
    free(plan->group_starts);
    free(plan->stop_of);
}
