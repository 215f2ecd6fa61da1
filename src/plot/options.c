#include "plot/options.h"

#include "core/memory.h"

#include <math.h>

int plot_options_check(const emd_plot_options *options, unsigned takes, const char *file,
                       emd_error *err)
{
    const struct {
        const char *setting, *meaning;
        unsigned flag;
        bool given;
    } all[] = {{"abscissa", "a column for x", TAKES_X, options->x != NULL},
               {"observed", "a column of observations", TAKES_Y, options->y != NULL},
               {"columns", "a list of columns", TAKES_COLUMNS, options->column_count > 0},
               {"from", "a window", TAKES_WINDOW, !isnan(options->from)},
               {"to", "a window", TAKES_WINDOW, !isnan(options->to)},
               {"x-label", "a label for x", TAKES_X_LABEL, options->x_label != NULL},
               {"y-label", "a label for y", TAKES_Y_LABEL, options->y_label != NULL},
               {"log", "a logarithmic x axis", TAKES_LOG_X, options->log_x},
               {"log", "a logarithmic y axis", TAKES_LOG_Y, options->log_y}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].given && !(takes & all[i].flag))
            return EMD_FAIL_FOR(all[i].setting, err, EMD_BAD_ARGUMENT,
                                "%s does not apply to this figure of %s", all[i].meaning, file);
    return 0;
}
