/* Running gnuplot. It ignores failed writes, so its picture comes back through a pipe, which cannot
 * run out of room. Its script and messages are temporary files, so neither side can block. */
#include "plot/script.h"

#include "core/child.h"
#include "core/memory.h"
#include "core/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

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

static int read_picture(int descriptor, picture *drawn, emd_error *err)
{
    for (;;) {
        if (reserve(&drawn->bytes, &drawn->capacity, drawn->length + READ_BYTES, 1, err))
            return -1;
        const ssize_t count = read(descriptor, drawn->bytes + drawn->length, READ_BYTES);
        if (count == 0) {
            drawn->bytes[drawn->length] = 0;
            return 0;
        }
        if (count > 0)
            drawn->length += (size_t)count;
        else if (errno != EINTR)
            return EMD_FAIL_ERRNO(err, "reading from gnuplot");
    }
}

/* The script is named as a file because gnuplot carries on after an error in one that is piped. */
static int run_gnuplot(FILE *script, FILE *messages, picture *drawn, emd_error *err)
{
    int ends[2];
    if (child_pipe(ends, err))
        return -1;
    const char *const command[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    const int streams[] = {fileno(script), ends[1], fileno(messages)};
    const pid_t child = child_start(command, environ, streams, err);
    close(ends[1]);
    const int status = child < 0 ? -1 : read_picture(ends[0], drawn, err);
    close(ends[0]);
    if (child < 0)
        return EMD_FAIL_IN(err, "figures need gnuplot (Debian's package gnuplot-nox)");

    emd_error failure;
    if (child_wait(child, "gnuplot", &failure) && status == 0) {
        *err = failure;
        add_complaint(messages, err);
        return -1;
    }
    if (status == 0 && drawn->length == 0)
        return EMD_FAIL(err, EMD_SYSTEM, "gnuplot drew nothing");
    return status;
}

int script_draw(FILE *script, picture *drawn, emd_error *err)
{
    if (temporary_rewind(script, err))
        return -1;
    FILE *messages = temporary_open(err);
    if (!messages)
        return -1;
    const int status = run_gnuplot(script, messages, drawn, err);
    fclose(messages);
    return status;
}

int figure_draw(emd_figure *figure, const emd_figure_style *style, picture *drawn, emd_error *err)
{
    FILE *script = temporary_open(err);
    if (!script)
        return -1;
    int status = emd_figure_write_script(figure, style, script, err);
    if (status == 0)
        status = script_draw(script, drawn, err);
    fclose(script);
    return status;
}

int emd_figure_draw(emd_figure *figure, const emd_figure_style *style, FILE *out, emd_error *err)
{
    picture drawn = {0};
    const int status = figure_draw(figure, style, &drawn, err);
    if (status == 0) {
        fwrite(drawn.bytes, 1, drawn.length, out);
        fputs(style->type == EMD_TERMINAL ? "\n" : "", out);
    }
    free(drawn.bytes);
    return status;
}
