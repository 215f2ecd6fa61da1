pkginclude_HEADERS += include/emd/figure.h include/emd/plot.h
libparts_la_SOURCES += src/plot/chart.c src/plot/chart.h src/plot/curves.c src/plot/curves.h \
	src/plot/figure.c src/plot/gnuplot.c src/plot/options.c src/plot/options.h src/plot/plot.c \
	src/plot/thin.c src/plot/thin.h src/plot/view_circuits.c \
	src/plot/view_columns.c src/plot/view_densities.c src/plot/view_grids.c \
	src/plot/view_groups.c src/plot/view_intervals.c src/plot/view_quantiles.c src/plot/views.h
libcli_la_SOURCES += src/cli/drawing.c src/cli/drawing.h
shared_files += share/gnuplot/calibration.gp share/gnuplot/curves.gp share/gnuplot/grid.gp \
	share/gnuplot/intervals.gp share/gnuplot/raster.gp share/gnuplot/style.gp \
	share/gnuplot/traces.gp share/gnuplot/wiring.gp

bin_PROGRAMS += emd-plot
emd_plot_SOURCES = src/cli/emd-plot.c

# So that the filters find their scripts before they are installed.
noinst_DATA = gnuplot-scripts
CLEANFILES += gnuplot-scripts
gnuplot-scripts:
	$(AM_V_GEN)ln -sfn "$(abs_srcdir)/share/gnuplot" $@
cli_tests += tests/cli/plot.sh
dist_man_MANS += man/emd-plot.1
