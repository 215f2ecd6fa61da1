AC_INIT([emd], [0.2.0])
AC_CONFIG_SRCDIR([include/emd/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_OPENMP
AC_CHECK_HEADER([omp.h], [], [ac_cv_prog_c_openmp=unsupported])
AS_IF([test "$ac_cv_prog_c_openmp" = unsupported],
      [AC_MSG_ERROR([OpenMP is missing: use gcc, or install libomp-dev for clang])])
PKG_CHECK_MODULES([GSL], [gsl >= 2.5], [], [AC_MSG_ERROR([GSL is missing: install libgsl-dev])])
PKG_CHECK_MODULES([FFTW], [fftw3], [], [AC_MSG_ERROR([FFTW is missing: install libfftw3-dev])])
AC_CHECK_HEADER([Random123/philox.h], [],
                [AC_MSG_ERROR([Random123 is missing: install librandom123-dev])])
PKG_CHECK_MODULES([CRITERION], [criterion >= 2.4], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])
AC_CHECK_TYPE([unsigned __int128], [], [AC_MSG_ERROR([emd needs a 64-bit processor])])
AC_SEARCH_LIBS([exp], [m])

EMD_VECTOR_CODE

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile emd.pc])
AC_OUTPUT
