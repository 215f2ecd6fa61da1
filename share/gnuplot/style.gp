# style.gp: the terminal, colours, title, legend and layout of every figure.
# Given: type, width and height (cm), heading, and the legend's keys. has_points[k] says whether
# set k - 1 of $data has any: gnuplot 5.4 can crash on drawing an empty set with characters.
#
# Text is never "enhanced", so names appear as they are. Layout is counted in characters across
# and lines down, which serves paper and the terminal alike.

points = 8
face = "sans"
dpi = 200
on_paper = type ne "terminal"
font(size) = sprintf("%s,%g", face, size)
across = width / (0.0205 * points)
down = height / (0.045 * points)

# In a report, several figures share a page, and each lies from_left and from_top (cm) of its corner.
if (!exists("opens_file")) {
    opens_file = 1; opens_page = 1; closes_page = 1
    page_width = width; page_height = height; from_left = 0; from_top = 0
}
page_x(f) = (from_left + f * real(width)) / page_width
page_y(f) = 1 - (from_top + (1 - f) * real(height)) / page_height

if (type eq "pdf" && opens_file) {
    set terminal pdfcairo noenhanced size page_width cm, page_height cm font font(points) fontscale 0.75 linewidth 1.5
}
if (type eq "png") {
    set terminal pngcairo noenhanced size int(width * dpi / 2.54 + 0.5), int(height * dpi / 2.54 + 0.5) \
        font font(points) fontscale dpi / 96. linewidth dpi / 96. pointscale dpi / 96.
}
if (type eq "svg") {
    set terminal svg noenhanced size width * 96 / 2.54, height * 96 / 2.54 font font(points) \
        fontscale 96 / 72. background "white"
}
if (!on_paper) {
    across = real(terminal_columns)
    down = real(ceil(down * 1.2))
    eval "set terminal dumb noenhanced nofeed size across, down ".(terminal_colours ? "ansi256" : "mono")
}

# The terminals differ in their units for dashes and points.
spot(size) = size * (type eq "svg" ? 1.3 : type eq "pdf" ? 0.9 : 1)
dash = type eq "svg" ? 4 : type eq "pdf" ? 9 : 14
set dashtype 2 (dash, dash)
set dashtype 3 (dash / 3., dash)

# Models: Okabe and Ito's palette, then Tol's, both safe for colour-blind readers. 0 is the data.
array palette[12] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, \
                     0x332288, 0x999933, 0x882255, 0x44aa99, 0xaa4499, 0x117733]
ink = 0x222222
grey = 0x9c9c9c
hue(i) = i < 0 ? grey : i == 0 ? ink : palette[(int(i) - 1) % |palette| + 1]

# In a terminal, the line type and character that stand for a hue.
pen_type(i) = i < 1 ? 1 : (int(i) - 1) % 7 + 1
pen(i) = "*#$%@&="[pen_type(i):pen_type(i)]

channel(a, b, t, unit) = unit * int((1 - t) * (a / unit % 256) + t * (b / unit % 256) + 0.5)
blend(a, b, t) = channel(a, b, t, 65536) + channel(a, b, t, 256) + channel(a, b, t, 1)
pale(colour) = blend(colour, 0xffffff, 0.72)

# Ordered values, from dark to light, for t in [0, 1].
array steps[5] = [0x2b0b57, 0x355f9d, 0x21918c, 0x6ac04f, 0xe0b400]
ramp(t) = t >= 1 ? steps[5] : blend(steps[int(4 * t) + 1], steps[int(4 * t) + 2], 4 * t - int(4 * t))

# Evidence, from orange (-1) through white to blue (1).
shade(t) = t != t ? 0xeeeeee : blend(0xffffff, t < 0 ? 0xe08a3c : 0x5b9bd0, abs(t) > 1 ? 1 : abs(t))

overconfident = 0xfadbd2
discouraged = 0xececec

most(a, b) = a > b ? a : b
least(a, b) = a < b ? a : b

# Long names tend to differ at their ends, so the middle goes.
ends(text, kept) = text[1:(kept + 1) / 2]."…".text[strlen(text) - kept / 2 + 1:*]
clip(text, room) = strlen(text) <= room ? text : ends(text, int(most(room - 1, 2)))

# A round step that cuts a span into about that many parts.
decade(x) = 10. ** floor(log10(x))
round_down(x) = decade(x) * (x / decade(x) >= 5 ? 5 : x / decade(x) >= 2 ? 2 : 1)
tic_step(span, parts) = round_down(1.6 * span / most(parts, 1.6))
finer(step) = round_down(0.7 * step)
coarser(step) = round_down(2.7 * step)

set border 3 linewidth 0.8 linecolor rgb ink front
set tics out nomirror scale 0.5, 0.25
set xtics offset 0, on_paper ? 0.3 : 0
set ytics offset on_paper ? 0.4 : 0, 0
set format "%g"
unset key
unset colorbox

