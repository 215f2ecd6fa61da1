/* The modes of emd-sim. */
#ifndef CLI_SIM_MODES_H
#define CLI_SIM_MODES_H

#include "cli/cli.h"

#include <emd/circuit.h>

/* Each is a main() whose argv[1] is the mode. */
int sim_pyloric(int argc, char **argv);
int sim_circuit(int argc, char **argv);
int sim_bursts(int argc, char **argv);
int sim_predict(int argc, char **argv);
int sim_blackbody(int argc, char **argv);
int sim_noise(int argc, char **argv);

/* Read a circuit from a file, or from standard input for "-". Returns it for
 * emd_circuit_file_free(), or NULL. */
emd_circuit_file *sim_read_circuit(cli *app, const char *path);

#endif
