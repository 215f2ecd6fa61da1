# intervals.gp: an estimate to a row, with whiskers, a bar, or both.
# Panel p is set p - 1 and has the rows up to last[p]: row, centre, whiskers' ends, bar's ends, hue.

name_room = 0
note_room = 0
do for [i = 1:last[panels]] {
    name_room = most(name_room, least(strlen(name[i]), longest_name))
    note_room = most(note_room, least(strlen(note[i]), longest_name + strlen("rejected by ")))
}

# Where the width is fixed, the text gives way so that the plot keeps a third of it.
squeeze = least(1, most(across / columns * 2 / 3. - 6.5, 8) / most(name_room + note_room, 1))
name_room = ceil(name_room * squeeze)
note_room = ceil(note_room * squeeze)
left = name_room + 2.5
right = note_room + 4.
below = x_label eq "" ? 2 : below
set border 1
unset ytics

do for [p = 1:panels] {
    eval place(p)
    eval caption
    eval x_axis
    first_row = p > 1 ? last[p - 1] + 1 : 1
    set yrange [last[p] + 0.7:first_row - 0.6]
    set xlabel (p > panels - columns ? x_label : "")
    do for [i = first_row:last[p]] {
        set label clip(name[i], name_room) at graph 0, first i right offset -0.7, 0
        set label clip(note[i], note_room) at graph 1, first i left offset 1, 0
    }
    if (!has_points[p]) { plot NaN; continue }
    if (on_paper) {
        plot $data index p - 1 using 5:1:5:6:($1 - 0.3):($1 + 0.3):(blend(hue($7), 0xffffff, 0.55)) with boxxyerror \
                 fillcolor rgb variable fillstyle solid noborder, \
             $data index p - 1 using 3:1:($4 - $3):(0):(hue($7)) with vectors nohead linewidth 1.5 linecolor rgb variable, \
             $data index p - 1 using 2:1:(hue($7)) with points pointtype 7 pointsize spot(0.5) linecolor rgb variable
    } else {
        plot $data index p - 1 using 5:1:($6 - $5):(0) with vectors nohead linetype 0, \
             $data index p - 1 using 3:1:($4 - $3):(0) with vectors nohead linetype 1, \
             $data index p - 1 using 2:1:("o") with labels
    }
}
unset multiplot
