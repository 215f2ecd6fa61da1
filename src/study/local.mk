libparts_la_SOURCES += src/study/blackbody_design.c src/study/calibration_figure.c \
	src/study/experiment.c src/study/experiment.h src/study/laws.c src/study/pyloric.c \
	src/study/pyloric_design.c
