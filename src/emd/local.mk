pkginclude_HEADERS += include/emd/compare.h include/emd/loss_table.h include/emd/ppf.h \
	include/emd/prediction.h include/emd/process.h
libparts_la_SOURCES += src/emd/adopt.h src/emd/beta.c src/emd/beta.h src/emd/compare.c \
	src/emd/loss_table.c src/emd/ppf.c src/emd/ppf_table.c src/emd/prediction.c \
	src/emd/process.c src/emd/shapes.c src/emd/shapes.h

bin_PROGRAMS += emd-loss emd-ppf emd-bemd
emd_loss_SOURCES = src/cli/emd-loss.c
emd_ppf_SOURCES = src/cli/emd-ppf.c
emd_bemd_SOURCES = src/cli/emd-bemd.c src/cli/summary.c src/cli/summary.h
libcli_la_SOURCES += src/cli/candidates.c src/cli/candidates.h
shared_files += share/examples/co2.csv
unit_tests += tests/unit/emd.c
cli_tests += tests/cli/emd.sh

pkginclude_HEADERS += include/emd/calibrate.h include/emd/curve.h
libparts_la_SOURCES += src/emd/calibrate.c src/emd/command.c src/emd/curve.c \
	src/emd/curve_table.c src/emd/stream.c
dist_man_MANS += man/emd-bemd.1 man/emd-loss.1 man/emd-ppf.1 man/emd.7
bench_programs += tests/bench/emd-calls tests/bench/losses
