/* The options and the output that emd-plot and emd-calplot share. */
#ifndef CLI_DRAWING_H
#define CLI_DRAWING_H

#include "cli/cli.h"

#include <emd/figure.h>
#include <limits.h>

typedef struct {
    const char *title, *size, *folder;
    cli_choice type;
    bool script;
    cli_option options[6];
    emd_figure_style style; /* after drawing_choose_style() */
} drawing;

/* Set the defaults, and the options for a command's more_options. */
void drawing_init(drawing *d);

/* Does the path end as a figure's does? It may be NULL. */
bool drawing_names_figure(const char *path);

/* Settle the type and size from the options. */
int drawing_choose_style(cli *app, drawing *d) EMD_MUST_USE;

typedef struct {
    char built[PATH_MAX + 32], installed[PATH_MAX + 32];
    const char *list[5];
} script_folders;

/* Where to look for gnuplot's scripts, as a list in `room`. The user's `own` may be NULL. */
const char *const *drawing_folders(const cli *app, const char *own, script_folders *room);

/* Write the figure, or its script, to the output. */
int drawing_write(cli *app, drawing *d, emd_figure *figure) EMD_MUST_USE;

#endif
