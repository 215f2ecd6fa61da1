/* The types that an option may have. */
#include "cli/options.h"

#include "cli/support.h"

#include <emd/number.h>
#include <errno.h>
#include <gsl/gsl_sort_double.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): other types split the text in place. */
static int parse_flag(char *text, void *target, emd_error *err)
{
    (void)text, (void)err;
    *(bool *)target = true;
    return 0;
}

static void show_flag(const void *target, FILE *out)
{
    fputs(*(const bool *)target ? "yes" : "", out);
}

static int parse_text(char *text, void *target, emd_error *err)
{
    *(char **)target = text;
    return *text ? 0 : EMD_FAIL(err, EMD_BAD_ARGUMENT, "the value is empty");
}

static void show_text(const void *target, FILE *out)
{
    const char *text = *(const char *const *)target;
    fputs(text ? text : "", out);
}

static int parse_real(char *text, void *target, emd_error *err)
{
    return emd_number_parse(text, target, err);
}

static int parse_positive(char *text, void *target, emd_error *err)
{
    if (parse_real(text, target, err))
        return -1;
    return *(double *)target > 0 ? 0 : EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s is not above 0", text);
}

static int parse_non_negative(char *text, void *target, emd_error *err)
{
    if (parse_real(text, target, err))
        return -1;
    return *(double *)target >= 0 ? 0 : EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s is below 0", text);
}

static void show_real(const void *target, FILE *out)
{
    char text[EMD_NUMBER_SIZE];
    emd_number_format(*(const double *)target, text);
    fputs(isnan(*(const double *)target) ? "" : text, out);
}

static int parse_whole(char *text, void *target, emd_error *err)
{
    double x;
    errno = 0;
    if (*text && !text[strspn(text, "0123456789")])
        *(uint64_t *)target = strtoull(text, NULL, 10);
    else if (emd_number_parse(text, &x, err) == 0 && x >= 0 && x < 0x1p64 && x == rint(x))
        *(uint64_t *)target = (uint64_t)x;
    else
        errno = ERANGE;
    return errno ? EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "\"%s\" is not a whole number from 0 to 2^64 - 1", text)
                 : 0;
}

static void show_whole(const void *target, FILE *out)
{
    fprintf(out, "%" PRIu64, *(const uint64_t *)target);
}

static int parse_count(char *text, void *target, emd_error *err)
{
    uint64_t count = 0;
    if (parse_whole(text, &count, err) || count == 0 || count >> 53)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "\"%s\" is not a whole number from 1 to 2^53", text);
    *(size_t *)target = (size_t)count;
    return 0;
}

static void show_count(const void *target, FILE *out)
{
    if (*(const size_t *)target)
        fprintf(out, "%zu", *(const size_t *)target);
}

static int parse_choice(char *text, void *target, emd_error *err)
{
    cli_choice *choice = target;
    char list[512] = "";
    for (int i = 0; choice->names[i]; i++) {
        if (strcasecmp(text, choice->names[i]) == 0) {
            choice->index = i;
            return 0;
        }
        const char *joint = choice->names[i + 1] ? ", " : " or ";
        append_text(list, sizeof list, "%s%s", i > 0 ? joint : "", choice->names[i]);
    }
    return EMD_FAIL(err, EMD_BAD_ARGUMENT, "\"%.100s\" is not %s", text, list);
}

static void show_choice(const void *target, FILE *out)
{
    const cli_choice *choice = target;
    fputs(choice->index < 0 ? "" : choice->names[choice->index], out);
}

