/* The figure that suits a table. emd-plot(1) describes each view. */
#ifndef EMD_PLOT_H
#define EMD_PLOT_H

#include <emd/figure.h>
#include <emd/table.h>

EMD_BEGIN_DECLS

/* The views that can be asked for by name, then NULL. */
extern const char *const emd_view_names[];

typedef struct {
    const char *view;  /* NULL to go by the table's columns */
    const char *x, *y; /* columns, for the views that take any; or NULL */
    size_t column_count;
    const char *const *columns; /* those to draw, likewise; none for all */
    size_t palette_count;
    const char *const *palette; /* the models in the order of their colours; none for the table's */
    double from, to;            /* the span of x to draw; NaN for no bound */
    const char *x_label, *y_label; /* or NULL */
    bool log_x, log_y;
} emd_plot_options;

/* Fill in the figure. Only emd_plot_read() uses records, such as units. */
int emd_plot_table(emd_figure *figure, const emd_table *table, const emd_plot_options *options,
                   emd_error *err) EMD_MUST_USE;

/* The same for the rest of a reader's rows, of which only the columns to be drawn are read. */
int emd_plot_read(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                  emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
