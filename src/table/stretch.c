/* Reading numbers one by one leaves the processor waiting to learn where each ends. So the ends
 * are found first, from a bit for each byte (after Langdale and Lemire, 2019), and then a number's
 * last 24 bytes are converted as three integers, across vector lanes. */
#include "table/stretch.h"

#include "core/memory.h"
#include "table/decimal.h"

#define ONES 0x0101010101010101U

enum { PARTS = 3, LONGEST = 8 * PARTS, LANES = 16, GAPS_AT_ONCE = 4 };

/* Numbers on their way from text to doubles. */
typedef struct {
    uint64_t parts[PARTS][MOST_WORDS]; /* the bytes that end with the last digit */
    int64_t length[MOST_WORDS];        /* how many of them follow the sign */
    int64_t power[MOST_WORDS];         /* the exponent as written; later that of `digits` */
    uint64_t sign[MOST_WORDS]; /* the bit; all ones once the word is found not to be plain */
    uint64_t digits[MOST_WORDS], high[MOST_WORDS], low[MOST_WORDS];
    int64_t zeros[MOST_WORDS];
} numbers;

/* List the places of the bytes between words, and return how many there are. */
INLINE size_t find_gaps(size_t n, const char *text, char separator, uint32_t *gaps)
{
    const uint32_t blocks = (uint32_t)(n + 63) / 64;
    char flags[STRETCH_BYTES], packed[STRETCH_BYTES / 8];
#pragma omp simd
    for (size_t i = 0; i < (size_t)64 * blocks; i++)
        flags[i] = (char)(((unsigned char)text[i] <= ' ') | (text[i] == separator));
#pragma omp simd
    for (size_t i = 0; i < (size_t)8 * blocks; i++)
        packed[i] = (char)(load_bytes(flags + 8 * i) * 0x0102040810204080 >> 56);

    size_t count = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        uint64_t bits = load_bytes(packed + (size_t)8 * block);
        uint32_t *gap = gaps + count;
        count += (size_t)__builtin_popcountll(bits);
        /* Writing too many is cheaper than a branch on their number. */
        do {
#pragma GCC unroll 4
            for (int i = 0; i < GAPS_AT_ONCE; i++, bits &= bits - 1)
                *gap++ = 64 * block + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
        } while (bits);
    }
    return count;
}

/* Set aside the sign and the exponent, and copy the rest. */
INLINE void collect(const char *start, const char *end, numbers *out, size_t i)
{
    out->sign[i] = (uint64_t)(*start == '-') << 63;
    start += *start < '.';
    long power = 0;
    const uint64_t letters = load_bytes(end - 8) & 0x4040404040000000;
    if (letters) {
        const char *letter = end - 1 - __builtin_clzll(letters) / 8;
        if (letter > start)
            end = scan_exponent(letter, &power) == end ? letter : start;
    }
    for (size_t part = 0; part < PARTS; part++)
        out->parts[part][i] = load_bytes(end - LONGEST + 8 * part);
    out->length[i] = end - start;
    out->power[i] = power;
}

/* All ones if x is not 0. */
INLINE uint64_t unless_zero(uint64_t x)
{
    return -((x | -x) >> 63);
}

/* A 1 in each byte that is 0. */
INLINE uint64_t zero_bytes(uint64_t x)
{
    return ~(((x & 0x7f * ONES) + 0x7f * ONES) | x) >> 7 & ONES;
}

/* Eight digits, one to a byte: adjacent ones merge into pairs, fours and then eights. */
INLINE uint64_t value_of(uint64_t x)
{
    x = (x * 10 + (x >> 8)) & 0x00ff00ff00ff00ff;
    x = (x * 100 + (x >> 16)) & 0x0000ffff0000ffff;
    return (x * 10000 + (x >> 32)) & 0xffffffff;
}

/* From the last so many parts. The bytes before the mark move up into its place. */
INLINE void find_digits(int64_t parts, char mark, numbers *all, size_t i)
{
    const int64_t length = all->length[i];
    uint64_t bytes[PARTS], after_mark[PARTS], marked = 0;
#pragma GCC unroll 3
    for (int64_t part = PARTS - parts; part < PARTS; part++) {
        const int64_t others = LONGEST - length - 8 * part;
        const int64_t half = 4 * (others < 0 ? 0 : others > 8 ? 8 : others);
        bytes[part] = (all->parts[part][i] ^ '0' * ONES) >> half >> half << half << half;
        const uint64_t marks = zero_bytes(bytes[part] ^ (uint64_t)(mark ^ '0') * ONES);
        after_mark[part] = marked | -(marks << 8);
        marked |= unless_zero(marks);
    }
    uint64_t digits = 0, decimals = 0, faults = 0, moved_in = 0;
#pragma GCC unroll 3
    for (int64_t part = PARTS - parts; part < PARTS; part++) {
        const uint64_t stays = after_mark[part] | ~marked;
        const uint64_t closed = (bytes[part] & stays) | ((bytes[part] << 8 | moved_in) & ~stays);
        moved_in = bytes[part] >> 56;
        decimals += after_mark[part] & ONES;
        faults |= ((closed + 0x76 * ONES) | closed) & 0x80 * ONES;
        faults |= part == 0 ? closed << 24 : 0; /* digits beyond the nineteenth */
        digits = digits * 100000000 + value_of(closed);
    }
    decimals = decimals * ONES >> 56;
    faults |= (uint64_t)((length - 1) | (8 * parts - length)) >> 63;
    faults |= marked & ~unless_zero(decimals);
    const int64_t power = all->power[i] - (int64_t)decimals;
    faults = unless_zero(faults | !is_quick_power(power));
    all->digits[i] = digits & ~faults;
    all->power[i] = power & (int64_t)~faults;
    all->sign[i] |= faults;
}

