/* exp and expm1 to within 2 ulp, for |x| <= EXP_RANGE. Inlined in a vector loop they are twice as
 * fast as a call to libmvec, around which every register must be saved. */
#ifndef MODEL_EXPONENTIAL_H
#define MODEL_EXPONENTIAL_H

#include "core/vector.h"

#define EXP_RANGE 708.0

/* exp x = power (1 + rest), with a power of 2. */
typedef struct {
    double power, rest;
} exponential;

/* With x = k ln 2 + r and |r| <= ln 2 / 2, the rest is the Taylor series of expm1 r. Adding
 * 1.5 * 2^52 rounds k and leaves it in the low bits. */
INLINE exponential split_exponential(double x)
{
    const double shifter = 0x1.8p52 + 1023;
    binary64 power = {x * M_LOG2E + shifter};
    const double k = power.value - shifter;
    power.bits <<= 52;
    const double r = x - k * 0x1.62e42fefa38p-1 - k * 0x1.ef35793c7673p-45, s = r * r;
    double even = 1.0 / 479001600, odd = 1.0 / 6227020800;
    even = even * s + 1.0 / 3628800, odd = odd * s + 1.0 / 39916800;
    even = even * s + 1.0 / 40320, odd = odd * s + 1.0 / 362880;
    even = even * s + 1.0 / 720, odd = odd * s + 1.0 / 5040;
    even = even * s + 1.0 / 24, odd = odd * s + 1.0 / 120;
    even = even * s + 1.0 / 2, odd = odd * s + 1.0 / 6;
    return (exponential){power.value, r + s * (even + r * odd)};
}

INLINE double exp_within_range(double x)
{
    const exponential e = split_exponential(x);
    return e.power * (1 + e.rest);
}

INLINE double expm1_within_range(double x)
{
    const exponential e = split_exponential(x);
    return e.power * e.rest + (e.power - 1);
}

#endif
