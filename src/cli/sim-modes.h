/* The modes of emd-sim. */
#ifndef CLI_SIM_MODES_H
#define CLI_SIM_MODES_H

#include "cli/cli.h"

/* Each is a main() whose argv[1] is the mode. */
int sim_pyloric(int argc, char **argv);
int sim_circuit(int argc, char **argv);
int sim_blackbody(int argc, char **argv);
int sim_noise(int argc, char **argv);

#endif
