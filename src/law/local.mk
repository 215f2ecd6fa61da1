libparts_la_SOURCES += src/law/facts.c src/law/gaussian.c src/law/laplace.c src/law/law.c \
	src/law/loss.c src/law/prediction.c src/law/rows.h src/law/scoring.c src/law/scoring.h \
	src/law/student.c src/law/symmetric.c src/law/symmetric.h
