#include "cli/drawing.h"

#include <emd/number.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* As share/gnuplot/style.gp draws a PNG. */
static const double pixels_per_cm = 200 / 2.54;

void drawing_init(drawing *d)
{
    *d = (drawing){
        .type = {emd_figure_type_names, -1},
        .options = {{"title", 0, "TEXT", &cli_path, &d->title, "above the figure"},
                    {"size", 0, "WxH", &cli_path, &d->size, "in cm, or with in or px after it"},
                    {"type", 0, "TYPE", &cli_one_of, &d->type,
                     "of the figure (default: from -o, else terminal)"},
                    {"script", 0, NULL, &cli_silent_flag, &d->script,
                     "write a self-contained gnuplot script instead"},
                    {"scripts", 0, "FOLDER", &cli_path, &d->folder,
                     "edited copies of the installed gnuplot scripts"},
                    {0}}};
}

static int type_of_path(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (int type = EMD_PDF; dot && emd_figure_type_names[type]; type++)
        if (strcasecmp(dot + 1, emd_figure_type_names[type]) == 0)
            return type;
    return dot && strcmp(dot, ".txt") == 0 ? EMD_TERMINAL : -1;
}

bool drawing_names_figure(const char *path)
{
    return type_of_path(path) > EMD_TERMINAL;
}

/* No figure is over a metre and a half each way, so bare numbers that large are pixels. */
static int parse_size(const char *text, emd_figure_style *style, emd_error *err)
{
    const char *p = emd_number_scan(text, &style->width);
    p = p && (*p == 'x' || *p == ',') ? emd_number_scan(p + 1, &style->height) : NULL;
    const bool large = style->width > 150 && style->height > 150;
    const double cm = !p                                       ? 0
                      : strcmp(p, "px") == 0 || (!*p && large) ? 1 / pixels_per_cm
                      : strcmp(p, "in") == 0                   ? 2.54
                                                               : !*p || strcmp(p, "cm") == 0;
    style->width *= cm;
    style->height *= cm;
    if (!(style->width >= 2 && style->width <= 150 && style->height >= 2 && style->height <= 150))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "--size: write 12x8, 5x3in or 900x600px, from 2 to 150 cm each way");
    return 0;
}

int drawing_choose_style(cli *app, drawing *d)
{
    const int type = d->type.index >= 0 ? d->type.index : type_of_path(app->output_path);
    if (app->output_path && !d->script && type < 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "-o: end the name with .pdf, .svg, .png or .txt, or give --type");
    if (d->script && drawing_names_figure(app->output_path))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--script writes text: give -o another name, such as figure.gp");
    if (d->folder && access(d->folder, X_OK) != 0)
        return EMD_FAIL_ERRNO(&app->err, d->folder);
    struct winsize window = {0};
    const bool on_terminal = !app->output_path && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0;
    const size_t columns = window.ws_col > 140 ? 140 : window.ws_col - 1U;
    d->style = (emd_figure_style){.type = type < 0 ? EMD_TERMINAL : (emd_figure_type)type,
                                  .terminal_columns = window.ws_col > 40 ? columns : 100,
                                  .terminal_colours = on_terminal,
                                  .title = d->title};
    return d->size ? parse_size(d->size, &d->style, &app->err) : 0;
}

/* Find the program's file as the shell did, and follow any links. `path` has PATH_MAX bytes. */
static bool find_program(const char *called_as, char *path)
{
    if (strchr(called_as, '/'))
        return realpath(called_as, path) != NULL;
    for (const char *folder = getenv("PATH"); folder;) {
        const int length = (int)strcspn(folder, ":");
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s%s", length, folder, length ? "/" : "",
                 called_as);
        if (access(candidate, X_OK) == 0)
            return realpath(candidate, path) != NULL;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return false;
}

/* Scripts lie beside the program in a build tree, and in ../share/emd once it is installed. */
const char *const *drawing_folders(const cli *app, const char *own, script_folders *room)
{
    char program[PATH_MAX] = "";
    const char *slash = find_program(app->called_as, program) ? strrchr(program, '/') : NULL;
    const int length = slash ? (int)(slash - program) : 0;
    snprintf(room->built, sizeof room->built, "%.*s/gnuplot-scripts", length, program);
    snprintf(room->installed, sizeof room->installed, "%.*s/../share/emd/gnuplot", length, program);
    const char *const configured = PKGDATADIR "/gnuplot";
    const char *const list[] = {own, room->built, room->installed, configured, NULL};
    memcpy(room->list, list, sizeof list);
    return own ? room->list : room->list + 1;
}

int drawing_write(cli *app, drawing *d, emd_figure *figure)
{
    script_folders folders;
    emd_figure_style style = d->style;
    style.folders = drawing_folders(app, d->folder, &folders);
    FILE *out = cli_open_output(app);
    if (!out)
        return -1;
    if (d->script)
        return emd_figure_write_script(figure, &style, out, &app->err);
    return emd_figure_draw(figure, &style, out, &app->err);
}
