# calibration.gp: how often the first model is the better one, against the B that said so.
# Per panel p: label[p], remark[p], and curves first[p] to last[p] of those in shade_of[].
# Curve k has its bins in set 2k - 2 (B, bconf, low, high), its histogram of B in set 2k - 1,
# and its share of bconf = 1 in wins[k]. If one is recommended[k], it alone has its intervals, and
# the others recede.

left = 7.5; right = 1.5; above = on_paper ? 2.4 : 2
main_x = 0.84
main_y = on_paper ? 0.2 : 0
set xrange [0:1]
has_advice = (sum [k = 1:|recommended|] recommended[k]) > 0
tint(k) = blend(ramp(shade_of[k]), 0xffffff, has_advice && !recommended[k] ? 0.45 : 0)

do for [p = 1:panels] {
    eval part(p, 0, on_paper ? main_x : 1, main_y, 1)
    room = panel_width(p) + 4
    set label clip(label[p], 1.2 * room) at graph 0, 1 offset -3, on_paper ? 1.7 : 2 font font(points - 0.5)
    set label clip(remark[p], 1.25 * room) at graph 0, 1 offset -3, on_paper ? 0.8 : 1 font font(points - 1.5) \
        textcolor rgb 0x555555
    if (on_paper) {
        set object polygon from 0, 0 to 1, 1 to 1, 0 to 0, 1 to 0, 0 behind \
            fillcolor rgb overconfident fillstyle solid noborder
        set object polygon from 0, 1 to 0.5, 1 to 0.5, 0 to 1, 0 to 0, 1 behind \
            fillcolor rgb discouraged fillstyle solid noborder
    }
    set border 3
    set xrange [-0.02:1.02]
    set yrange [-0.02:1.02]
    set xtics 0.5
    set ytics 0.5
    set format x on_paper ? "" : "%g"
    set format y "%g"
    set xlabel on_paper ? "" : "B"
    set ylabel on_paper ? "Mean bconf" : ""
    if (on_paper) {
        plot for [k = first[p]:last[p]] $data index 2 * k - 2 using (recommended[k] ? $1 : -1):3:(0):($4 - $3) \
                 with vectors nohead linewidth 0.7 linecolor rgb ramp(shade_of[k]), \
             for [k = first[p]:last[p]] $data index 2 * k - 2 using 1:2 with linespoints \
                 linewidth (recommended[k] ? 2.6 : has_advice ? 0.7 : 1.1) linecolor rgb tint(k) \
                 pointtype 7 pointsize spot(recommended[k] ? 0.3 : 0.15)

        eval part(p, 0, main_x, 0, main_y - 0.04)
        set yrange [0:*]
        set border 1
        unset ytics
        set format x "%g"
        set xlabel "B"
        set ylabel "Count" offset -2.6, 0
        plot for [k = first[p]:last[p]] $data index 2 * k - 1 using 1:2 with steps \
            linewidth (recommended[k] ? 1.6 : 0.7) linecolor rgb tint(k)

        eval part(p, main_x + 0.03, 1, main_y, 1)
        set border 0
        unset xtics
        set xlabel ""
        set ylabel "" offset 0.8, 0
        set xrange [0:1]
        set yrange [-0.02:1.02]
        share(outcome) = outcome ? wins[first[p]] : 1 - wins[first[p]]
        do for [outcome = 0:1] {
            y = outcome ? 0.97 : 0.03
            set object rectangle from 0, y - 0.03 to share(outcome), y + 0.03 fillcolor rgb grey fillstyle solid noborder
            set label sprintf("%.0f%%", 100 * share(outcome)) at 0, y offset 0, outcome ? -0.9 : 0.9 font font(points - 1.5)
        }
        plot -1
        set xtics out nomirror scale 0.5 offset 0, 0.3
        set ytics out nomirror scale 0.5 offset 0.4, 0
    } else {
        plot x with dots linecolor rgb grey, \
             for [k = first[p]:last[p]] $data index 2 * k - 2 using 1:2:(mark[k]) with labels \
                 textcolor rgb ramp(shade_of[k])
    }
}
if (closes_page) { unset multiplot }
