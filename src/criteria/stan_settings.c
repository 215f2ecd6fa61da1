#include "criteria/stan_settings.h"

#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[STAN_SETTINGS] = {[STAN_VERSION] = "stan_version_major",
                                                 [STAN_MODEL] = "model",
                                                 [STAN_METHOD] = "method",
                                                 [STAN_ALGORITHM] = "algorithm",
                                                 [STAN_DATA] = "file",
                                                 [STAN_SEED] = "seed",
                                                 [STAN_STARTED] = "start_datetime",
                                                 [STAN_SAVE_WARMUP] = "save_warmup",
                                                 [STAN_ID] = "id",
                                                 [STAN_CHAIN_ID] = "chain_id",
                                                 [STAN_NUM_CHAINS] = "num_chains",
                                                 [STAN_THIN] = "thin",
                                                 [STAN_NUM_WARMUP] = "num_warmup",
                                                 [STAN_NUM_SAMPLES] = "num_samples",
                                                 [STAN_WARMUP] = "warmup",
                                                 [STAN_ITER] = "iter",
                                                 [STAN_OUTPUT_SAMPLES] = "output_samples",
                                                 [STAN_DRAWS] = "draws",
                                                 [STAN_NUM_DRAWS] = "num_draws",
                                                 [STAN_NUM_PSIS_DRAWS] = "num_psis_draws"};

/* Without the mark of a default, or the commas with which a spreadsheet pads a short row. */
static void copy_value(char *value, const char *text)
{
    snprintf(value, STAN_VALUE_SIZE, "%s", text + strspn(text, " "));
    const char *mark = strstr(value, "(Default)");
    size_t length = mark ? (size_t)(mark - value) : strlen(value);
    while (length > 0 && strchr(" ,;\t\r\n", value[length - 1]))
        length--;
    value[length] = 0;
}

stan_setting stan_note(stan_settings *settings, const char *comment)
{
    const char *name = comment + strspn(comment, " ");
    const size_t length = strcspn(name, " =");
    const char *sign = name + length + strspn(name + length, " ");
    for (stan_setting s = 0; *sign == '=' && s < STAN_SETTINGS; s++) {
        if (strlen(names[s]) != length || strncmp(name, names[s], length) != 0)
            continue;
        if (!settings->given[s])
            copy_value(settings->values[s], sign + 1);
        settings->given[s] = true;
        return s;
    }
    return STAN_SETTINGS;
}

static bool is(const stan_settings *settings, stan_setting setting, const char *value)
{
    return strcmp(settings->values[setting], value) == 0;
}

bool stan_wrote(const stan_settings *settings)
{
    const bool *given = settings->given;
    return given[STAN_VERSION] || given[STAN_SAVE_WARMUP] ||
           (given[STAN_MODEL] && given[STAN_METHOD] && given[STAN_ID]);
}

size_t stan_number(const stan_settings *settings, stan_setting setting, size_t otherwise)
{
    return settings->given[setting] ? strtoul(settings->values[setting], NULL, 10) : otherwise;
}

static int fail_damaged(const stan_settings *settings, stan_setting setting, emd_error *err)
{
    if (!settings->given[setting])
        return EMD_FAIL(err, EMD_BAD_DATA, "Stan's header is damaged: it lacks %s", names[setting]);
    return EMD_FAIL(err, EMD_BAD_DATA, "Stan's header is damaged: %s is \"%.40s\"", names[setting],
                    settings->values[setting]);
}

static int check_numbers(const stan_settings *settings, emd_error *err)
{
    for (stan_setting s = STAN_ID; s < STAN_SETTINGS; s++) {
        const char *value = settings->values[s];
        const size_t digits = strspn(value, "0123456789");
        if (settings->given[s] && (digits == 0 || digits > 10 || value[digits]))
            return fail_damaged(settings, s, err);
    }
    return 0;
}

/* RStan gives warmup and iter, which includes it, where CmdStan gives num_warmup and num_samples.
 */
static int expect_chain(const stan_settings *settings, stan_rows *rows, emd_error *err)
{
    const size_t thin = stan_number(settings, STAN_THIN, 1);
    if (thin == 0)
        return fail_damaged(settings, STAN_THIN, err);
    const bool saved =
        is(settings, STAN_SAVE_WARMUP, "1") || is(settings, STAN_SAVE_WARMUP, "true");
    const bool unsaved = !settings->given[STAN_SAVE_WARMUP] ||
                         is(settings, STAN_SAVE_WARMUP, "0") ||
                         is(settings, STAN_SAVE_WARMUP, "false");
    if (!saved && !unsaved)
        return fail_damaged(settings, STAN_SAVE_WARMUP, err);
    const bool by_rstan = settings->given[STAN_WARMUP];
    if (saved && !by_rstan && !settings->given[STAN_NUM_WARMUP])
        return fail_damaged(settings, STAN_NUM_WARMUP, err);
    const size_t warm_up = stan_number(settings, by_rstan ? STAN_WARMUP : STAN_NUM_WARMUP, 0);
    const size_t samples = by_rstan ? larger(stan_number(settings, STAN_ITER, 0), warm_up) - warm_up
                                    : stan_number(settings, STAN_NUM_SAMPLES, 0);
    if (saved && !is(settings, STAN_ALGORITHM, "fixed_param"))
        rows->leading = (warm_up + thin - 1) / thin;
    rows->declared = (samples + thin - 1) / thin;
    rows->is_markov = true;
    return 0;
}

int stan_expect(const stan_settings *settings, stan_rows *rows, emd_error *err)
{
    *rows = (stan_rows){0};
    if (check_numbers(settings, err))
        return -1;
    if (is(settings, STAN_METHOD, "sample") || settings->given[STAN_WARMUP])
        return expect_chain(settings, rows, err);
    if (is(settings, STAN_METHOD, "generate_quantities")) {
        rows->is_markov = true;
    } else if (is(settings, STAN_METHOD, "variational")) {
        rows->approximation = "variational";
        rows->leading = 1; /* the mean of the approximation */
        rows->declared = stan_number(settings, STAN_OUTPUT_SAMPLES, 0);
    } else if (is(settings, STAN_METHOD, "pathfinder")) {
        rows->approximation = "Pathfinder";
        rows->declared = smaller(stan_number(settings, STAN_NUM_DRAWS, 0),
                                 stan_number(settings, STAN_NUM_PSIS_DRAWS, 0));
    } else if (is(settings, STAN_METHOD, "laplace")) {
        rows->approximation = "Laplace";
        rows->declared = stan_number(settings, STAN_DRAWS, 0);
    } else if (is(settings, STAN_METHOD, "optimize") || is(settings, STAN_METHOD, "diagnose") ||
               is(settings, STAN_METHOD, "log_prob")) {
        return EMD_FAIL(err, EMD_BAD_DATA, "CmdStan's method %s gives no posterior draws",
                        settings->values[STAN_METHOD]);
    } else {
        return fail_damaged(settings, STAN_METHOD, err);
    }
    return 0;
}
