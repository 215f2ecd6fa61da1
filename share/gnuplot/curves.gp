# curves.gp: panels of series on two axes: data and fits, quantile functions, paths,
# distributions of R, B against c, Pareto k.
# Panel p has the series up to last[p]. Series k is set k - 1, drawn as look[k] in hue_of[k].

with(k) = look[k] eq "line"    ? "1:2 with lines linewidth 1.4" : \
          look[k] eq "dashed"  ? "1:2 with lines linewidth 1.2 dashtype 2" : \
          look[k] eq "guide"   ? "1:2 with lines linewidth 0.7 dashtype 3" : \
          look[k] eq "faint"   ? "1:2 with lines linewidth 0.6" : \
          look[k] eq "marked"  ? "1:2 with linespoints linewidth 1.3 pointtype 7 pointsize spot(0.3)" : \
          look[k] eq "ringed"  ? "1:2 with linespoints linewidth 1.1 dashtype 2 pointtype 6 pointsize spot(0.8)" : \
          look[k] eq "points"  ? "1:2 with points pointtype 7 pointsize spot(0.28)" : \
          look[k] eq "spots"   ? "1:2 with points pointtype 7 pointsize spot(0.42)" : \
          look[k] eq "dots"    ? "1:2 with points pointtype 7 pointsize spot(0.11)" : \
          look[k] eq "beyond"  ? "1:2 with points pointtype 9 pointsize spot(0.55)" : \
          look[k] eq "censored" ? "1:2 with points pointtype 8 pointsize spot(0.45)" : \
          look[k] eq "density" ? "1:2 with filledcurves y = 0 fillstyle transparent solid 0.22 noborder" : \
                                 "1:2:3 with filledcurves fillstyle transparent solid 0.25 noborder"

# A terminal has characters instead of widths and shades.
keyed(k) = hues_are_keyed ? hue_of[k] : 0
typed(k) = look[k] eq "points" || look[k] eq "dots" || look[k] eq "beyond" \
           ? "1:2 with points pointtype '".(keyed(k) > 0 ? pen(keyed(k)) : "o")."'" \
           : sprintf("1:2 with lines linetype %d", look[k] eq "line" || look[k] eq "marked" ? pen_type(keyed(k)) : 0)
shaded(k) = look[k] eq "density" || look[k] eq "band"

# With a banner, the first panel fills the top row.
skipped = banner ? columns - 1 : 0
spanned(p) = p == 1 ? skipped * across / columns : 0
cell(p) = p == 1 ? 1 : p + skipped

# A logarithmic axis has its tics at powers of 10. If it holds fewer than two of them, they are at
# 1, 2 and 5 times those; and if it is short even for that, at even steps, which crowd at its top.
has_decades(a, b) = floor(log10(b)) > ceil(log10(a))
is_short(a, b) = b < 6.25 * a
top_room(a, b, room) = least(room, 60) * (b - a) / real(b) / log(b / real(a))
listed(t, b, format, step) = t > b ? "" : \
    sprintf(', "%s" %.17e', sprintf(format, t), t).listed(step > 0 ? t + step : coarser(t), b, format, step)
tic_list(t, b, format, step) = "(".listed(t, b, format, step)[3:*].")"
log_tics(a, b, step) = has_decades(a, b) ? "autofreq" : \
    is_short(a, b) ? tic_list(step * ceil(a / step), b, tic_format(a, b, step), step) : \
                     tic_list(round_down(a), b, "%g", 0)

# Leave room for the longest tics.
left = log_y ? 10 : 7.5
do for [p = 1:panels - skipped] {
    if (!log_y || is_short(y_low[p], y_high[p])) {
        left = most(left, 5. + tic_width(y_low[p], y_high[p], y_step(y_low[p], y_high[p], panel_height(p))))
    }
    if (!log_x || is_short(x_low[p], x_high[p])) {
        right = most(right, tic_width(x_low[p], x_high[p], x_step(x_low[p], x_high[p], x_room(p))) / 2.)
    }
}
if (log_x) { set logscale x }
if (log_y) { set logscale y }
set clip two

k = 1
do for [p = 1:panels - skipped] {
    eval part(cell(p), 0, 1 + spanned(p) / panel_width(p), 0, 1)
    eval caption
    if (log_x) {
        set xrange [x_low[p]:x_high[p]]
        step = !is_short(x_low[p], x_high[p]) ? 0 : x_step(x_low[p], x_high[p], top_room(x_low[p], x_high[p], x_room(p)))
        eval "set xtics ".log_tics(x_low[p], x_high[p], step)
    } else { eval x_axis }
    if (log_y) {
        set yrange [y_low[p]:y_high[p]]
        step = !is_short(y_low[p], y_high[p]) ? 0 : y_step(y_low[p], y_high[p], top_room(y_low[p], y_high[p], panel_height(p)))
        eval "set ytics ".log_tics(y_low[p], y_high[p], step)
    } else { eval y_axis }
    set xlabel (cell(p) > panels - columns ? x_label : "")
    set ylabel !on_paper ? "" : (cell(p) - 1) % columns ? "" : y_label[p] ne "" ? y_label[p] : usual_y_label
    command = "plot NaN"
    while (k <= last[p]) {
        if (has_points[k] && (on_paper || !shaded(k))) {
            command = command.sprintf(", $data index %d using %s linecolor rgb %d", k - 1, \
                                      on_paper ? with(k) : typed(k), hue(hue_of[k]))
        }
        k = k + 1
    }
    eval command
}
if (closes_page) { unset multiplot }