INLINE void find_all_digits(int parts, size_t n, char mark, numbers *all)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        find_digits(parts, mark, all, i);
}

INLINE double with_bits(double x, uint64_t bits)
{
    return (binary64){.bits = (binary64){x}.bits | bits}.value;
}

/* A quotient of exact doubles is correctly rounded (Clinger, 1990). Were they all exact? */
INLINE bool convert_by_division(size_t n, const numbers *all, double *values)
{
    static const double squares[] = {1e1, 1e2, 1e4, 1e8, 1e16};
    uint64_t excess = 0;
#pragma omp simd reduction(| : excess)
    for (size_t i = 0; i < n; i++) {
        excess |= all->digits[i] >> 52 | (uint64_t)(-all->power[i] | (22 + all->power[i])) >> 63;
        double divisor = 1;
#pragma GCC unroll 5
        for (int bit = 0; bit < 5; bit++)
            divisor *= -all->power[i] >> bit & 1 ? squares[bit] : 1;
        values[i] = with_bits((with_bits(0x1p52, all->digits[i]) - 0x1p52) / divisor, all->sign[i]);
    }
    return excess == 0;
}

INLINE void convert_by_product(size_t n, numbers *all, double *values)
{
    for (size_t i = 0; i < n; i++) {
        const unrounded x = multiply_digits(all->digits[i], all->power[i]);
        all->high[i] = x.high;
        all->low[i] = x.low;
        all->zeros[i] = x.zeros;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const unrounded x = {all->high[i], all->low[i], all->zeros[i]};
        values[i] = with_bits(round_product(x, all->power[i]), all->sign[i]);
    }
}

VECTORISED static void read_words(stretch *words, size_t n)
{
    const char *text = words->text, separator = words->separator, mark = words->mark;
    uint32_t gaps[STRETCH_BYTES + GAPS_AT_ONCE];
    numbers found;
    size_t count = 0, length = 0; /* of the longest */
    const size_t gap_count = find_gaps(n, text, separator, gaps);
    for (size_t i = 0, start = 0; i < gap_count; start = gaps[i++] + 1)
        if ((unsigned char)(text[start] - '-') <= '9' - '-') {
            words->places[count] = (word_place){(uint16_t)start, (uint16_t)gaps[i]};
            collect(text + start, text + gaps[i], &found, count);
            length = larger(length, (size_t)found.length[count++]);
        }
    words->count = count;
    for (; count % LANES != 0; count++) /* copies of the first fill the last vector */
        collect(text + words->places->start, text + words->places->end, &found, count);
    if (length <= 8)
        find_all_digits(1, count, mark, &found);
    else if (length <= 16)
        find_all_digits(2, count, mark, &found);
    else
        find_all_digits(PARTS, count, mark, &found);
    if (length > 16 || !convert_by_division(count, &found, words->values))
        convert_by_product(count, &found, words->values);
}

/* A last word that lies behind and is not plain stops stretch_take(). */
static void mark_the_end(stretch *words)
{
    words->next = 0;
    words->places[words->count].start = 0;
    words->values[words->count] = NAN;
}

void stretch_reset(stretch *words, const char *text, const char *limit, char separator, char mark)
{
    words->separator = separator;
    words->mark = mark;
    words->limit = limit;
    words->text = text - 1;
    words->spent = text;
    words->count = 0;
    mark_the_end(words);
}

bool stretch_seek(stretch *words, const char *p)
{
    while (words->next < words->count && words->text + words->places[words->next].start < p)
        words->next++;
    if (words->next == words->count && p >= words->spent) {
        words->text = p;
        read_words(words, smaller((size_t)(words->limit - p), STRETCH_BYTES));
        words->spent = p + (words->count ? words->places[words->count - 1].end : STRETCH_BYTES / 2);
        mark_the_end(words);
    }
    return words->text + words->places[words->next].start == p;
}
