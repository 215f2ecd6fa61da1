libparts_la_SOURCES += src/model/bands.c src/model/clause.c src/model/clause.h \
	src/model/confidence.c src/model/confidence.h src/model/covariance.c src/model/descend.c \
	src/model/dot.h src/model/draw.c src/model/dynamics.c src/model/dynamics.h \
	src/model/equations.c src/model/equations.h src/model/evaluate.c src/model/exponential.h \
	src/model/factor.c src/model/factor.h src/model/fit.c src/model/fitting.h src/model/formula.c \
	src/model/graph.c src/model/graph.h src/model/held_out.c src/model/hints.c src/model/hints.h \
	src/model/influence.c src/model/influence.h src/model/jump.c src/model/level.c \
	src/model/level.h src/model/likelihood.c src/model/likelihood.h src/model/link.h \
	src/model/minimax.c src/model/minimax.h src/model/model.c src/model/names.c src/model/names.h \
	src/model/normal.c src/model/normal.h src/model/objective.c src/model/objective.h \
	src/model/observed.c src/model/ode.c src/model/operation.c src/model/parse.c src/model/parse.h \
	src/model/periodogram.c src/model/periodogram.h src/model/profile.c src/model/program.h \
	src/model/roles.c src/model/schedule.c src/model/schedule.h src/model/search.c \
	src/model/search.h src/model/separable.c src/model/solution.c src/model/solution.h \
	src/model/solver.c src/model/solver.h src/model/symmetry.c src/model/tape.c src/model/tape.h \
	src/model/triangle.c src/model/triangle.h src/model/undefined.c src/model/working_law.c \
	src/model/working_law.h