# The title, and the legend under it. `top` counts the lines that they take.
top = on_paper ? 0.5 : 0
if (heading ne "") {
    set label heading at screen page_x(0.5), page_y(1 - (top + 0.6) / down) center font font(points + 2)
    top = top + (on_paper ? 1.8 : 2)
}
x = 2
hues_are_keyed = 0
do for [k = 1:keys] {
    if (!on_paper && key_style[k] eq "band") { continue }
    room = strlen(key_text[k]) + 7
    if (x > 2 && x + room - 3 > across) { x = 2; top = top + 1 }
    y = page_y(1 - (top + 0.5) / down)
    eval "colour = ".key_colour[k]
    model = 0
    if (key_colour[k][1:4] eq "hue(") { eval "model = ".key_colour[k][4:*] }
    hues_are_keyed = hues_are_keyed || model > 0
    if (!on_paper) {
        sample = key_style[k] eq "dashed" ? "+:+" : key_style[k] eq "line" ? pen(model).pen(model).pen(model) : \
                 model > 0 ? " ".pen(model) : " o"
        set label sample at screen page_x(x / across), y textcolor rgb colour
    }
    if (on_paper && key_style[k] eq "point") {
        set label "" at screen page_x((x + 1.5) / across), y point pointtype 7 pointsize spot(0.4) linecolor rgb colour
    }
    if (on_paper && key_style[k] ne "point") {
        set arrow from screen page_x(x / across), y to screen page_x((x + 3) / across), y nohead \
            linecolor rgb colour linewidth key_style[k] eq "band" ? 8 : 1.4 dashtype key_style[k] eq "dashed" ? 2 : 1
    }
    set label key_text[k] at screen page_x((x + (on_paper ? 3.8 : 4.5)) / across), y
    x = x + room
}
top = top + (x > 2 ? 1.2 : 0)

# A grid of panels. A script sets the margins, which each panel has, and then for panel p
#     eval place(p)    or    eval part(p, x0, x1, y0, y1)    for a part of it, in fractions.
if (!exists("columns")) { columns = 1; rows = 1; panels = 1 }
left = 9.; right = 2.; above = 1.5; below = on_paper ? 3. : 4.
panel_width(p) = most(across / columns - left - right, 2)
panel_height(p) = most((down - top) / rows - above - below, 1)
screen_x(p, f) = (((p - 1) % columns) * across / columns + left + f * panel_width(p)) / across
screen_y(p, f) = ((rows - 1 - (p - 1) / columns) * (down - top) / rows + below + f * panel_height(p)) / down
plotted = 0
part(p, x0, x1, y0, y1) = sprintf("if (plotted) { unset label; unset arrow; unset object }; plotted = 1; " \
    . "set lmargin at screen %f; set rmargin at screen %f; set bmargin at screen %f; set tmargin at screen %f", \
    page_x(screen_x(p, x0)), page_x(screen_x(p, x1)), page_y(screen_y(p, y0)), page_y(screen_y(p, y1)))
place(p) = part(p, 0, 1, 0, 1)

# A panel may span others.
spanned(p) = 0
x_room(p) = panel_width(p) + spanned(p)

# eval caption: label[p] above the panel.
caption = 'set label clip(label[p], x_room(p) + right - 0.5) at graph 0, 1 offset 0, on_paper ? 0.8 : 1'

# Tics from a to b. It takes two to give a scale, and their labels must not touch.
tic_count(a, b, step) = floor(b / step) - ceil(a / step) + 1
two_tics(a, b, step) = tic_count(a, b, step) >= 2 ? step : two_tics(a, b, finer(step))
magnitude(a, b) = log10(most(abs(a), abs(b)))
digits(a, b, step) = ceil(magnitude(a, b) - log10(step)) + 1
precision(needed, whole) = needed <= 6 ? 6 : whole <= needed + 5 ? most(needed, whole) : needed
tic_format(a, b, step) = sprintf("%%.%dg", precision(digits(a, b, step), floor(magnitude(a, b)) + 1))
tic_length(a, b, step, i) = strlen(sprintf(tic_format(a, b, step), i * step))
tic_width(a, b, step) = most( \
    most(tic_length(a, b, step, ceil(a / step)), tic_length(a, b, step, ceil(a / step) + 1)), \
    most(tic_length(a, b, step, floor(b / step)), tic_length(a, b, step, floor(b / step) - 1)))

# How many steps a label takes up, on an axis that is `room` characters long.
stride(a, b, step, room) = ceil((tic_width(a, b, step) * (on_paper ? 1.1 : 1) + 1.) * (b - a) / step / room)
spaced(a, b, step, room) = stride(a, b, step, room) > 1 && tic_count(a, b, coarser(step)) >= 2 \
                           ? spaced(a, b, coarser(step), room) : step
x_step(a, b, room) = spaced(a, b, two_tics(a, b, tic_step(b - a, room / 10.)), room)
y_step(a, b, room) = two_tics(a, b, tic_step(b - a, room / 2.2))

# eval x_axis, eval y_axis: from x_low[p] to x_high[p], or likewise in y, with room for the tics.
x_axis = 'set xrange [x_low[p]:x_high[p]]; step = x_step(x_low[p], x_high[p], x_room(p)); ' \
    . 'skip_by = stride(x_low[p], x_high[p], step, x_room(p)); set xtics step; ' \
    . 'if (skip_by > 1) { set xtics step * ceil(x_low[p] / step), skip_by * step }; ' \
    . 'set format x tic_format(x_low[p], x_high[p], step)'
y_axis = 'set yrange [y_low[p]:y_high[p]]; step = y_step(y_low[p], y_high[p], panel_height(p)); ' \
    . 'set ytics step; set format y tic_format(y_low[p], y_high[p], step)'

set xlabel offset 0, on_paper ? 0.7 : 0
set ylabel offset on_paper && type ne "svg" ? 0.8 : 0, 0
if (opens_page) { set multiplot }
