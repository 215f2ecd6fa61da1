/* Vector code from plain loops.
 *
 * Mark a static function VECTORISED and its loops `omp simd`: it is built for AVX-512, AVX2 and
 * baseline x86-64, and the loader picks one. What it calls must be INLINE to share that choice.
 * Keep `omp parallel` in its caller, and its name unique in the library, as clang 14 needs.
 *
 * Vector and scalar maths differ in the last bits, so cut work into blocks that do not depend
 * on the number of threads. */
#ifndef CORE_VECTOR_H
#define CORE_VECTOR_H

#include <math.h>
#include <stdint.h>

#ifdef CLONE_TARGETS
#define VECTORISED __attribute__((target_clones(CLONE_TARGETS)))
#else
#define VECTORISED
#endif

#define INLINE static inline __attribute__((always_inline))

typedef union {
    double value;
    uint64_t bits;
} binary64;

/* glibc declares its vector functions only under -ffast-math, which would also give up NaN and
 * the order of sums. clang finds them through -fveclib instead. */
#if defined HAVE_LIBMVEC && !defined __clang__
#define HAS_VECTOR_FORM(f) __attribute__((simd("notinbranch"))) __typeof__(f) f
HAS_VECTOR_FORM(exp);
HAS_VECTOR_FORM(log);
HAS_VECTOR_FORM(pow);
HAS_VECTOR_FORM(sin);
HAS_VECTOR_FORM(cos);
HAS_VECTOR_FORM(expf);
HAS_VECTOR_FORM(logf);
HAS_VECTOR_FORM(cosf);
#ifdef HAVE_LIBMVEC_2_35
HAS_VECTOR_FORM(expm1);
HAS_VECTOR_FORM(log1p);
HAS_VECTOR_FORM(log2);
HAS_VECTOR_FORM(log10);
HAS_VECTOR_FORM(tan);
HAS_VECTOR_FORM(asin);
HAS_VECTOR_FORM(acos);
HAS_VECTOR_FORM(atan);
HAS_VECTOR_FORM(sinh);
HAS_VECTOR_FORM(cosh);
HAS_VECTOR_FORM(tanh);
HAS_VECTOR_FORM(erf);
#endif
#endif

#endif
