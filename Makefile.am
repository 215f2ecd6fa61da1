ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wno-format-nonliteral -Wvla $(WERROR)
public_cppflags = -D_GNU_SOURCE -include config.h -I$(srcdir)/include \
	-DPKGDATADIR='"$(pkgdatadir)"' $(GSL_CFLAGS)
AM_CPPFLAGS = $(public_cppflags) -I$(srcdir)/src $(FFTW_CFLAGS)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(OPENMP_CFLAGS) $(VECTOR_CFLAGS) $(WARNINGS)

# The objects are built once. The filters and tests link them directly, so they start quickly and
# run from the build tree and from any prefix. The shared library exports what the public headers
# declare (see <emd/macros.h>); the pattern keeps out the names that OpenMP adds.
noinst_LTLIBRARIES = libparts.la libcli.la
libparts_la_LIBADD = $(GSL_LIBS) $(FFTW_LIBS)
LDADD = libcli.la libparts.la

lib_LTLIBRARIES = libemd.la
libemd_la_SOURCES =
libemd_la_LIBADD = libparts.la
libemd_la_LDFLAGS = -version-info 1:0:0 -no-undefined -export-symbols-regex '^emd_[a-z0-9_]*$$'
pkgconfig_DATA = emd.pc

# Each folder's local.mk lists that folder's files.
libparts_la_SOURCES =
EXTRA_DIST = README.md quickstart docs tests/cli/failing-malloc.c
CLEANFILES = filters-are-thin

# `make check` shows that the filters use nothing that another program could not: they compile
# without the private headers, and link against the shared library.
check_DATA = filters-are-thin
filters-are-thin: libemd.la libcli.la $(bin_PROGRAMS)
	$(AM_V_GEN)rm -rf apart && mkdir apart && ln -s "$(abs_srcdir)/src/cli" apart/cli
	$(AM_V_at)$(CC) -Iapart $(public_cppflags) $(CPPFLAGS) $(AM_CFLAGS) -fsyntax-only apart/cli/*.c
	$(AM_V_at)for filter in $(bin_PROGRAMS); do \
	    $(LIBTOOL) --silent --tag=CC --mode=link $(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) \
	        -o apart/$$filter src/cli/$$filter.$(OBJEXT) libcli.la libemd.la \
	        $(GSL_LIBS) $(LIBS) || exit; \
	done
	$(AM_V_at)rm -r apart && touch $@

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
