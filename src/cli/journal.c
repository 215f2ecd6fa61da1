#include "cli/journal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char kind[] = "calibration";

static size_t column_count(const journal *j)
{
    return 8 + j->design->knows_truth + j->design->condition_count;
}

static int write_opening(journal *j, emd_writer *writer)
{
    static const char *const columns[] = {"experiment", "c", "bemd", "bconf",
                                          "seed",       "a", "b",    "truth"};
    if (cli_record_stages(j->app, writer))
        return -1;
    if (j->experiments_on_record)
        emd_writer_quantity(writer, "experiments", (double)j->experiments_on_record);
    emd_writer_columns(writer, 7 + j->design->knows_truth, columns);
    emd_writer_columns(writer, j->design->condition_count, j->design->condition_names);
    emd_writer_column(writer, "panel");
    return emd_writer_flush(writer, &j->app->err);
}

/* Does the file start as this run's would? Returns 1 if so, or if it ends before it could differ.
 */
static int opens_alike(journal *j)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        return EMD_FAIL_ERRNO(&j->app->err, j->app->output_path);
    emd_writer *writer = emd_writer_open(memory, j->app->output_path, kind, EMD_TSV, &j->app->err);
    int answer = writer && write_opening(j, writer) == 0 ? 1 : -1;
    emd_writer_free(writer);
    fclose(memory);
    for (size_t i = 0; answer == 1 && i < length && !feof(j->file); i++)
        answer = getc(j->file) == (unsigned char)text[i] || feof(j->file);
    free(text);
    return answer;
}

/* Count the experiments whose rows are all there. A crash may leave part of a line, or zeros.
 * Returns whether the end line follows them. */
static bool find_whole_experiments(journal *j)
{
    char *line = NULL;
    size_t capacity = 0, rows = 0;
    uint64_t number = 0;
    ssize_t length;
    while ((length = getline(&line, &capacity, j->file)) > 0) {
        size_t tabs = 0;
        for (const char *p = line; *p; p++)
            tabs += *p == '\t';
        if (rows % j->c->count == 0)
            number = strtoull(line, NULL, 10);
        if (strlen(line) != (size_t)length || line[length - 1] != '\n' ||
            tabs + 1 != column_count(j) || strtoull(line, NULL, 10) != number)
            break;
        if (++rows % j->c->count == 0) {
            j->found++;
            j->last_found = number;
            j->kept_bytes = ftello(j->file);
        }
    }
    const bool finished = length > 0 && strcmp(line, "# end\n") == 0;
    free(line);
    return finished;
}

static int lock(journal *j)
{
    if (flock(fileno(j->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return EMD_FAIL(&j->app->err, EMD_SYSTEM, "%s: another run is writing it",
                        j->app->output_path);
    return 0;
}

int journal_open(journal *j, bool resume)
{
    emd_error *err = &j->app->err;
    const char *path = j->app->output_path;
    struct stat output, input;
    if (resume && !path)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--resume needs -o FILE");
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return 0;
    if (j->app->input && fstat(fileno(j->app->input), &input) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s is the input, and would be overwritten as it is read", path);
    if (!(j->file = fopen(path, "r+e")))
        return EMD_FAIL_ERRNO(err, path);
    const int alike = lock(j) ? -1 : opens_alike(j);
    if (alike < 0)
        return -1;
    if (resume && !alike)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: it was made with other settings; its second line lists them", path);
    const bool finished = alike && find_whole_experiments(j);
    if (ferror(j->file))
        return EMD_FAIL_ERRNO(err, path);
    if (!resume && j->found > 0 && !finished)
        return EMD_FAIL(
            err, EMD_BAD_DATA,
            "%s: it holds %zu experiments of an unfinished run: give --resume, or remove it", path,
            j->found);
    if (!resume)
        j->found = 0, j->kept_bytes = 0;
    return 0;
}

/* An earlier file is cut back only now, when there is something to put in its place. */
int journal_begin(journal *j)
{
    cli *app = j->app;
    if (j->growing)
        return 0;
    if (j->file && (ftruncate(fileno(j->file), j->kept_bytes) != 0 ||
                    fseeko(j->file, j->kept_bytes, SEEK_SET) != 0))
        return EMD_FAIL_ERRNO(&app->err, app->output_path);
    if (!j->file && !(j->file = app->output_path ? fopen(app->output_path, "we") : stdout))
        return EMD_FAIL_ERRNO(&app->err, app->output_path);
    j->growing = true;
    emd_writer *writer = cli_write_to(app, j->file, j->kept_bytes ? NULL : kind);
    return !writer || (app->output_path && lock(j)) ? -1 : write_opening(j, writer);
}

int journal_add(journal *j, const emd_experiment *experiment, emd_error *err)
{
    if (journal_begin(j)) {
        *err = j->app->err;
        return -1;
    }
    emd_writer *writer = j->app->writer;
    for (size_t k = 0; k < j->c->count; k++) {
        emd_writer_number(writer, (double)experiment->number);
        emd_writer_number(writer, j->c->values[k]);
        emd_writer_number(writer, experiment->bemd[k]);
        emd_writer_number(writer, experiment->bconf);
        emd_writer_number(writer, (double)experiment->seed);
        emd_writer_text(writer, experiment->losses.models[0].name);
        emd_writer_text(writer, experiment->losses.models[1].name);
        if (j->design->knows_truth)
            emd_writer_text(writer, experiment->truth);
        for (size_t i = 0; i < j->design->condition_count; i++)
            emd_writer_number(writer, experiment->conditions[i]);
        emd_writer_text(writer, j->label);
    }
    return emd_writer_flush(writer, err);
}

void journal_close(journal *j)
{
    if (j->file && !j->growing)
        fclose(j->file);
}
