pkginclude_HEADERS += include/emd/blackbody.h
libparts_la_SOURCES += src/sim/blackbody.c src/sim/poisson.c src/sim/poisson.h
unit_tests += tests/unit/blackbody.c
