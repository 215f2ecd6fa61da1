/* The settings that CmdStan and RStan write above the draws, as comments "NAME = VALUE". */
#ifndef CRITERIA_STAN_SETTINGS_H
#define CRITERIA_STAN_SETTINGS_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    STAN_VERSION,
    STAN_MODEL,
    STAN_METHOD,
    STAN_ALGORITHM,
    STAN_DATA,
    STAN_SEED,
    STAN_STARTED,
    STAN_SAVE_WARMUP,
    STAN_ID, /* this and the rest are whole numbers */
    STAN_CHAIN_ID,
    STAN_NUM_CHAINS,
    STAN_THIN,
    STAN_NUM_WARMUP,
    STAN_NUM_SAMPLES,
    STAN_WARMUP,
    STAN_ITER,
    STAN_OUTPUT_SAMPLES,
    STAN_DRAWS,
    STAN_NUM_DRAWS,
    STAN_NUM_PSIS_DRAWS,
    STAN_SETTINGS
} stan_setting;

enum { STAN_VALUE_SIZE = 512 };

/* Start from all zeros. */
typedef struct {
    bool given[STAN_SETTINGS];
    char values[STAN_SETTINGS][STAN_VALUE_SIZE];
} stan_settings;

/* Take in a comment, without its #. Of two settings with one name the first counts, as the data
 * file comes before the output file. Returns which it is, or STAN_SETTINGS for none. */
stan_setting stan_note(stan_settings *settings, const char *comment);

/* Are these Stan's settings, and not just comments that look like some? */
bool stan_wrote(const stan_settings *settings);

size_t stan_number(const stan_settings *settings, stan_setting setting, size_t otherwise);

/* What the settings say of the rows that follow. */
typedef struct {
    size_t leading;  /* rows that are not draws */
    size_t declared; /* draws, at least */
    bool is_markov;
    const char *approximation; /* as in emd_draws */
} stan_rows;

/* Fails if the settings are damaged, or are of a method that gives no draws. */
int stan_expect(const stan_settings *settings, stan_rows *rows, emd_error *err) EMD_MUST_USE;

#endif
