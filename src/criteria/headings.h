/* What the names of the columns say in a table of draws. */
#ifndef CRITERIA_HEADINGS_H
#define CRITERIA_HEADINGS_H

#include <emd/draws.h>
#include <emd/table.h>

enum { LABEL_SIZE = 512 };

typedef enum {
    IS_QUANTITY,
    IS_CHAIN,
    IS_DRAW,
    IS_DIAGNOSTIC /* Stan's, such as lp__ */
} column_role;

typedef enum { NO_GROUP, LOG_LIKELIHOOD_GROUP, OTHER_GROUP } arviz_group;

typedef struct {
    column_role role;
    arviz_group group;
    size_t variable_length; /* of the label's start; all of it unless this is an element */
    char label[LABEL_SIZE];
} heading;

/* The label is v.2.1 for v.2.1, v[2,1], R's v.2.1. and ArviZ's ('group', 'v[1,0]', 2, 1). */
void parse_heading(const char *name, heading *parsed);

/* Is it an element of one of the options' variables, or of log_lik if they name none? */
bool is_wanted(const heading *parsed, const emd_draws_options *options);

/* Is one of the labels that variable, or an element of it? */
bool has_variable(const emd_labels *labels, const char *variable);

/* The columns of a table with a row per draw. */
typedef struct {
    size_t *columns;    /* of the observations */
    emd_labels labels;  /* as many */
    size_t chain, draw; /* the columns that label those; the number of columns if there is none */
} wide_columns;

/* Choose them, and set the account, is_plain and approximation of `draws`.
 * `in_memory` has the reader's rows if they have been read, and is otherwise NULL.
 * `chosen` needs wide_columns_free(), even after a failure. */
int choose_wide_columns(emd_reader *reader, const emd_table *in_memory,
                        const emd_draws_options *options, bool by_stan, wide_columns *chosen,
                        emd_draws *draws, emd_error *err) EMD_MUST_USE;
void wide_columns_free(wide_columns *chosen);

/* Does this column of the rows go up by one from each to the next? */
bool counts_rows(const emd_table *table, size_t column);

#endif
