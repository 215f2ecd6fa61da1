libcli_la_SOURCES += src/cli/cli.h src/cli/messages.c src/cli/options.c src/cli/options.h \
	src/cli/replace.c src/cli/replace.h src/cli/start.c src/cli/streams.c
cli_tests += tests/cli/manual.sh
