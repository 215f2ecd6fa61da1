libparts_la_SOURCES += src/sim/blackbody.c src/sim/bursts.c src/sim/cell.c \
	src/sim/circuit-conditions.c src/sim/circuit-file.c src/sim/circuit-inputs.c \
	src/sim/circuit-parser.c src/sim/circuit-parser.h src/sim/circuit.c src/sim/circuit.h \
	src/sim/conditions.c src/sim/conditions.h src/sim/detector.c src/sim/detector.h \
	src/sim/electrode.c src/sim/gate-formulas.c src/sim/gate-formulas.h src/sim/integrator.c \
	src/sim/integrator.h src/sim/kinetics.c src/sim/kinetics.h src/sim/network.c src/sim/network.h \
	src/sim/noise-table.c src/sim/noise.c src/sim/poisson.c src/sim/poisson.h \
	src/sim/predict-cycles.c src/sim/predict-voltage.c src/sim/predict.c src/sim/predict.h \
	src/sim/recording-columns.c src/sim/recording-table.c src/sim/recording.c src/sim/recording.h \
	src/sim/rhythms.c src/sim/rhythms.h src/sim/run-batches.c src/sim/run-rows.c \
	src/sim/run-table.c src/sim/run.c src/sim/run.h src/sim/simulation.c src/sim/simulation.h \
	src/sim/spool.c src/sim/spool.h src/sim/step-avx2.c src/sim/step-avx512.c \
	src/sim/step-portable.c src/sim/step.h src/sim/stimulus.c src/sim/stimulus.h src/sim/sweep.c \
	src/sim/sweep.h src/sim/traces.c src/sim/traces.h src/sim/triphasic.c src/sim/triphasic.h \
	src/sim/variables.c
