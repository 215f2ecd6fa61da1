pkginclude_HEADERS += include/emd/studies.h
libparts_la_SOURCES += src/study/blackbody_design.c src/study/experiment.c \
	src/study/experiment.h src/study/pyloric_design.c

bin_PROGRAMS += emd-calibrate
emd_calibrate_SOURCES = src/cli/emd-calibrate.c src/cli/calibrate-blackbody.c \
	src/cli/calibrate-pyloric.c src/cli/calibrate-run.c src/cli/calibrate-run.h \
	src/cli/journal.c src/cli/journal.h

libparts_la_SOURCES += src/study/calibration_figure.c
bin_PROGRAMS += emd-calplot
emd_calplot_SOURCES = src/cli/emd-calplot.c
