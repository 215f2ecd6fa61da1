pkginclude_HEADERS += include/emd/blackbody.h include/emd/cell.h include/emd/circuit.h \
	include/emd/noise.h include/emd/pyloric.h include/emd/simulation.h
libparts_la_SOURCES += src/sim/blackbody.c src/sim/cell.c src/sim/electrode.c \
	src/sim/integrator.c src/sim/integrator.h src/sim/kinetics.c src/sim/kinetics.h \
	src/sim/network.c src/sim/network.h src/sim/noise.c src/sim/poisson.c src/sim/poisson.h \
	src/sim/simulation.c src/sim/simulation.h src/sim/step.h src/sim/step-avx2.c \
	src/sim/step-avx512.c src/sim/step-portable.c src/sim/stimulus.c src/sim/stimulus.h \
	src/sim/variables.c src/study/pyloric.c

bin_PROGRAMS += emd-sim
emd_sim_SOURCES = src/cli/emd-sim.c src/cli/sim-blackbody.c src/cli/sim-modes.c \
	src/cli/sim-modes.h src/cli/sim-noise.c src/cli/sim-pyloric.c

unit_tests += tests/unit/blackbody.c tests/unit/noise.c tests/unit/pyloric.c
