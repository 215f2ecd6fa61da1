#include "cli/candidates.h"

#include "cli/support.h"

void cli_candidate_options(candidate_settings *set, cli_option options[CANDIDATE_OPTIONS])
{
    const cli_option shared[CANDIDATE_OPTIONS] = {
        {"models", 0, "LIST", &cli_word_list, &set->models, "keep only these models"},
        {"paired", 0, NULL, &cli_flag, &set->paired,
         "every model's observed losses are in the order of the observations"},
        {"independent", 0, NULL, &cli_flag, &set->independent,
         "take the rows as independent, however alike neighbours are"},
        {"group", 0, "COLUMN", &cli_text, &set->group,
         "the column of your own losses that names the independent units, such as subjects"},
        {0}};
    memcpy(options, shared, sizeof shared);
}

/* `err` is app->err. */
static emd_reader *open_operand(void *app, size_t index, emd_error *err)
{
    (void)err;
    return cli_read_table(app, cli_operand(app, index));
}

int cli_read_candidates(cli *app, const candidate_settings *set, emd_candidates *candidates)
{
    const emd_candidate_request request = {.table_count = larger(app->operand_count, 1),
                                           .open = open_operand,
                                           .data = app,
                                           .model_count = set->models.count,
                                           .models = set->models.words,
                                           .group = set->group,
                                           .paired = set->paired,
                                           .independent = set->independent,
                                           .drop_missing = app->read.drop_missing};
    size_t dropped;
    const int status = emd_candidates_gather(candidates, &request, &dropped, &app->err);
    if (dropped)
        cli_warn(app, "dropped %zu row%s with missing values, for all models alike", dropped,
                 dropped == 1 ? "" : "s");
    return status;
}
