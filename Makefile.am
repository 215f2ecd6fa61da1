ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wno-format-nonliteral -Wvla $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/include -I$(srcdir)/src \
	-DPKGDATADIR='"$(pkgdatadir)"' $(GSL_CFLAGS) $(FFTW_CFLAGS)
AM_CFLAGS = -std=c11 $(OPENMP_CFLAGS) $(VECTOR_CFLAGS) $(WARNINGS)

# The objects are built once. The filters and tests link them directly, so they run from the
# build tree and from any prefix; the shared library exports the names that begin with emd_.
noinst_LTLIBRARIES = libparts.la libcli.la
libparts_la_LIBADD = $(GSL_LIBS) $(FFTW_LIBS)
LDADD = libcli.la libparts.la

lib_LTLIBRARIES = libemd.la
libemd_la_SOURCES =
libemd_la_LIBADD = libparts.la
libemd_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^emd_[a-z0-9_]*$$'
pkgconfig_DATA = emd.pc

# Each folder's local.mk lists that folder's files.
libparts_la_SOURCES =
EXTRA_DIST = README.md quickstart docs
CLEANFILES =

include include/local.mk
include src/cli/local.mk
include src/core/local.mk
include src/criteria/local.mk
include src/emd/local.mk
include src/law/local.mk
include src/model/local.mk
include src/plot/local.mk
include src/sim/local.mk
include src/study/local.mk
include src/table/local.mk
include man/local.mk
include share/local.mk
include tests/local.mk
