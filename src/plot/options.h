/* The options that only some figures can honour. */
#ifndef PLOT_OPTIONS_H
#define PLOT_OPTIONS_H

#include <emd/plot.h>

enum {
    TAKES_X = 1 << 0,
    TAKES_Y = 1 << 1,
    TAKES_COLUMNS = 1 << 2,
    TAKES_WINDOW = 1 << 3,
    TAKES_X_LABEL = 1 << 4,
    TAKES_Y_LABEL = 1 << 5,
    TAKES_LOG_X = 1 << 6,
    TAKES_LOG_Y = 1 << 7
};

/* Fail, naming the setting, if one was given that is not among those the figure `takes`. */
int plot_options_check(const emd_plot_options *options, unsigned takes, const char *file,
                       emd_error *err) EMD_MUST_USE;

#endif
