# EMD_VECTOR_CODE: find how this compiler builds one function for several instruction sets,
# and which vector functions the C library has. src/core/vector.h uses the answers.
AC_DEFUN([EMD_VECTOR_CODE], [
AC_ARG_ENABLE([clones],
    [AS_HELP_STRING([--disable-clones],
        [build for the instruction set in CFLAGS only, as ThreadSanitizer needs])])

AC_MSG_CHECKING([for instruction sets to choose from at run time])
emd_clones=none
AS_IF([test "$enable_clones" != no], [
    # The levels include fused multiply-add, but only gcc 12 and later dispatch on them.
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[_Static_assert(__GNUC__ >= 12, "");]])],
                      [emd_targets='"arch=x86-64-v4", "arch=x86-64-v3", "default"'],
                      [emd_targets='"avx512f", "avx2", "default"'])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
        #ifndef __x86_64__
        #error
        #endif
        __attribute__((target_clones($emd_targets))) static int twice(int x) { return 2 * x; }
        ]], [[return twice(0);]])], [emd_clones=$emd_targets])])
AC_MSG_RESULT([$emd_clones])
AS_IF([test "$emd_clones" != none],
      [AC_DEFINE_UNQUOTED([CLONE_TARGETS], [$emd_clones], [Arguments of target_clones.])])

AC_CHECK_FUNC([_ZGVdN4v_exp],
    [AC_DEFINE([HAVE_LIBMVEC], [1], [glibc has vector exp, log, pow, sin and cos.])])
AC_CHECK_FUNC([_ZGVdN4v_expm1],
    [AC_DEFINE([HAVE_LIBMVEC_2_35], [1], [glibc has vector forms of the rest of math.h.])])

# None of these lets the compiler reorder sums or assume that values are finite.
VECTOR_CFLAGS="-fno-math-errno -fno-trapping-math -ffp-contract=fast"
emd_saved_cflags=$CFLAGS
CFLAGS="$CFLAGS -Werror -fveclib=libmvec"
AS_IF([test "$ac_cv_func__ZGVdN4v_exp" = yes],
      [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int x;]])],
                         [VECTOR_CFLAGS="$VECTOR_CFLAGS -fveclib=libmvec"])])
CFLAGS=$emd_saved_cflags

# clang warns of each `omp simd` loop that it leaves scalar in some clone.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int x = __clang__;]])],
                  [VECTOR_CFLAGS="$VECTOR_CFLAGS -Wno-pass-failed"])
AC_SUBST([VECTOR_CFLAGS])
])
