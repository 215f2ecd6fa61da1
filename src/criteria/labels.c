#include "criteria/labels.h"

#include "core/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int labels_add(emd_labels *labels, const char *name, emd_error *err)
{
    if (reserve(&labels->names, &labels->capacity, labels->count + 1, sizeof *labels->names, err))
        return -1;
    char *copy = copy_text(name, strlen(name), err);
    if (!copy)
        return -1;
    labels->names[labels->count++] = copy;
    return 0;
}

void labels_free(emd_labels *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        free(labels->names[i]);
    free(labels->names);
    *labels = (emd_labels){0};
}

typedef struct {
    const char *text;
    size_t place;
} entry;

/* Equal texts stay in their order. */
static int compare_entries(const void *a, const void *b)
{
    const entry *left = a, *right = b;
    const int order = strcmp(left->text, right->text);
    return order ? order : (left->place > right->place) - (left->place < right->place);
}

/* The names without their first `skip` bytes, in order. */
static entry *sort_names(const emd_labels *labels, size_t skip, emd_error *err)
{
    entry *entries = allocate(labels->count, sizeof *entries, err);
    if (!entries)
        return NULL;
    for (size_t i = 0; i < labels->count; i++)
        entries[i] = (entry){labels->names[i] + skip, i};
    qsort(entries, labels->count, sizeof *entries, compare_entries);
    return entries;
}

typedef struct {
    size_t shared;
    size_t stranger; /* the place of a given name that is not wanted */
} overlap;

/* Set `order` for the names that two lists share, once each has lost its first `skip` bytes. */
static int intersect(const emd_labels *wanted, size_t wanted_skip, const emd_labels *given,
                     size_t given_skip, size_t *order, overlap *found, emd_error *err)
{
    int status = -1;
    entry *left = sort_names(wanted, wanted_skip, err);
    entry *right = left ? sort_names(given, given_skip, err) : NULL;
    if (!right)
        goto done;
    *found = (overlap){0};
    for (size_t i = 0, j = 0; j < given->count; j++) {
        while (i < wanted->count && strcmp(left[i].text, right[j].text) < 0)
            i++;
        if (i < wanted->count && strcmp(left[i].text, right[j].text) == 0) {
            order[left[i++].place] = right[j].place;
            found->shared++;
        } else {
            found->stranger = right[j].place;
        }
    }
    status = 0;
done:
    free(left);
    free(right);
    return status;
}

int labels_match(const emd_labels *wanted, const emd_labels *given, size_t *order, emd_error *err)
{
    if (wanted->count != given->count)
        return 0;
    size_t same = 0;
    for (; same < given->count && strcmp(wanted->names[same], given->names[same]) == 0; same++)
        order[same] = same;
    if (same == given->count)
        return 1;
    overlap found;
    if (intersect(wanted, 0, given, 0, order, &found, err))
        return -1;
    return found.shared == given->count;
}

/* The length of "log_lik." if all the names are elements of that one variable; or else 0. */
static size_t variable_length(const emd_labels *labels)
{
    const char *first = labels->names[0], *dot = strchr(first, '.');
    if (!dot || !isalpha((unsigned char)*first))
        return 0;
    const size_t length = (size_t)(dot - first) + 1;
    for (size_t i = 1; i < labels->count; i++)
        if (strncmp(labels->names[i], first, length) != 0)
            return 0;
    return length;
}

static bool parse_number(const char *text, size_t *number)
{
    char *end;
    *number = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end;
}

/* Do the indices count from 0 or 1? R puts V or X before the number of an unnamed column. */
static bool only_count(const emd_labels *labels, size_t skip)
{
    size_t start = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const char *index = labels->names[i] + skip;
        size_t number;
        if (!parse_number(index + (*index == 'V' || *index == 'X'), &number))
            return false;
        if (i == 0)
            start = number;
        if (start > 1 || number != start + i)
            return false;
    }
    return true;
}

int labels_pair(const emd_labels *wanted, const emd_labels *given, size_t *order, emd_error *err)
{
    const int matched = labels_match(wanted, given, order, err);
    if (matched != 0)
        return matched < 0 ? -1 : 0;
    const size_t wanted_skip = variable_length(wanted), given_skip = variable_length(given);
    overlap found;
    if (intersect(wanted, wanted_skip, given, given_skip, order, &found, err))
        return -1;
    if (found.shared == given->count)
        return 0;
    const bool wanted_count = only_count(wanted, wanted_skip);
    const bool given_count = only_count(given, given_skip);
    const bool by_place =
        found.shared > 0 ? wanted_count && given_count : wanted_count || given_count;
    if (!by_place)
        return EMD_FAIL(err, EMD_BAD_DATA, "observation \"%.100s\" is not among the first model's",
                        given->names[found.stranger]);
    for (size_t i = 0; i < given->count; i++)
        order[i] = i;
    return 0;
}

size_t labels_find(const emd_labels *labels, size_t count, const char *name)
{
    for (size_t i = 0; i < labels->count; i++)
        if (strcmp(labels->names[i], name) == 0)
            return i;
    size_t number;
    return parse_number(name, &number) && number >= 1 && number <= count ? number - 1 : count;
}
