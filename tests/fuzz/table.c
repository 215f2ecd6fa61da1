/* The table reader, and everything that takes its rows. The input's length picks the options. */
#include "fuzz.h"

#include <emd/compare.h>
#include <emd/curve.h>
#include <emd/draws.h>
#include <emd/loss_table.h>
#include <emd/plot.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdlib.h>

static int read_rest(emd_reader *reader, emd_error *err)
{
    emd_table *table = emd_table_read(reader, err);
    const int status = table ? 0 : -1;
    emd_table_free(table);
    return status;
}

static int as_cells(emd_reader *reader, size_t choice, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(reader); column++)
        if (emd_reader_select(reader, column, (emd_cell_type)((choice + column) % 5), err))
            return -1;
    return read_rest(reader, err);
}

static int as_chosen(emd_reader *reader, size_t choice, emd_error *err)
{
    const emd_choice models = {"models", "models", choice % 2 ? emd_reader_name(reader, 0) : NULL};
    size_t count;
    const size_t *columns;
    if ((models.observed && emd_reader_select(reader, 0, EMD_FINITE, err)) ||
        emd_reader_choose(reader, &models, &count, &columns, err))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (emd_reader_select(reader, columns[i], EMD_FINITE, err))
            return -1;
    return read_rest(reader, err);
}

static int as_candidates(emd_reader *reader, size_t choice, emd_error *err)
{
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    emd_comparison comparison = {0};
    int status = emd_reader_has(reader, "phi") ? emd_candidates_read(&candidates, reader, err)
                 : emd_reader_has(reader, "model")
                     ? emd_loss_table_read(&losses, reader, choice % 2, err)
                     : emd_loss_table_read_columns(&losses, reader, EMD_OBSERVED, err);
    emd_loss_table_drop_missing(&losses);
    status = status || emd_candidates_take_losses(&candidates, &losses, "t", err) ||
             candidates.count > 4 ||
             emd_compare(candidates.count, candidates.items, &(emd_sampling){0.25, 4, 0},
                         &comparison, NULL, err);
    for (size_t i = 0; status == 0 && i < comparison.count * comparison.paths; i++)
        if (!isfinite(comparison.risks[i]))
            abort();
    emd_comparison_free(&comparison);
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    return status;
}

static int as_calibration(emd_reader *reader, size_t choice, emd_error *err)
{
    emd_panels panels = {0};
    const int status = emd_panels_read(&panels, reader, "t", err) ||
                       emd_panels_assess(&panels, choice % 3, err) || isnan(panels.advice.c);
    emd_panels_free(&panels);
    return status;
}

static int as_draws(emd_reader *reader, size_t choice, emd_error *err)
{
    emd_draws draws = {0};
    const int status =
        emd_draws_read(&draws, reader, &(emd_draws_options){.transposed = choice % 2}, err);
    emd_draws_free(&draws);
    return status;
}

static int as_figure(emd_reader *reader, size_t choice, emd_error *err)
{
    const emd_plot_options options = {
        .view = choice % 2 ? NULL : emd_view_names[choice / 2 % 6], .from = NAN, .to = NAN};
    emd_figure *figure = emd_figure_new(err);
    const int status = emd_plot_read(figure, reader, &options, err);
    emd_figure_free(figure);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int (*const uses[])(emd_reader *, size_t, emd_error *) = {
        as_cells, as_chosen, as_candidates, as_calibration, as_draws, as_figure};
    const emd_read_options variants[] = {{0},
                                         {0},
                                         {.drop_missing = true, .header = EMD_HEADER_YES},
                                         {.separator = ' ', .decimal = ','},
                                         {.header = EMD_HEADER_NO}};
    gsl_set_error_handler_off();
    for (size_t i = 0; size > 0 && i < sizeof uses / sizeof *uses; i++) {
        emd_error err;
        FILE *in = fmemopen((void *)data, size, "r");
        emd_reader *reader = emd_reader_open(in, "t", &variants[size % 5], &err);
        const bool opened = reader;
        if (opened)
            uses[i](reader, size / 5, &err);
        emd_reader_close(reader);
        fclose(in);
        if (!opened)
            break;
    }
    return 0;
}
