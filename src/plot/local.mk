pkginclude_HEADERS += include/emd/figure.h
libparts_la_SOURCES += src/plot/figure.c src/plot/gnuplot.c
libcli_la_SOURCES += src/cli/drawing.c src/cli/drawing.h
shared_files += share/gnuplot/calibration.gp share/gnuplot/style.gp

# So that the filters find their scripts before they are installed.
noinst_DATA = gnuplot-scripts
CLEANFILES += gnuplot-scripts
gnuplot-scripts:
	$(AM_V_GEN)ln -sfn "$(abs_srcdir)/share/gnuplot" $@
