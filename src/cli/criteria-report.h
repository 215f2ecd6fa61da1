/* What emd-criteria has found, from either kind of input, and the tables that show it. */
#ifndef CLI_CRITERIA_REPORT_H
#define CLI_CRITERIA_REPORT_H

#include "cli/fit-models.h"

#include <emd/assess.h>
#include <emd/compare.h>
#include <emd/draws.h>

enum { PRINT_SUMMARY, PRINT_VALUES, PRINT_RATIOS, PRINT_POINTWISE, PRINT_POSTERIOR };

typedef struct {
    cli_choice print;
    cli_words only;

    cli_words variables, exact;
    bool transposed, held_out, by_place;
    size_t chains;
    double r_eff;

    model_settings models;
    const char *test;
    cli_choice evidence;
    emd_assess_settings assess;
    uint64_t doublings;
    emd_sampling sampling;
} criteria_settings;

typedef struct {
    char *name;
    const emd_model *model; /* NULL for draws that were read */
    emd_assessment found;
} contender;

/* A sentence under the table. An alert goes to standard error too, if the table is elsewhere. */
typedef struct {
    char *text;
    bool is_alert;
} remark;

typedef struct {
    bool wanted[EMD_CRITERIA];
    bool chosen; /* by --only */
    size_t count, capacity;
    contender *contenders;
    emd_comparison emd; /* all zeros unless it was computed */
    emd_model_set models;
    size_t remark_count, remark_capacity;
    remark *remarks;
    emd_error failure; /* to add a remark */
} report;

/* The flags of everything that is wanted, and that the table to be printed needs. */
unsigned report_needs(const report *r, const criteria_settings *set);

/* Add a model with no results yet, or return NULL. Valid until the next is added. */
contender *report_add(report *r, const char *name, size_t length, emd_error *err) EMD_MUST_USE;

void report_remark(report *r, bool is_alert, const char *format, ...) EMD_PRINTF(3, 4);

/* Is it wanted, and known for every model? */
bool report_has(const report *r, emd_criterion criterion);

/* The log10 ratio of model a over model b, with its standard error where there is one. */
emd_estimate report_ratio(const report *r, emd_criterion criterion, size_t a, size_t b);

/* Is there such a ratio that is wanted, and is not another's over again? */
bool report_can_compare(const report *r, emd_criterion criterion, size_t a, size_t b);

/* The model that it favours, and the next. Returns false for a tie or a missing value. */
bool report_winner(const report *r, emd_criterion criterion, size_t *best, size_t *second);

/* Compare the models, and remark on the outcome. */
int report_conclude(report *r, uint64_t seed, emd_error *err) EMD_MUST_USE;

void report_free(report *r);

int report_from_draws(cli *app, const criteria_settings *set, report *r) EMD_MUST_USE;
int report_from_models(cli *app, const criteria_settings *set, report *r) EMD_MUST_USE;
int report_write(cli *app, const criteria_settings *set, const report *r) EMD_MUST_USE;

#endif
