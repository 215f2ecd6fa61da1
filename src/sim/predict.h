/* Circuits' predictions of a recording: of its cycles, or of its voltage. */
#ifndef SIM_PREDICT_H
#define SIM_PREDICT_H

#include "sim/recording.h"

/* Run one of the models on the calling thread. A failure names the circuit's file. */
int simulate_model(const emd_circuit_models *models, size_t model, const emd_run_settings *settings,
                   emd_run_receiver *receive, void *data, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* The two halves of emd_recording_write_predictions(), for models that it has checked. */
int predict_cycles(const emd_voltage_recording *recording, const emd_circuit_models *models,
                   emd_writer *writer, emd_context *context, emd_error *err) EMD_MUST_USE;
int predict_voltage(const emd_voltage_recording *recording, const emd_circuit_models *models,
                    emd_writer *writer, emd_context *context, emd_error *err) EMD_MUST_USE;

#endif
