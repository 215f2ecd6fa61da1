libparts_la_SOURCES += src/core/autocorrelation.c src/core/autocorrelation.h src/core/child.c \
	src/core/child.h src/core/context.c src/core/context.h src/core/distribution.c \
	src/core/error.c src/core/fourier.c src/core/fourier.h src/core/hash.h src/core/memory.c \
	src/core/memory.h src/core/ordered.c src/core/ordered.h src/core/parallel.c \
	src/core/parallel.h src/core/random.c src/core/sort.c src/core/sort.h src/core/statistics.c \
	src/core/statistics.h src/core/temporary.c src/core/temporary.h src/core/text.c \
	src/core/text.h src/core/vector.h src/core/version.c
