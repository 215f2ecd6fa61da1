#include "sim/rhythms.h"

#include "core/memory.h"

#include <emd/run.h>
#include <math.h>

static int replay_spikes(spool *records, size_t queue, emd_burst_meter *meter,
                         void (*take)(emd_burst_meter *, size_t, double), emd_error *err)
{
    for (uint64_t index = 0; index < spool_block_count(records, queue); index++) {
        size_t count;
        const emd_spike *spikes = spool_block(records, queue, index, &count, err);
        if (!spikes)
            return -1;
        for (size_t i = 0; i < count; i++)
            take(meter, spikes[i].cell, spikes[i].time);
    }
    return 0;
}

int measure_spooled_spikes(spool *spikes, size_t queue, emd_burst_meter *meter, emd_error *err)
{
    if (replay_spikes(spikes, queue, meter, emd_burst_meter_survey, err))
        return -1;
    return replay_spikes(spikes, queue, meter, emd_burst_meter_measure, err);
}

void add_column(emd_writer *writer, const char *name, const char *unit)
{
    (void)unit;
    emd_writer_column(writer, name);
}

void list_rhythm_columns(emd_writer *writer, column_use *use, size_t parameter_count,
                         const char *const *parameters)
{
    static const struct {
        const char *name, *unit;
    } columns[] = {
        {"row", ""},         {"cell", ""},       {"period", "ms"}, {"spikes_per_burst", ""},
        {"duration", "ms"},  {"duty_cycle", ""}, {"phase", ""},    {"rate", "Hz"},
        {"period_sd", "ms"}, {"cycles", ""},     {"spikes", ""},   {"pattern", ""}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        use(writer, columns[i].name, columns[i].unit);
    for (size_t i = 0; i < parameter_count; i++)
        use(writer, parameters[i], "");
    use(writer, "power", "nW/cm^2");
    use(writer, "rhythm", "");
}

void begin_rhythm_row(emd_writer *writer, size_t row, const char *cell, const emd_rhythm *rhythm)
{
    const emd_rhythm own = rhythm ? *rhythm : (emd_rhythm){0};
    const double numbers[] = {
        own.period, own.spikes_per_burst, own.duration,       own.duty_cycle,    own.phase,
        own.rate,   own.period_sd,        (double)own.cycles, (double)own.spikes};
    emd_writer_number(writer, (double)row);
    emd_writer_text(writer, cell);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        emd_writer_number(writer, rhythm ? numbers[i] : NAN);
    emd_writer_text(writer, rhythm ? emd_pattern_names[own.pattern] : "diverged");
}

void end_rhythm_row(emd_writer *writer, const emd_rhythm *rhythm)
{
    emd_writer_number(writer, rhythm ? rhythm->power : NAN);
    emd_writer_text(writer,
                    emd_rhythm_class_names[rhythm ? rhythm->circuit_class : EMD_UNCLASSIFIED]);
}
