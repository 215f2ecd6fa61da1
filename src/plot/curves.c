#include "plot/curves.h"

#include "plot/thin.h"

#include <math.h>

int curves_begin(chart *ch, const curves_layout *layout)
{
    const emd_plot_options *options = ch->options;
    ch->log_x = layout->log_x;
    ch->log_y = layout->log_y;
    ch->takes |= TAKES_Y_LABEL | (ch->log_x ? TAKES_LOG_X : 0) | (ch->log_y ? TAKES_LOG_Y : 0);
    if (ch->log_x && (options->from <= 0 || options->to <= 0))
        return EMD_FAIL_FOR("from to", ch->err, EMD_BAD_ARGUMENT,
                            "the ends of the window must be above 0 on a logarithmic axis");
    const bool two_across =
        layout->columns == 2 || (!layout->columns && (layout->panels == 2 || layout->panels == 4));
    const double width = layout->panels == 1 || layout->columns == 1 ? 12 : two_across ? 7.5 : 5.4;
    if (emd_figure_use_grid(ch->figure, "curves", layout->panels, layout->columns, width,
                            width * (width > 10                      ? 0.6
                                     : layout->banner && !two_across ? 0.95
                                                                     : 0.72),
                            ch->err))
        return -1;
    emd_figure_arrays(ch->figure, layout->panels, "label y_label last x_low x_high y_low y_high");
    emd_figure_arrays(ch->figure, layout->most_series, "look hue_of");
    chart_x_label(ch, layout->x_label);
    emd_figure_text(ch->figure, "usual_y_label", 0,
                    options->y_label ? options->y_label : layout->y_label);
    emd_figure_number(ch->figure, "banner", 0, layout->banner);
    emd_figure_number(ch->figure, "log_x", 0, ch->log_x);
    emd_figure_number(ch->figure, "log_y", 0, ch->log_y);
    return 0;
}

int curves_check_logarithms(const chart *ch, range x, range y)
{
    if ((ch->log_x && x.low <= 0) || (ch->log_y && y.low <= 0))
        return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s: a logarithmic axis needs values above 0",
                        ch->table->file);
    return 0;
}

void curves_series(chart *ch, const char *look, double hue)
{
    emd_figure_text(ch->figure, "look", ++ch->series, look);
    emd_figure_number(ch->figure, "hue_of", ch->series, hue);
    emd_figure_set(ch->figure, look);
}

void curves_line(chart *ch, const char *look, double hue, size_t n)
{
    curves_series(ch, look, hue);
    thin_line(ch, n, ch->x, ch->y);
}

void curves_points(chart *ch, const char *look, double hue, size_t n, range axis)
{
    curves_series(ch, look, hue);
    thin_points(ch, n, ch->x, ch->y, axis, false);
}

void curves_beyond(chart *ch, double hue, size_t n, range axis)
{
    curves_series(ch, "beyond", hue);
    thin_points(ch, n, ch->x, ch->y, axis, true);
}

void curves_level(chart *ch, double y, range x)
{
    curves_series(ch, "guide", HUE_GREY);
    EMD_FIGURE_ROW(ch->figure, x.low, y);
    EMD_FIGURE_ROW(ch->figure, x.high, y);
}

void curves_upright(chart *ch, double x, double height, double hue)
{
    curves_series(ch, "dashed", hue);
    EMD_FIGURE_ROW(ch->figure, x, 0);
    EMD_FIGURE_ROW(ch->figure, x, height);
}

void curves_panel(chart *ch, const char *label, const char *y_label, range x, range y)
{
    const size_t p = ++ch->panel;
    x = range_padded(x, 0);
    y = range_padded(y, 0);
    emd_figure_text(ch->figure, "label", p, label);
    emd_figure_text(ch->figure, "y_label", p, y_label ? y_label : "");
    emd_figure_number(ch->figure, "last", p, (double)ch->series);
    emd_figure_number(ch->figure, "x_low", p, x.low);
    emd_figure_number(ch->figure, "x_high", p, x.high);
    emd_figure_number(ch->figure, "y_low", p, y.low);
    emd_figure_number(ch->figure, "y_high", p, y.high);
}