static int add_word(char *text, void *target, emd_error *err)
{
    cli_words *list = target;
    if (list->count == CLI_MOST_ITEMS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d items", CLI_MOST_ITEMS);
    return parse_text(text, &list->words[list->count++], err);
}

/* Split in place at commas outside parentheses, and trim. \, is a comma within an item. */
static int add_words(char *text, void *target, emd_error *err)
{
    for (bool last = false; !last; text++) {
        char *word = text += strspn(text, " "), *end = word;
        for (int depth = 0; *text && (*text != ',' || depth > 0); text++) {
            depth += (*text == '(') - (*text == ')');
            text += text[0] == '\\' && text[1] == ',';
            *end++ = *text;
        }
        while (end > word && end[-1] == ' ')
            end--;
        last = !*text;
        *end = 0;
        if (add_word(word, target, err))
            return -1;
    }
    return 0;
}

static int parse_words(char *text, void *target, emd_error *err)
{
    ((cli_words *)target)->count = 0;
    return add_words(text, target, err);
}

static void show_words(const void *target, FILE *out)
{
    const cli_words *list = target;
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? "," : "", list->words[i]);
}

static int parse_positive_list(char *text, void *target, emd_error *err)
{
    cli_numbers *list = target;
    for (list->count = 0; text; list->count++) {
        char *word = strsep(&text, ",");
        if (list->count == CLI_MOST_ITEMS)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d items", CLI_MOST_ITEMS);
        if (parse_positive(word, &list->values[list->count], err))
            return -1;
    }
    return 0;
}

static int parse_positive_set(char *text, void *target, emd_error *err)
{
    cli_numbers *list = target;
    if (parse_positive_list(text, target, err))
        return -1;
    gsl_sort(list->values, 1, list->count);
    for (size_t i = 1; i < list->count; i++)
        if (list->values[i] == list->values[i - 1])
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%g is listed twice", list->values[i]);
    return 0;
}

static void show_numbers(const void *target, FILE *out)
{
    const cli_numbers *list = target;
    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? "," : "", out);
        show_real(&list->values[i], out);
    }
}

static int parse_distribution(char *text, void *target, emd_error *err)
{
    return emd_distribution_parse(text, target, err);
}

static void show_distribution(const void *target, FILE *out)
{
    const emd_distribution *distribution = target;
    char text[EMD_DISTRIBUTION_SIZE];
    emd_distribution_format(distribution, text);
    fputs(isnan(distribution->a) ? "" : text, out);
}

static int parse_shard(char *text, void *target, emd_error *err)
{
    cli_shard *shard = target;
    char *index = strsep(&text, "/");
    if (!text || parse_count(index, &shard->index, err) || parse_count(text, &shard->count, err) ||
        shard->index > shard->count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "write I/N, with I from 1 to N");
    return 0;
}

static void show_shard(const void *target, FILE *out)
{
    const cli_shard *shard = target;
    if (shard->count > 1)
        fprintf(out, "%zu/%zu", shard->index, shard->count);
}

const cli_type cli_flag = {parse_flag, show_flag};
const cli_type cli_text = {parse_text, show_text};
const cli_type cli_path = {parse_text, NULL};
const cli_type cli_real = {parse_real, show_real};
const cli_type cli_positive = {parse_positive, show_real};
const cli_type cli_non_negative = {parse_non_negative, show_real};
const cli_type cli_count = {parse_count, show_count};
const cli_type cli_silent_flag = {parse_flag, NULL};
const cli_type cli_silent_count = {parse_count, NULL};
const cli_type cli_whole = {parse_whole, show_whole};
const cli_type cli_one_of = {parse_choice, show_choice};
const cli_type cli_positive_list = {parse_positive_list, show_numbers};
const cli_type cli_positive_set = {parse_positive_set, show_numbers};
const cli_type cli_word_list = {parse_words, show_words};
const cli_type cli_repeated = {add_word, show_words};
const cli_type cli_repeated_list = {add_words, show_words};
const cli_type cli_distribution = {parse_distribution, show_distribution};
const cli_type cli_shard_of = {parse_shard, show_shard};

char *cli_option_value(const cli_option *option)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    errno = 0; /* a stream in memory that cannot grow leaves no other trace */
    if (option->type->show)
        option->type->show(option->target, out);
    if (fclose(out) == 0 && errno != ENOMEM)
        return text;
    free(text);
    return NULL;
}
