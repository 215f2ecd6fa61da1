unit_tests = tests/unit/advice.c tests/unit/blackbody.c tests/unit/bursts.c tests/unit/check.h \
	tests/unit/circuit.c tests/unit/conditions.c tests/unit/context.c tests/unit/core.c \
	tests/unit/counts.c tests/unit/criteria.c tests/unit/emd.c tests/unit/formula.c \
	tests/unit/fresh_experiments.h tests/unit/held_out.c tests/unit/judgement.c \
	tests/unit/landscapes.h tests/unit/law.c tests/unit/lifetimes.c tests/unit/loss.c \
	tests/unit/model.c tests/unit/noise.c tests/unit/number.c tests/unit/ode.c \
	tests/unit/predictor.c tests/unit/pyloric.c tests/unit/report.c tests/unit/run.c \
	tests/unit/self_calibration.c tests/unit/simulation.c tests/unit/synthetic.c \
	tests/unit/table.c tests/unit/verdict.c tests/unit/xy_table.h
cli_tests = tests/cli/calibrate-predictions.sh tests/cli/calibrate.sh tests/cli/compare.sh \
	tests/cli/criteria-draws.sh tests/cli/criteria-models.sh tests/cli/emd.sh tests/cli/faults.sh \
	tests/cli/fit.sh tests/cli/formats.sh tests/cli/intervals.sh tests/cli/language.sh \
	tests/cli/laws.sh tests/cli/lifetimes.sh tests/cli/loss.sh tests/cli/manual.sh \
	tests/cli/memory.sh tests/cli/ode.sh tests/cli/plot.sh tests/cli/regression.sh \
	tests/cli/released.sh tests/cli/report.sh tests/cli/search.sh tests/cli/sim-circuit.sh \
	tests/cli/sim-recording.sh tests/cli/sim.sh tests/cli/verdicts.sh
bench_programs = tests/bench/criteria-calls tests/bench/criteria-evidence \
	tests/bench/criteria-input tests/bench/emd-calls tests/bench/losses tests/bench/measure \
	tests/bench/ode-calls tests/bench/sim

EXTRA_DIST += $(cli_tests) tests/cli/lib.sh tests/count.sh tests/data
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export PATH="$(abs_builddir):$$PATH" EMD_SOURCE="$(abs_srcdir)";
TESTS = $(cli_tests)

if HAVE_CRITERION
check_PROGRAMS = tests/unit-tests
tests_unit_tests_SOURCES = $(unit_tests)
tests_unit_tests_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) -DTEST_DATA='"$(abs_srcdir)/tests/data/"'
tests_unit_tests_LDADD = libparts.la $(CRITERION_LIBS)
TESTS += tests/unit-tests
else
check-local:
	@echo 'The unit tests need Criterion: install libcriterion-dev and configure again.' >&2; exit 1
endif

# `make bench` runs every tests/bench/*.bench.sh; `make bench ONLY='emd table'` runs those named.
EXTRA_PROGRAMS = $(bench_programs)
EXTRA_DIST += tests/bench
CLEANFILES += $(bench_programs)

.PHONY: bench
bench: all $(bench_programs)
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bench/run.sh $(ONLY)

# `make fuzz` runs each of the fuzzers, or those in ONLY, for SECONDS_EACH.
SECONDS_EACH = 600
EXTRA_DIST += tests/fuzz

.PHONY: fuzz
fuzz: all
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/fuzz/run.sh $(SECONDS_EACH) $(ONLY)

distclean-local:
	rm -rf fuzz
