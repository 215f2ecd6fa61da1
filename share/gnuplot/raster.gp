# raster.gp: a tick for each spike. $data holds its time, its line and its hue.

left = 0
do for [i = 1:line_count] { left = most(left, strlen(clip(name[i], 30))) }
left = left + 2.5; right = 3.; above = 0.2
eval place(1)
set border 1
unset ytics
array x_low[1] = [start - 0.01 * (stop - start)]
array x_high[1] = [stop + 0.01 * (stop - start)]
p = 1
eval x_axis
set yrange [line_count + 0.6:0.5]
set xlabel x_label
do for [i = 1:line_count] { set label clip(name[i], 30) at graph 0, first i right offset -0.7, 0 }
if (on_paper || !has_points[1]) {
    plot $data using 1:($2 - 0.35):(0):(0.7):(hue($3)) with vectors nohead linewidth 0.6 linecolor rgb variable
} else {
    plot $data using 1:2:("|") with labels
}
unset multiplot
