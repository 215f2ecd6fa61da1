# wiring.gp: cells on a circle. Link k, of kind[k], runs from source[k] to target[k].
# A synapse ends in a dot on its target. Points are complex numbers.

left = 1.; right = 1.; above = 0.; below = 0.5
eval place(1)
set border 0
unset tics
if (on_paper) { set size ratio -1 }
radius = cells < 6 ? 0.22 : 1.25 / cells
set xrange [-1 - 2 * radius:1 + 2 * radius]
set yrange [-1 - 2 * radius:1 + 2 * radius]
cell(i) = cells == 1 ? {0, 0} : exp({0, 1} * (pi / 2 + (cells == 2) * pi / 2 - 2 * pi * (i - 1) / cells))

# Each kind keeps to its own side of the line between two cells, so that no two links overlap.
aside(k) = kind[k] eq "gap" ? 0 : kind[k] eq "glutamate" ? 0.25 : 0.65
do for [k = 1:links] {
    a = cell(source[k]); b = cell(target[k])
    if (source[k] == target[k]) {
        outwards = cells == 1 ? {0, 1} : a
        a = a + radius * outwards * (1.1 + 0.3 * aside(k))
        set object circle at real(a), imag(a) size radius * 0.45 behind fillstyle empty border rgb ink \
            dashtype kind[k] eq "acetylcholine" ? 2 : 1
        continue
    }
    along = (b - a) / abs(b - a)
    reach = sqrt(1.3 - aside(k) ** 2)
    a = a + radius * along * ({0, 1} * aside(k) + reach - 0.15)
    b = b + radius * along * ({0, 1} * aside(k) - reach + (kind[k] eq "gap" ? 0.15 : 0))
    if (kind[k] eq "gap") {
        set arrow from real(a), imag(a) to real(b), imag(b) nohead back linewidth 5 linecolor rgb pale(ink)
    } else {
        set arrow from real(a), imag(a) to real(b), imag(b) nohead back linewidth 1 linecolor rgb hue(hue_of[source[k]]) \
            dashtype kind[k] eq "acetylcholine" ? 2 : 1
        set label "●" at real(b), imag(b) center textcolor rgb hue(hue_of[source[k]])
    }
    if (links <= 12) {
        a = a + (b - a) * (kind[k] eq "glutamate" ? 0.72 : 0.5)
        set label sprintf("%g", strength[k]).(unit eq "" ? "" : " ".unit) at real(a), imag(a) center front \
            font font(points - 1.5) boxed
    }
}
set style textbox opaque noborder margins 0.3, 0.3
do for [i = 1:cells] {
    if (on_paper) {
        set object circle at real(cell(i)), imag(cell(i)) size radius back linewidth 1.4 \
            fillcolor rgb pale(hue(hue_of[i])) fillstyle solid border rgb hue(hue_of[i])
    }
    set label clip(name[i], 31) at real(cell(i)), imag(cell(i)) center front
}
plot NaN
unset multiplot
