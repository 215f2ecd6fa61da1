libparts_la_SOURCES += src/law/beta_tails.c src/law/binomial.c src/law/censoring.c \
	src/law/discrete.c src/law/discrete.h src/law/facts.c src/law/gamma.c src/law/gaussian.c \
	src/law/kaplan_meier.c src/law/laplace.c src/law/law.c src/law/lognormal.c src/law/loss.c \
	src/law/mixture.c src/law/mixture.h src/law/negbin.c src/law/negbin_information.c \
	src/law/negbin_information.h src/law/poisson.c src/law/positive.c src/law/positive.h \
	src/law/prediction.c src/law/residuals.c src/law/rows.h src/law/scale_search.c \
	src/law/scale_search.h src/law/scoring.c src/law/scoring.h src/law/student.c \
	src/law/symmetric.c src/law/symmetric.h src/law/synthetic.c src/law/tail.c src/law/tail.h \
	src/law/uniform.c src/law/weibull.c
