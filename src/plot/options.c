#include "plot/options.h"

#include "core/memory.h"

#include <math.h>

int plot_options_check(const emd_plot_options *options, unsigned takes, const char *file,
                       emd_error *err)
{
    const struct {
        const char *name;
        unsigned flag;
        bool given;
    } all[] = {{"--abscissa", TAKES_X, options->x != NULL},
               {"--observed", TAKES_Y, options->y != NULL},
               {"--columns", TAKES_COLUMNS, options->column_count > 0},
               {"--from", TAKES_WINDOW, !isnan(options->from)},
               {"--to", TAKES_WINDOW, !isnan(options->to)},
               {"--x-label", TAKES_X_LABEL, options->x_label != NULL},
               {"--y-label", TAKES_Y_LABEL, options->y_label != NULL},
               {"--log x", TAKES_LOG_X, options->log_x},
               {"--log y", TAKES_LOG_Y, options->log_y}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].given && !(takes & all[i].flag))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s does not apply to this figure of %s",
                            all[i].name, file);
    return 0;
}
