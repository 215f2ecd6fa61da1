#include "sim/stimulus.h"

#include "core/memory.h"
#include "core/vector.h"

#include <emd/random.h>
#include <stdlib.h>
#include <string.h>

/* The padding spreads the cells' stretches over the sets of the cache. */
enum { STRIDE = STRETCH + 8 };

static double *currents_of(const stimulus *inputs, const network *net, place at)
{
    return inputs->currents + ((size_t)(at.group - net->groups) * LANES + at.lane) * STRIDE;
}

static int open_noise(stimulus *inputs, size_t circuit_count, size_t input_count, emd_error *err)
{
    emd_coloured_noise *processes = allocate(input_count, sizeof *processes, err);
    if (!processes)
        return -1;
    size_t count = 0;
    for (size_t k = 0; k < circuit_count; k++) {
        const emd_circuit *circuit = &inputs->circuits[k];
        for (size_t i = 0; i < circuit->input_count; i++) {
            if (circuit->inputs[i].kind != EMD_COLOURED_NOISE)
                continue;
            emd_coloured_noise *process = &processes[count++];
            *process = circuit->inputs[i].noise;
            process->seed = emd_seed_derive(circuit->seed, "input", "", process->seed);
        }
    }
    if (count)
        inputs->noise = emd_noise_bank_open(count, processes, err);
    free(processes);
    return count && !inputs->noise ? -1 : 0;
}

int stimulus_build(stimulus *inputs, network *net, const emd_circuit *circuits, emd_error *err)
{
    inputs->circuits = circuits;
    size_t input_count = 0;
    for (size_t k = 0; k < net->circuit_count; k++)
        input_count += circuits[k].input_count;
    if (input_count == 0)
        return 0;
    inputs->currents = allocate_aligned(net->group_count * LANES, STRIDE * sizeof(double), err);
    if (!inputs->currents)
        return -1;
    for (size_t k = 0; k < net->circuit_count; k++) {
        for (size_t i = 0; i < circuits[k].input_count; i++) {
            cell_group *group = place_of(net, k, circuits[k].inputs[i].cell).group;
            for (size_t lane = 0; lane < LANES; lane++)
                group->input[lane] = currents_of(inputs, net, (place){group, lane});
        }
    }
    return open_noise(inputs, net->circuit_count, input_count, err);
}

void stimulus_free(stimulus *inputs)
{
    emd_noise_bank_close(inputs->noise);
    free(inputs->currents);
}

INLINE double clamp(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

/* The mean over each step, so that a pulse delivers its whole charge wherever its edges fall. */
VECTORISED static void sample_pulses(const emd_pulses *pulses, double first, double step,
                                     double *restrict signal)
{
    const double start = pulses->start / step, width = pulses->width / step;
    const double period = pulses->period / step, last = pulses->count - 1;
    double begun[STRETCH + 1], part[STRETCH + 1];
#pragma omp simd
    for (int i = 0; i <= STRETCH; i++) {
        const double elapsed = first + i - start;
        begun[i] = clamp(floor(elapsed / period), 0, last);
        part[i] = clamp(elapsed - begun[i] * period, 0, width);
    }
#pragma omp simd
    for (int i = 0; i < STRETCH; i++)
        signal[i] = pulses->amplitude * ((begun[i + 1] - begun[i]) * width + part[i + 1] - part[i]);
}

/* The area under the line between two points (time, current), within [from, to]. */
static double area_within(const double *ends, double from, double to)
{
    const double left = fmax(from, ends[0]), right = fmin(to, ends[2]);
    if (right <= left)
        return 0;
    const double along = ((left + right) / 2 - ends[0]) / (ends[2] - ends[0]);
    return (right - left) * (ends[1] + along * (ends[3] - ends[1]));
}

/* Likewise the mean over each step. */
static void sample_waveform(const emd_waveform *waveform, double first, double step, double *signal)
{
    const double *points = waveform->points;
    size_t line = 0;
    for (size_t beyond = waveform->count; beyond - line > 1;) {
        const size_t middle = line + (beyond - line) / 2;
        if (points[2 * middle] <= first * step)
            line = middle;
        else
            beyond = middle;
    }
    for (int i = 0; i < STRETCH; i++) {
        const double from = (first + i) * step, to = (first + i + 1) * step;
        double area = 0;
        for (; line + 1 < waveform->count; line++) {
            area += area_within(points + 2 * line, from, to);
            if (points[2 * line + 2] > to)
                break;
        }
        signal[i] = area / (to - from);
    }
}

VECTORISED static void add_signal(const double *signal, double *restrict currents)
{
#pragma omp simd
    for (int i = 0; i < STRETCH; i++)
        currents[i] += signal[i];
}

void stimulus_prepare(stimulus *inputs, const network *net)
{
    if (!inputs->currents || net->steps_taken < inputs->ready_until)
        return;
    const double first = (double)inputs->ready_until, step = net->integrator->step;
    inputs->ready_until += STRETCH;
    alignas(64) double signal[STRETCH] = {0};
    size_t process = 0;
    for (size_t k = 0; k < net->circuit_count; k++) {
        const emd_circuit *circuit = &inputs->circuits[k];
        const emd_input *end = circuit->inputs + circuit->input_count;
        for (const emd_input *input = circuit->inputs; input < end; input++)
            memset(currents_of(inputs, net, place_of(net, k, input->cell)), 0, sizeof signal);
        for (const emd_input *input = circuit->inputs; input < end; input++) {
            if (input->kind == EMD_PULSES)
                sample_pulses(&input->pulses, first, step, signal);
            else if (input->kind == EMD_WAVEFORM)
                sample_waveform(&input->waveform, first, step, signal);
            else if (input->kind == EMD_COLOURED_NOISE)
                emd_noise_sample(inputs->noise, process++, first + 0.5, step, STRETCH, signal);
            add_signal(signal, currents_of(inputs, net, place_of(net, k, input->cell)));
        }
    }
}
