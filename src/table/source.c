#include "table/source.h"

#include "core/memory.h"
#include "core/vector.h"
#include "table/stretch.h"

#include <emd/reader.h>
#include <string.h>

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define NETCDF_ADVICE                                                                              \
    "NetCDF or HDF5: save it as CSV, in ArviZ with "                                               \
    "from_netcdf(file).log_likelihood.to_dataframe().to_csv(name)"
static const struct {
    const char *bytes;
    size_t length;
    const char *advice;
} other_formats[] = {
    {SIGNATURE("\xff\xfe"), "UTF-16: save it as UTF-8, or pipe it through iconv -f UTF-16"},
    {SIGNATURE("\xfe\xff"), "UTF-16: save it as UTF-8, or pipe it through iconv -f UTF-16"},
    {SIGNATURE("\x1f\x8b"), "compressed with gzip: pipe it through zcat"},
    {SIGNATURE("BZh91AY"), "compressed with bzip2: pipe it through bzcat"},
    {SIGNATURE("\xfd\x37zXZ"), "compressed with xz: pipe it through xzcat"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "compressed with zstd: pipe it through zstdcat"},
    {SIGNATURE("PK\3\4"), "a workbook or a compressed zip archive: save the table as CSV"},
    {SIGNATURE("\x89HDF"), NETCDF_ADVICE},
    {SIGNATURE("CDF\1"), NETCDF_ADVICE},
    {SIGNATURE("CDF\2"), NETCDF_ADVICE},
    {SIGNATURE("\x93NUMPY"), "a binary NumPy array: write it with numpy.savetxt"}};

VECTORISED static size_t count_byte(size_t n, const char *text, char byte)
{
    size_t count = 0;
    for (size_t start = 0; start < n; start += 192) {
        const size_t stop = smaller(n, start + 192);
        unsigned char few = 0;
#pragma omp simd reduction(+ : few)
        for (size_t i = start; i < stop; i++)
            few = (unsigned char)(few + (text[i] == byte));
        count += few;
    }
    return count;
}

size_t count_bytes(const char *text, const char *end, char byte)
{
    return count_byte((size_t)(end - text), text, byte);
}

static int inspect_start(source *in, emd_error *err)
{
    const size_t length = (size_t)(in->end - in->text);
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (length >= other_formats[i].length &&
            memcmp(in->text, other_formats[i].bytes, other_formats[i].length) == 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:1: the file is %s", in->name,
                            other_formats[i].advice);
    const char *first = memchr(in->text, '\r', length);
    in->old_mac = first && first + 1 < in->end && !memchr(in->text, '\n', length);
    return 0;
}

/* Move the window to the start of a buffer, which may be its own, with room for `size` bytes. */
static int move_window(source *in, text_buffer *to, size_t size, emd_error *err)
{
    const size_t held = in->text ? (size_t)(in->end - in->text) : 0;
    const size_t offset = in->text ? (size_t)(in->text - in->buffer.bytes) : 0;
    if (reserve(&to->bytes, &to->capacity, size + 2 * (size_t)STRETCH_PADDING, 1, err))
        return -1;
    in->text = memmove(to->bytes + STRETCH_PADDING, in->buffer.bytes + offset, held);
    in->end = in->text + held;
    memset(to->bytes, 0, STRETCH_PADDING);
    memset(in->end, 0, STRETCH_PADDING);
    return 0;
}

int source_hand_over(source *in, text_buffer *other, emd_error *err)
{
    if (move_window(in, other, (size_t)(in->end - in->text), err))
        return -1;
    const text_buffer consumed = in->buffer;
    in->buffer = *other;
    *other = consumed;
    return 0;
}

int source_fill(source *in, size_t size, emd_error *err)
{
    const bool first = !in->text;
    const size_t held = first ? 0 : (size_t)(in->end - in->text);
    if (in->at_end || held >= size)
        return 0;
    if (move_window(in, &in->buffer, size, err))
        return -1;
    char *fresh = in->end;
    const size_t count = fread(fresh, 1, size - held, in->in);
    in->end = fresh + count;
    in->at_end = held + count < size;
    memset(in->end, 0, STRETCH_PADDING);
    if (ferror(in->in))
        return EMD_FAIL_ERRNO(err, in->name);
    if (first && inspect_start(in, err))
        return -1;

    for (char *p = fresh; in->old_mac && (p = strchr(p, '\r')); p++)
        *p = '\n';
    const char *zero = memchr(fresh, 0, count);
    if (zero)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: a zero byte: the file is binary or UTF-16; save it as UTF-8 text",
                        in->name, in->line + count_bytes(in->text, zero, '\n'));
    if (in->at_end && in->end > in->text && in->end[-1] != '\n')
        *in->end++ = '\n';
    return 0;
}

int source_widen(source *in, emd_error *err)
{
    const size_t held = (size_t)(in->end - in->text);
    if (held >= EMD_MAX_LINE_BYTES)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: a line is longer than the limit of %zu MiB",
                        in->name, in->line, EMD_MAX_LINE_BYTES >> 20);
    return source_fill(in, smaller(2 * held + 1, EMD_MAX_LINE_BYTES), err);
}
