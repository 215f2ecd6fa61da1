/* Running gnuplot. Its three streams are temporary files, so neither side can block the other. */
#include <emd/figure.h>

#include "core/child.h"
#include "core/temporary.h"

#include <string.h>
#include <unistd.h>

enum { SCRIPT, PICTURE, MESSAGES, STREAMS };

/* gnuplot's last line gives the cause, after the script's name. */
static void add_complaint(FILE *messages, emd_error *err)
{
    char line[512], last[sizeof line] = "";
    rewind(messages);
    while (fgets(line, sizeof line, messages))
        if (line[strspn(line, " \t\n")])
            memcpy(last, line, sizeof line);
    const emd_error failure = *err;
    const char *cause = strstr(last, "\" line ") ? strstr(last, "\" line ") + 2 : last;
    if (*cause)
        emd_error_set(err, EMD_SYSTEM, "%.100s: %.*s", failure.message, (int)strcspn(cause, "\n"),
                      cause);
}

/* The script is named as a file because gnuplot carries on after an error in one that is piped. */
static int run(FILE *const *streams, FILE *out, emd_error *err)
{
    if (fflush(streams[SCRIPT]) != 0 || ferror(streams[SCRIPT]))
        return temporary_fail(err);
    rewind(streams[SCRIPT]);
    const int descriptors[] = {fileno(streams[SCRIPT]), fileno(streams[PICTURE]),
                               fileno(streams[MESSAGES])};
    const pid_t child = child_start((const char *const[]){"gnuplot", "-d", "/dev/stdin", NULL},
                                    environ, descriptors, err);
    if (child < 0)
        return EMD_FAIL_IN(err, "figures need gnuplot (Debian's package gnuplot-nox)");
    if (child_wait(child, "gnuplot", err)) {
        add_complaint(streams[MESSAGES], err);
        return -1;
    }
    char buffer[1 << 14];
    size_t total = 0;
    rewind(streams[PICTURE]);
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, streams[PICTURE])) > 0;
         total += count)
        fwrite(buffer, 1, count, out);
    if (ferror(streams[PICTURE]))
        return temporary_fail(err);
    return total ? 0 : EMD_FAIL(err, EMD_SYSTEM, "gnuplot drew nothing");
}

int emd_figure_draw(emd_figure *figure, const emd_figure_style *style, FILE *out, emd_error *err)
{
    FILE *streams[STREAMS];
    size_t opened = 0;
    while (opened < STREAMS && (streams[opened] = temporary_open(err)))
        opened++;
    const int status =
        opened < STREAMS || emd_figure_write_script(figure, style, streams[SCRIPT], err)
            ? -1
            : run(streams, out, err);
    if (status == 0 && style->type == EMD_TERMINAL)
        fputc('\n', out);
    while (opened > 0)
        fclose(streams[--opened]);
    return status;
}
