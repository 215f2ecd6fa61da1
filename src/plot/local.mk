libparts_la_SOURCES += src/plot/chart.c src/plot/chart.h src/plot/columns.c src/plot/columns.h \
	src/plot/curves.c src/plot/curves.h src/plot/document.h src/plot/figure.c src/plot/gnuplot.c \
	src/plot/html.c src/plot/options.c src/plot/options.h src/plot/pdf.c src/plot/plot.c \
	src/plot/script.h src/plot/thin.c src/plot/thin.h src/plot/view_circuits.c \
	src/plot/view_columns.c src/plot/view_densities.c src/plot/view_grids.c src/plot/view_groups.c \
	src/plot/view_intervals.c src/plot/view_quantiles.c src/plot/views.h
