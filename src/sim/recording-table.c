/* The tables of a recording's rhythms and cycles. */
#include "sim/recording.h"
#include "sim/rhythms.h"
#include "sim/traces.h"

const char *const emd_feature_names[] = {"period", "spikes_per_burst", "duration", "duty_cycle",
                                         "phase",  "voltage",          NULL};

double feature_of(const recorded_cycle *own, emd_feature feature)
{
    const emd_cycle *cycle = &own->cycle;
    const double values[EMD_FEATURES] = {[EMD_FEATURE_PERIOD] = cycle->period,
                                         [EMD_FEATURE_SPIKES] = cycle->spikes,
                                         [EMD_FEATURE_DURATION] = cycle->duration,
                                         [EMD_FEATURE_DUTY_CYCLE] = cycle->duration / cycle->period,
                                         [EMD_FEATURE_PHASE] = own->phase};
    return values[feature];
}

const char *feature_unit(emd_feature feature)
{
    return feature == EMD_FEATURE_PERIOD || feature == EMD_FEATURE_DURATION ? "ms" : "";
}

static void record_detectors(const emd_voltage_recording *recording, emd_writer *writer)
{
    for (size_t i = 0; i < recording->cell_count; i++) {
        const spike_detector *detector = &recording->cells[i].detector;
        emd_writer_record(writer, "detector");
        emd_writer_field(writer, recording->cells[i].name);
        emd_writer_quantity(writer, "threshold", detector->threshold);
        emd_writer_quantity(writer, "hysteresis", detector->hysteresis);
        emd_writer_quantity(writer, "window", detector->window);
    }
}

void emd_recording_write_rhythms(const emd_voltage_recording *recording, emd_writer *writer)
{
    record_detectors(recording, writer);
    list_rhythm_columns(writer, record_unit, 0, NULL);
    list_rhythm_columns(writer, add_column, 0, NULL);
    for (size_t i = 0; i < recording->shown_count; i++) {
        begin_rhythm_row(writer, 1, recording->cells[i].name, &recording->cells[i].rhythm);
        end_rhythm_row(writer, &recording->cells[i].rhythm);
    }
}

static void list_cycle_columns(emd_writer *writer, column_use *use)
{
    use(writer, "cell", "");
    use(writer, "cycle", "");
    use(writer, "t", "ms");
    for (emd_feature feature = 0; feature < EMD_FEATURE_VOLTAGE; feature++)
        use(writer, emd_feature_names[feature], feature_unit(feature));
}

void emd_recording_write_cycles(const emd_voltage_recording *recording, emd_writer *writer)
{
    record_detectors(recording, writer);
    list_cycle_columns(writer, record_unit);
    list_cycle_columns(writer, add_column);
    for (size_t i = 0; i < recording->shown_count; i++) {
        const recorded_cell *cell = &recording->cells[i];
        for (size_t n = 0; n < cell->cycle_count; n++) {
            emd_writer_text(writer, cell->name);
            emd_writer_number(writer, (double)(n + 1));
            emd_writer_number(writer, cell->cycles[n].cycle.start);
            for (emd_feature feature = 0; feature < EMD_FEATURE_VOLTAGE; feature++)
                emd_writer_number(writer, feature_of(&cell->cycles[n], feature));
        }
    }
}
