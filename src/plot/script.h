/* Scripts of one figure or of several pages, and the pictures that gnuplot makes of them. */
#ifndef PLOT_SCRIPT_H
#define PLOT_SCRIPT_H

#include <emd/figure.h>

/* Where a figure lies on a page of a PDF, in cm. */
typedef struct {
    double page_width, page_height, from_left, from_top;
    bool opens_file, opens_page, closes_page;
} placement;

/* The size that suits the figure, in cm. */
void figure_size(const emd_figure *figure, double *width, double *height);

/* Add a figure to a script. With no `place` it is the whole picture. */
int figure_write_placed(emd_figure *figure, const emd_figure_style *style, const placement *place,
                        FILE *out, emd_error *err) EMD_MUST_USE;

/* Start from all zeros, and free the bytes, also after a failure. A zero byte follows them. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} picture;

/* The script is a file from temporary_open(). */
int script_draw(FILE *script, picture *drawn, emd_error *err) EMD_MUST_USE;
int figure_draw(emd_figure *figure, const emd_figure_style *style, picture *drawn, emd_error *err)
    EMD_MUST_USE;

#endif
