/* Options as data: one table gives the parsing, the help and the record of the settings. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { CLI_MOST_OPTIONS = 64, CLI_MOST_ITEMS = 1024 };

typedef struct {
    int (*parse)(char *text, void *target, emd_error *err);
    /* Print the value, or nothing if it is unset. NULL keeps an option out of the record. */
    void (*show)(const void *target, FILE *out);
} cli_type;

typedef struct {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* its name in the help; NULL for a flag */
    const cli_type *type;
    void *target; /* holds the default, which the help shows */
    const char *help;
} cli_option;

typedef struct {
    const char *const *names; /* ends with NULL */
    int index;                /* -1: unset */
} cli_choice;

typedef struct {
    size_t count;
    double values[CLI_MOST_ITEMS];
} cli_numbers;

typedef struct {
    size_t count;
    const char *words[CLI_MOST_ITEMS];
} cli_words;

/* Part `index` of `count`, from 1. It takes the items i with i % count == index - 1. */
typedef struct {
    size_t index, count;
} cli_shard;

extern const cli_type cli_flag;          /* bool */
extern const cli_type cli_text;          /* const char *; NULL: unset */
extern const cli_type cli_path;          /* the same, never recorded */
extern const cli_type cli_real;          /* double; NaN: unset */
extern const cli_type cli_positive;      /* the same, above 0 */
extern const cli_type cli_non_negative;  /* the same, 0 or above */
extern const cli_type cli_count;         /* size_t, 1 or above; 0: unset */
extern const cli_type cli_silent_flag;   /* bool, never recorded */
extern const cli_type cli_silent_count;  /* size_t, never recorded */
extern const cli_type cli_whole;         /* uint64_t, 0 or above */
extern const cli_type cli_one_of;        /* cli_choice */
extern const cli_type cli_positive_list; /* cli_numbers; replaces the default */
extern const cli_type cli_positive_set;  /* the same, distinct and sorted */
extern const cli_type cli_word_list;     /* cli_words, split at commas; replaces the default */
extern const cli_type cli_repeated;      /* cli_words, one more for each use */
extern const cli_type cli_repeated_list; /* cli_words, split at commas and added */
extern const cli_type cli_distribution;  /* emd_distribution; a = NaN: unset */
extern const cli_type cli_shard_of;      /* cli_shard */

/* The option's value as text for free(): empty if unset, NULL if out of memory. */
char *cli_option_value(const cli_option *option);

#endif
