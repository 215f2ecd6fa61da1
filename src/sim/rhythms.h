/* What runs and recordings share: measuring their spikes, and the table of their rhythms. */
#ifndef SIM_RHYTHMS_H
#define SIM_RHYTHMS_H

#include "sim/spool.h"

#include <emd/bursts.h>
#include <emd/writer.h>

/* Give a meter both of its passes over a queue of emd_spike. */
int measure_spooled_spikes(spool *spikes, size_t queue, emd_burst_meter *meter, emd_error *err)
    EMD_MUST_USE;

/* A table's units come before its header, so its columns are listed twice: for record_unit(), and
 * then for add_column(). */
typedef void column_use(emd_writer *writer, const char *name, const char *unit);
column_use add_column;

void list_rhythm_columns(emd_writer *writer, column_use *use, size_t parameter_count,
                         const char *const *parameters);

/* The cells of a row before its parameters, and those after. A NULL rhythm has diverged. */
void begin_rhythm_row(emd_writer *writer, size_t row, const char *cell, const emd_rhythm *rhythm);
void end_rhythm_row(emd_writer *writer, const emd_rhythm *rhythm);

#endif
