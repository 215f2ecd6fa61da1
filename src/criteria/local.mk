libparts_la_SOURCES += src/criteria/assess.c src/criteria/bound.c src/criteria/bound.h \
	src/criteria/chains.c src/criteria/chains.h src/criteria/criteria.c src/criteria/draws.c \
	src/criteria/draws_score.c src/criteria/draws_score.h src/criteria/evidence.c \
	src/criteria/gather.h src/criteria/headings.c src/criteria/headings.h \
	src/criteria/importance.c src/criteria/importance.h src/criteria/labels.c \
	src/criteria/labels.h src/criteria/logspace.c src/criteria/logspace.h src/criteria/long_form.c \
	src/criteria/long_form.h src/criteria/matrix.c src/criteria/matrix.h src/criteria/mixture.c \
	src/criteria/mixture.h src/criteria/model_problem.c src/criteria/model_problem.h \
	src/criteria/nested.c src/criteria/nested.h src/criteria/peaks.c src/criteria/peaks.h \
	src/criteria/plausible.c src/criteria/pointwise.c src/criteria/posterior.c \
	src/criteria/prior.c src/criteria/prior.h src/criteria/prior_mean.c src/criteria/propose.c \
	src/criteria/propose.h src/criteria/psis.c src/criteria/psis.h src/criteria/reweigh.c \
	src/criteria/reweigh.h src/criteria/scores.c src/criteria/scores.h src/criteria/stan_runs.c \
	src/criteria/stan_settings.c src/criteria/stan_settings.h src/criteria/weights.c
