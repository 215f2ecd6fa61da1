pkginclude_HEADERS += include/emd/blackbody.h include/emd/bursts.h include/emd/cell.h \
	include/emd/circuit.h include/emd/noise.h include/emd/pyloric.h include/emd/simulation.h \
	include/emd/sweep.h
libparts_la_SOURCES += src/sim/blackbody.c src/sim/bursts.c src/sim/cell.c src/sim/circuit.c \
	src/sim/circuit.h src/sim/circuit-file.c src/sim/circuit-file.h src/sim/circuit-inputs.c \
	src/sim/electrode.c src/sim/integrator.c src/sim/integrator.h src/sim/kinetics.c \
	src/sim/kinetics.h src/sim/network.c src/sim/network.h src/sim/noise.c src/sim/poisson.c \
	src/sim/poisson.h src/sim/simulation.c src/sim/simulation.h src/sim/step.h \
	src/sim/step-avx2.c src/sim/step-avx512.c src/sim/step-portable.c src/sim/stimulus.c \
	src/sim/stimulus.h src/sim/sweep.c src/sim/variables.c src/study/pyloric.c

bin_PROGRAMS += emd-sim
emd_sim_SOURCES = src/cli/emd-sim.c src/cli/sim-blackbody.c src/cli/sim-circuit.c \
	src/cli/sim-circuit.h src/cli/sim-modes.c src/cli/sim-modes.h src/cli/sim-noise.c \
	src/cli/sim-pyloric.c src/cli/sim-report.c src/cli/sim-run.c src/cli/sim-spool.c \
	src/cli/sim-spool.h src/cli/sim-sweep.c

shared_files += share/circuits/nine-cells.circuit share/circuits/study.circuit \
	share/circuits/triphasic.circuit

unit_tests += tests/unit/blackbody.c tests/unit/bursts.c tests/unit/circuit.c tests/unit/noise.c \
	tests/unit/pyloric.c tests/unit/simulation.c
cli_tests += tests/cli/sim.sh tests/cli/sim-circuit.sh
dist_man_MANS += man/emd-sim.1 man/emd-circuit.5

bench_programs += tests/bench/sim
tests_bench_sim_SOURCES = tests/bench/sim.c
