libparts_la_SOURCES += src/criteria/assess.c src/criteria/bound.c src/criteria/bound.h \
	src/criteria/chains.c src/criteria/chains.h src/criteria/draws.c src/criteria/gather.h \
	src/criteria/labels.c src/criteria/labels.h src/criteria/logspace.c src/criteria/logspace.h \
	src/criteria/matrix.c src/criteria/matrix.h src/criteria/nested.c src/criteria/pointwise.c \
	src/criteria/posterior.c src/criteria/prior_mean.c src/criteria/propose.c \
	src/criteria/propose.h src/criteria/psis.c src/criteria/psis.h src/criteria/reweigh.c \
	src/criteria/reweigh.h src/criteria/scores.c src/criteria/weights.c
