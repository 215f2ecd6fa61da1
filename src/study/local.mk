libparts_la_SOURCES += src/study/blackbody_design.c src/study/calibration_figure.c \
	src/study/experiment.c src/study/experiment.h src/study/plot_results.c src/study/pyloric.c \
	src/study/pyloric_design.c src/study/pyloric_table.c src/study/radiation.c
