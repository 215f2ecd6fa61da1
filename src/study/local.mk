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

shared_files += share/figures/make-figures share/figures/blackbody-calibration.sh \
	share/figures/blackbody-criteria.sh share/figures/blackbody-fits.sh \
	share/figures/pyloric-calibration.sh share/figures/pyloric-noises.sh \
	share/figures/pyloric-paths.sh share/figures/pyloric-quantiles.sh \
	share/figures/pyloric-risks.sh share/figures/pyloric-sample-size.sh \
	share/figures/pyloric-traces.sh share/figures/supplement.sh

# The paper's figures, in figures/. TYPE may be pdf, svg or png.
TYPE = pdf
make_figures = $(MKDIR_P) figures && cd figures && \
	PATH="$(abs_builddir):$$PATH" "$(abs_srcdir)/share/figures/make-figures" $(TYPE)

.PHONY: figures figures-all
figures: all
	$(AM_V_at)$(make_figures)
figures-all: figures
	$(AM_V_at)$(make_figures) supplement
clean-local:
	rm -rf figures

cli_tests += tests/cli/calibrate.sh
shared_files += share/examples/experiment.awk
dist_man_MANS += man/emd-calibrate.1 man/emd-calplot.1
