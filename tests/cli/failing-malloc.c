/* A library for LD_PRELOAD that makes allocation number FAIL_ALLOCATION fail. With 0, none fails,
 * and their number is printed on standard error at the end. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long count;
static long failing = -1;

__attribute__((constructor)) static void begin(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    failing = number ? strtol(number, NULL, 10) : -1;
    count = 0;
    unsetenv("LD_PRELOAD"); /* children are not under test */
}

__attribute__((destructor)) static void end(void)
{
    if (failing == 0)
        fprintf(stderr, "%ld\n", (long)count);
}

/* OpenMP and FFTW end the process when their own allocations fail, and offer no other way. */
static bool must_fail(const void *caller)
{
    Dl_info from;
    if (++count != failing || !dladdr(caller, &from))
        return false;
    const char *const spared[] = {"/libgomp", "/libomp", "/libfftw", "/ld-linux"};
    for (size_t i = 0; i < sizeof spared / sizeof *spared; i++)
        if (strstr(from.dli_fname, spared[i]))
            return false;
    errno = ENOMEM;
    return true;
}

#define FAIL_OR_CALL(function, failure, ...)                                                       \
    static __typeof__(function) *real;                                                             \
    if (!real)                                                                                     \
        real = (__typeof__(real))dlsym(RTLD_NEXT, #function);                                      \
    return must_fail(__builtin_return_address(0)) ? (failure) : real(__VA_ARGS__)

void *malloc(size_t size)
{
    FAIL_OR_CALL(malloc, NULL, size);
}

void *calloc(size_t nmemb, size_t size)
{
    FAIL_OR_CALL(calloc, NULL, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    FAIL_OR_CALL(realloc, NULL, ptr, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    FAIL_OR_CALL(posix_memalign, ENOMEM, memptr, alignment, size);
}
