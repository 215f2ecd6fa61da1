/* What the public headers tell the compiler. */
#ifndef EMD_MACROS_H
#define EMD_MACROS_H

#define EMD_MUST_USE __attribute__((warn_unused_result))
#define EMD_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* What is declared between these two has C linkage, and is all that the shared library exports. */
#ifdef __cplusplus
#define EMD_BEGIN_DECLS                                                                            \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define EMD_END_DECLS                                                                              \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define EMD_BEGIN_DECLS _Pragma("GCC visibility push(default)")
#define EMD_END_DECLS _Pragma("GCC visibility pop")
#endif

#endif
