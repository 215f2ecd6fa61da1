bin_PROGRAMS = emd-bemd emd-calibrate emd-calplot emd-compare emd-criteria emd-fit emd-loss \
	emd-plot emd-ppf emd-sim
emd_bemd_SOURCES = src/cli/emd-bemd.c
emd_calibrate_SOURCES = src/cli/emd-calibrate.c
emd_calplot_SOURCES = src/cli/emd-calplot.c
emd_compare_SOURCES = src/cli/emd-compare.c
emd_criteria_SOURCES = src/cli/emd-criteria.c
emd_fit_SOURCES = src/cli/emd-fit.c
emd_loss_SOURCES = src/cli/emd-loss.c
emd_plot_SOURCES = src/cli/emd-plot.c
emd_ppf_SOURCES = src/cli/emd-ppf.c
emd_sim_SOURCES = src/cli/emd-sim.c

libcli_la_SOURCES = src/cli/calibrate-blackbody.c src/cli/calibrate-predictions.c \
	src/cli/calibrate-pyloric.c src/cli/calibrate-run.c src/cli/calibrate-run.h \
	src/cli/candidates.c src/cli/candidates.h src/cli/cli.h src/cli/compare-pipeline.c \
	src/cli/compare.h src/cli/criteria-draws.c src/cli/criteria-tables.c src/cli/criteria.h \
	src/cli/drawing.c src/cli/drawing.h src/cli/files.c src/cli/fit-models.c src/cli/fit-models.h \
	src/cli/messages.c src/cli/options.c src/cli/options.h src/cli/predictions.c \
	src/cli/predictions.h src/cli/process.c src/cli/replace.c src/cli/replace.h \
	src/cli/sim-blackbody.c src/cli/sim-circuit.c src/cli/sim-modes.h src/cli/sim-noise.c \
	src/cli/sim-pyloric.c src/cli/sim-recording.c src/cli/start.c src/cli/support.h
