# traces.gp: one trace above another, with scale bars instead of axes.
# Trace p is set p - 1, from `start` to `stop` and from y_low[p] to y_high[p].

left = 0
do for [p = 1:panels] { left = most(left, strlen(clip(label[p], 30))) }
left = left + 2.5; right = 12.; above = 0.15; below = 0.15
down_to_bar = 2.
screen_y(p, f) = (down_to_bar + (down - top - down_to_bar) * (rows - p + 0.04 + 0.92 * f) / rows) / down

set border 0
unset tics
set xrange [start:stop]
do for [p = 1:panels] {
    eval place(p)
    set yrange [y_low[p]:y_high[p]]
    set label clip(label[p], 30) at graph 0, 0.5 right offset -1, 0

    # Traces on one scale share the bar of the last of them.
    if (p == panels || y_low[p] != y_low[p + (p < panels)] || y_high[p] != y_high[p + (p < panels)]) {
        bar = round_down(0.7 * (y_high[p] - y_low[p]))
        set arrow from graph 1.015, 0.05 rto graph 0, first bar nohead linewidth 1.6 linecolor rgb ink
        set label sprintf("%g ", bar).unit[p] at graph 1.015, 0.05 + 0.5 * bar / (y_high[p] - y_low[p]) offset on_paper ? 0.7 : 2, 0
    }
    if (p == panels) {
        bar = round_down((stop - start) / 6.)
        set arrow from first stop - bar, screen 1.6 / down to first stop, screen 1.6 / down nohead linewidth 1.6 linecolor rgb ink
        set label sprintf("%g ", bar).time_unit at first stop - bar / 2., screen 0.8 / down center
        set label sprintf("from %g ", start).time_unit at first start, screen 0.8 / down textcolor rgb 0x555555
    }
    plot $data index p - 1 using 1:2 with lines linewidth 0.7 linecolor rgb hue(hue_of[p])
}
unset multiplot
