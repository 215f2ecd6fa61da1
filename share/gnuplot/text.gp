# text.gp: the text on a page of a report. Line k starts at_x[k] and at_y[k] cm from the top left
# corner, or ends there if its look is "right". A "rule" runs from the margin to that point.

do for [k = 1:lines] {
    x = page_x(at_x[k] / real(width))
    y = page_y(1 - at_y[k] / real(height))
    typeface = look[k] eq "bold" ? sprintf("%s:Bold,%g", face, size_of[k]) : font(size_of[k])
    if (look[k] eq "rule") {
        set arrow from screen page_x(2. / width), y to screen x, y nohead linewidth 0.4 linecolor rgb ink
    } else {
        eval "set label line[k] at screen x, y font typeface textcolor rgb look[k] eq 'grey' ? 0x555555 : ink " \
            . (look[k] eq "right" ? "right" : "left")
    }
}
unset border
unset tics
plot [0:1] [0:1] NaN
unset multiplot
