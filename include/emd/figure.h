/* Figures through gnuplot. A figure is variables and data sets, which a script in share/gnuplot
 * draws. Users' text reaches gnuplot only as escaped strings, and their file names never do.
 * A failure while adding to a figure is reported when it is drawn. */
#ifndef EMD_FIGURE_H
#define EMD_FIGURE_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

EMD_BEGIN_DECLS

#define EMD_MAX_FIGURE_PANELS 128

typedef struct emd_figure emd_figure;

/* Returns a figure for emd_figure_free(), or NULL. */
emd_figure *emd_figure_new(emd_error *err) EMD_MUST_USE;
void emd_figure_free(emd_figure *figure);

/* Choose the script, such as "traces" for traces.gp, and the size in cm that suits the data. */
void emd_figure_use(emd_figure *figure, const char *script, double width, double height);

/* The same for a grid of panels, each about that size; it sets `panels`, `columns` and `rows`.
 * With 0 columns the grid is near to square. Fails if there are too many panels. */
int emd_figure_use_grid(emd_figure *figure, const char *script, size_t panels, size_t columns,
                        double width, double height, emd_error *err) EMD_MUST_USE;

/* Declare arrays, whose names are separated by spaces, with elements 1 to `count`. */
void emd_figure_arrays(emd_figure *figure, size_t count, const char *names);

/* Set element `index` of an array, counting from 1, or a plain variable for 0. */
void emd_figure_number(emd_figure *figure, const char *name, size_t index, double x);
void emd_figure_text(emd_figure *figure, const char *name, size_t index, const char *text);

/* Begin the next set of $data, which gnuplot numbers from 0, and add rows to it. A row of no
 * values breaks the curve. */
void emd_figure_set(emd_figure *figure, const char *description);
void emd_figure_row(emd_figure *figure, size_t count, const double *values);
#define EMD_FIGURE_ROW(figure, ...)                                                                \
    emd_figure_row(figure, sizeof((const double[]){__VA_ARGS__}) / sizeof(double),                 \
                   (const double[]){__VA_ARGS__})

/* Add to the legend. The colour is an expression of the script's, such as "hue(2)". */
typedef enum { EMD_KEY_LINE, EMD_KEY_DASHED, EMD_KEY_BAND, EMD_KEY_POINT } emd_key_style;
void emd_figure_key(emd_figure *figure, const char *text, emd_key_style style, const char *colour,
                    ...) EMD_PRINTF(4, 5);

/* x for a label: 1/64 where that is exact, else in decimals. Returns `text`. */
#define EMD_FRACTION_SIZE 32
const char *emd_figure_fraction(double x, char *text);

typedef enum { EMD_TERMINAL, EMD_PDF, EMD_SVG, EMD_PNG } emd_figure_type;

/* The types' names in order, then NULL. */
extern const char *const emd_figure_type_names[];

typedef struct {
    emd_figure_type type;
    double width, height;    /* cm; 0 for the figure's own */
    size_t terminal_columns; /* for EMD_TERMINAL */
    bool terminal_colours;
    const char *title;          /* or NULL */
    const char *const *folders; /* where to look for each script, in order; ends with NULL */
} emd_figure_style;

/* Write a self-contained script, which draws on standard output. */
int emd_figure_write_script(emd_figure *figure, const emd_figure_style *style, FILE *out,
                            emd_error *err) EMD_MUST_USE;

/* Run gnuplot. Nothing is written unless it succeeds. The caller checks the stream. */
int emd_figure_draw(emd_figure *figure, const emd_figure_style *style, FILE *out, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
