pkginclude_HEADERS += include/emd/fit.h include/emd/laws.h include/emd/model.h
libparts_la_SOURCES += src/model/descend.c src/model/dot.h src/model/evaluate.c \
	src/model/evaluate.h src/model/exponential.h \
	src/model/fit.c src/model/graph.c src/model/graph.h \
	src/model/likelihood.c src/model/model.c src/model/objective.c src/model/objective.h \
	src/model/operation.c src/model/parse.c src/model/parse.h src/model/search.c \
	src/model/triangle.c src/model/triangle.h src/study/laws.c
libcli_la_SOURCES += src/cli/fit-models.c src/cli/fit-models.h

bin_PROGRAMS += emd-fit
emd_fit_SOURCES = src/cli/emd-fit.c
unit_tests += tests/unit/model.c
cli_tests += tests/cli/fit.sh
dist_man_MANS += man/emd-fit.1
