#include <emd/random.h>

#include "core/hash.h"

#include <Random123/philox.h>
#include <string.h>

static void refill(emd_stream *stream)
{
    philox4x64_ctr_t counter;
    philox4x64_key_t key;
    memcpy(counter.v, stream->counter, sizeof counter.v);
    memcpy(key.v, stream->key, sizeof key.v);
    const philox4x64_ctr_t block = philox4x64(counter, key);
    memcpy(stream->words, block.v, sizeof block.v);
    stream->counter[0]++;
    stream->halves_left = 8;
}

static unsigned long next_32_bits(void *state)
{
    emd_stream *stream = state;
    if (stream->halves_left == 0)
        refill(stream);
    const unsigned half = --stream->halves_left;
    return (uint32_t)(stream->words[half / 2] >> (half % 2 * 32));
}

static uint64_t next_64_bits(void *state)
{
    const uint64_t high = next_32_bits(state);
    return high << 32 | next_32_bits(state);
}

static double next_uniform(void *state)
{
    return (double)(next_64_bits(state) >> 11) * 0x1p-53;
}

static void reseed(void *state, unsigned long seed)
{
    emd_stream *stream = state;
    stream->key[0] = seed;
    stream->counter[0] = 0;
    stream->halves_left = 0;
}

static const gsl_rng_type philox_type = {"philox4x64", UINT32_MAX,  0, sizeof(emd_stream), reseed,
                                         next_32_bits, next_uniform};

gsl_rng *emd_stream_start(emd_stream *stream, uint64_t seed, const char *purpose, const char *name,
                          uint64_t item)
{
    const uint64_t label = hash_text(hash_text(HASH_START, purpose), name);
    *stream =
        (emd_stream){.rng = {&philox_type, stream}, .key = {seed, label}, .counter = {0, item}};
    return &stream->rng;
}

uint64_t emd_seed_derive(uint64_t seed, const char *purpose, const char *name, uint64_t item)
{
    emd_stream stream;
    emd_stream_start(&stream, seed, purpose, name, item);
    return next_64_bits(&stream);
}
