# grid.gp: shaded tables, for the matrix of B and the criteria's log10 ratios.
# Panel p is set p - 1: column, row, value, and a shade from -1 to 1. `style` formats the values.

shown(x) = style ne "" ? sprintf(style, x) : abs(x) >= 1e300 ? (x > 0 ? "∞" : "-∞") : \
           abs(x) < 0.005 ? "0.00" : sprintf(abs(x) < 10 ? "%.2f" : abs(x) < 100 ? "%.1f" : abs(x) < 1e5 ? "%.0f" : "%.0e", x)

row_room = 0
column_room = 0
do for [i = 1:row_count] { row_room = most(row_room, strlen(clip(row_name[i], 60))) }
do for [j = 1:column_count] { column_room = most(column_room, strlen(clip(column_name[j], 30))) }
slanted = on_paper && column_room > 6
left = row_room * (on_paper ? 0.95 : 1) + 2.5
right = slanted ? 0.55 * column_room : 1

# A terminal cannot slant its text, so crowded names take turns on several lines.
tiers = on_paper ? 1 : ceil((column_room + 1.) * column_count / panel_width(1))
above = (slanted ? 0.8 + 0.3 * column_room : 0.3 + tiers) + (label[1] ne "" ? 1.1 : 0)
below = 0.6

set border 0
unset tics
set xrange [0.5:column_count + 0.5]
set yrange [row_count + 0.5:0.5]
do for [p = 1:panels] {
    eval place(p)
    set label label[p] at graph 0, 1 offset 2 - left, above - 0.6
    do for [i = 1:row_count] { set label clip(row_name[i], 60) at graph 0, first i right offset -0.7, 0 }
    do for [j = 1:column_count] {
        if (slanted) {
            set label clip(column_name[j], 30) at first j, graph 1 left rotate by 40 offset -0.8, 0.5
        } else {
            set label clip(column_name[j], on_paper ? 30 : tiers * panel_width(p) / column_count - 1) \
                at first j, graph 1 center offset 0, on_paper ? 0.7 : 1 + (j - 1) % tiers
        }
    }
    if (!has_points[p]) { plot NaN; continue }
    if (on_paper) {
        plot $data index p - 1 using 1:2:(0.48):(0.46):(shade($4)) with boxxyerror fillcolor rgb variable fillstyle solid noborder, \
             $data index p - 1 using 1:2:(shown($3)) with labels font font(points - 0.5)
    } else {
        plot $data index p - 1 using 1:2:(shown($3)) with labels
    }
}
unset multiplot
