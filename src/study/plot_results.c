#include <emd/plot_results.h>

#include "core/memory.h"
#include "plot/options.h"

#include <emd/loss_table.h>
#include <emd/studies.h>
#include <stdlib.h>

int emd_plot_candidates(emd_figure *figure, size_t count, const emd_candidate *candidates,
                        const char *file, const emd_plot_options *options, emd_error *err)
{
    size_t rows = 0;
    for (size_t m = 0; m < count; m++)
        rows += candidates[m].observed.knots + candidates[m].synthetic.knots;
    int status = -1;
    const char **names = allocate(count, sizeof *names, err);
    double *model = names ? allocate(rows, 4 * sizeof *model, err) : NULL;
    if (!model)
        goto done;
    double *source = model + rows, *phi = source + rows, *q = phi + rows;
    for (size_t m = 0, row = 0; m < count; m++) {
        names[m] = candidates[m].name;
        for (int s = EMD_OBSERVED; s <= EMD_SYNTHETIC; s++) {
            const emd_ppf *ppf =
                s == EMD_OBSERVED ? &candidates[m].observed : &candidates[m].synthetic;
            for (size_t i = 0; i < ppf->knots; i++, row++) {
                model[row] = (double)m;
                source[row] = s;
                phi[row] = (double)i / (double)(ppf->knots - 1);
                q[row] = ppf->q[i];
            }
        }
    }
    const emd_column columns[] = {{"model", model, count, names},
                                  {"source", source, EMD_SOURCES, emd_source_names},
                                  {"phi", .values = phi},
                                  {"q", .values = q}};
    const emd_table table = {rows, COUNT_OF(columns), columns, file, .kind = "quantiles"};
    status = emd_plot_table(figure, &table, options, err);
done:
    free(model);
    free(names);
    return status;
}

static int plot_losses(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                       bool drop_missing, emd_error *err)
{
    int status = -1;
    const char *file = emd_reader_file(reader);
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    if (emd_loss_table_read(&losses, reader, drop_missing, err))
        goto done;
    emd_loss_table_drop_missing(&losses);
    if (emd_candidates_take_losses(&candidates, &losses, file, err))
        goto done;
    status = emd_plot_candidates(figure, candidates.count, candidates.items, file, options, err);
done:
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    return status;
}

static int plot_calibration(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                            emd_figure_type type, emd_error *err)
{
    int status = -1;
    const char *file = emd_reader_file(reader);
    emd_panels all = {0};
    if (plot_options_check(options, 0, file, err))
        goto done;
    if (emd_panels_read(&all, reader, file, err) || emd_panels_assess(&all, 0, err))
        goto done;
    status = emd_calibration_figure(figure, all.count, all.panels, type, err);
done:
    emd_panels_free(&all);
    return status;
}

int emd_plot_results(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                     emd_figure_type type, bool drop_missing, emd_error *err)
{
    if (!options->view && emd_reader_has(reader, "experiment") && emd_reader_has(reader, "bconf"))
        return plot_calibration(figure, reader, options, type, err);
    if (!options->view && emd_reader_has(reader, "source") && emd_reader_has(reader, "loss"))
        return plot_losses(figure, reader, options, drop_missing, err);
    return emd_plot_read(figure, reader, options, err);
}
