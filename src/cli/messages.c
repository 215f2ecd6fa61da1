/* What a filter says on standard error: messages, and the display of progress. */
#include "cli/cli.h"

#include "cli/support.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <unistd.h>

static const double quiet_seconds = 1, refresh_seconds = 0.2;

void cli_clear_progress(cli *app)
{
    if (app->progress_shown > 0)
        fputs("\r\033[K", stderr);
    app->progress_shown = 0;
}

void cli_warn(cli *app, const char *format, ...)
{
    char message[2 * sizeof app->err.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_clear_progress(app);
    fprintf(stderr, "%s: %s\n", app->command.name, message);
}

void cli_report_failure(cli *app)
{
    char options[256] = "";
    const char *rest = app->err.settings ? app->err.settings : "";
    char name[64];
    for (int length; sscanf(rest, "%63s%n", name, &length) == 1; rest += length)
        if (cli_find_option(app, name))
            append_text(options, sizeof options, "%s--%s", *options ? " and " : "", name);
    if (*options)
        cli_warn(app, "%s (see %s)", app->err.message, options);
    else
        cli_warn(app, "%s", app->err.message);
}

static bool show_progress(void *data, double done)
{
    cli *app = data;
    const double elapsed = omp_get_wtime() - app->progress_started;
    if (elapsed >= fmax(quiet_seconds, app->progress_shown + refresh_seconds) && done > 0) {
        app->progress_shown = elapsed;
        done = fmin(done, 1);
        const double left = ceil(elapsed * (1 - done) / done);
        fprintf(stderr, "\r%s: %3.0f%%, %.0f:%02.0f left\033[K", app->command.name,
                floor(100 * done), floor(left / 60), fmod(left, 60));
    }
    return true;
}

emd_context *cli_context(cli *app)
{
    cli_clear_progress(app);
    app->context = (emd_context){
        .seed = app->seed, .progress = isatty(STDERR_FILENO) ? show_progress : NULL, .data = app};
    app->progress_started = omp_get_wtime();
    return &app->context;
}
