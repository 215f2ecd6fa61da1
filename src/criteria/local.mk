pkginclude_HEADERS += include/emd/assess.h include/emd/criteria.h include/emd/draws.h \
	include/emd/evidence.h include/emd/pointwise.h include/emd/weights.h
libparts_la_SOURCES += src/criteria/assess.c src/criteria/bound.c src/criteria/bound.h \
	src/criteria/chains.c src/criteria/chains.h src/criteria/draws.c src/criteria/gather.h \
	src/criteria/labels.c src/criteria/labels.h src/criteria/logspace.c \
	src/criteria/logspace.h src/criteria/matrix.c src/criteria/matrix.h src/criteria/nested.c \
	src/criteria/pointwise.c src/criteria/posterior.c src/criteria/prior_mean.c \
	src/criteria/propose.c src/criteria/propose.h src/criteria/psis.c src/criteria/psis.h \
	src/criteria/reweigh.c src/criteria/reweigh.h \
	src/criteria/scores.c src/criteria/weights.c

bin_PROGRAMS += emd-criteria
emd_criteria_SOURCES = src/cli/emd-criteria.c src/cli/criteria-draws.c src/cli/criteria-models.c \
	src/cli/criteria-report.c src/cli/criteria-report.h src/cli/criteria-tables.c

bench_programs += tests/bench/criteria-calls tests/bench/criteria-evidence \
	tests/bench/criteria-input
dist_man_MANS += man/emd-criteria.1
unit_tests += tests/unit/criteria.c tests/unit/landscapes.h
cli_tests += tests/cli/criteria-draws.sh tests/cli/criteria-models.sh
