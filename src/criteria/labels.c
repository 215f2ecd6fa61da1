#include "criteria/labels.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Is this the variable, or an element of it: v.2.1, v[2,1] or R's v.2.1.? */
static bool is_element(const char *name, const char *variable)
{
    const size_t length = strlen(variable);
    if (strncasecmp(name, variable, length) != 0)
        return false;
    name += length;
    return !*name || (strchr(".[", *name) && !name[strspn(name, "0123456789.,:[] ")]);
}

static char *label_for(const char *name, bool is_indexed, emd_error *err)
{
    char *label = copy_text(name, strlen(name), err), *end = label;
    if (!label || !is_indexed)
        return label;
    for (; *name; name++)
        if (*name != ' ')
            *end++ = *(strchr("[,]", *name) ? "." : name);
    end[-(end[-1] == '.')] = 0;
    return label;
}

static bool is_chain_number(const char *name)
{
    return strcasecmp(name + (*name == '.'), "chain") == 0 || strcmp(name, "chain__") == 0;
}

/* Gives NULL if every column counts. */
static int choose_variable(const emd_reader *reader, const char **variable, emd_error *err)
{
    const char *wanted = *variable ? *variable : "log_lik";
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        if (is_element(emd_reader_name(reader, c), wanted)) {
            *variable = wanted;
            return 0;
        }
    char method[EMD_SETTING_SIZE];
    if (!*variable && !emd_reader_has(reader, "lp__") &&
        !*emd_stan_setting(reader, "stan_version_major", method))
        return 0;
    size_t column;
    return emd_reader_find(reader, wanted, &column, err)
               ? EMD_FAIL_IN(err, "name the pointwise log-likelihood with --variable")
               : 0;
}

int select_observations(emd_reader *reader, const emd_draws_options *options, emd_draws *table,
                        emd_error *err)
{
    const size_t columns = emd_reader_columns(reader);
    const char *variable = options->variable;
    if ((!options->transposed && choose_variable(reader, &variable, err)) ||
        !(table->labels = allocate(columns, sizeof *table->labels, err)))
        return -1;
    size_t chain = columns;
    for (size_t c = 0; c < columns; c++) {
        const char *name = emd_reader_name(reader, c);
        if (is_chain_number(name) && !options->transposed)
            chain = c;
        if (variable ? !is_element(name, variable) : !emd_reader_is_series(reader, c)) {
            table->columns_skipped += !variable;
            continue;
        }
        if (emd_reader_select(reader, c, EMD_FINITE, err) ||
            !(table->labels[table->width] = label_for(name, variable != NULL, err)))
            return -1;
        table->width++;
    }
    if (table->width == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: no column holds log-likelihoods",
                        emd_reader_file(reader), emd_reader_header_line(reader));
    return chain < columns ? emd_reader_select(reader, chain, EMD_TEXT, err) : 0;
}

/* Equal labels stay in their order. */
static int compare_labels(const void *a, const void *b)
{
    char *const *left = *(char *const *const *)a, *const *right = *(char *const *const *)b;
    const int order = strcmp(*left, *right);
    return order ? order : (left > right) - (left < right);
}

int emd_match_labels(size_t count, char *const *wanted, char *const *given, size_t *order,
                     emd_error *err)
{
    size_t same = 0;
    for (; same < count && strcmp(wanted[same], given[same]) == 0; same++)
        order[same] = same;
    if (same == count)
        return 1;
    char *const **sorted = allocate(2 * count, sizeof *sorted, err);
    if (!sorted)
        return -1;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &wanted[i];
        sorted[count + i] = &given[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_labels);
    qsort(sorted + count, count, sizeof *sorted, compare_labels);
    for (same = 0; same < count && strcmp(*sorted[same], *sorted[count + same]) == 0; same++)
        order[sorted[same] - wanted] = (size_t)(sorted[count + same] - given);
    free(sorted);
    return same == count;
}
