#include "emd/journal.h"

#include "core/memory.h"
#include "emd/method_record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char kind[] = "calibration";
static const char first_line[] = "# emd-table 1 calibration";
static const double seconds_between_syncs = 1;

enum { COLUMN_A = 5, FIXED_COLUMNS = 7, MOST_FIELDS = 128, MOST_COPIES = 100 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The method is on record once there is an experiment to have one. */
static int write_opening(journal *j, emd_writer *writer, emd_error *err)
{
    static const char *const columns[] = {"experiment", "c", "bemd", "bconf",
                                          "seed",       "a", "b",    "truth"};
    if (j->run->describe(j->run->data, writer, err))
        return -1;
    if (j->experiments_on_record)
        emd_writer_quantity(writer, "experiments", (double)j->experiments_on_record);
    if (j->first_model)
        method_write(&j->method, writer);
    emd_writer_columns(writer, FIXED_COLUMNS + j->design->knows_truth, columns);
    emd_writer_columns(writer, j->design->condition_count, j->design->condition_names);
    emd_writer_column(writer, "panel");
    return emd_writer_flush(writer, err);
}

/* What this run would write above its rows, but for the method: text for free(), or NULL. */
static char *own_opening(journal *j, emd_error *err)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory) {
        emd_error_from_errno(err, j->run->path);
        return NULL;
    }
    emd_writer *writer = emd_writer_open(memory, j->run->path, kind, EMD_TSV, err);
    int status = writer ? write_opening(j, writer, err) : -1;
    emd_writer_free(writer);
    if (fclose(memory) != 0 || !text)
        status = EMD_FAIL(err, EMD_NO_MEMORY, "out of memory");
    if (status == 0)
        return text;
    free(text);
    return NULL;
}

/* Do two lines agree in all but the version that wrote them? The one found may be cut short. */
static bool lines_agree(const char *found, const char *own)
{
    while (*found && *found != '\n') {
        if (starts_with(found, "\tversion=") && starts_with(own, "\tversion=")) {
            found += 1 + strcspn(found + 1, "\t\n");
            own += 1 + strcspn(own + 1, "\t\n");
        } else if (*found++ != *own++) {
            return false;
        }
    }
    return !*found || *own == '\n';
}

/* Heed a whole comment line, which this splits in place. */
static int follow_method(journal *j, char *line, emd_error *err)
{
    char *fields[MOST_FIELDS];
    emd_comment comment = {.fields = fields};
    line[strcspn(line, "\n")] = 0;
    for (char *rest = line + strlen("# "); rest && comment.field_count < COUNT_OF(fields);)
        fields[comment.field_count++] = strsep(&rest, "\t");
    if (method_follow(&j->method, &comment, err))
        return EMD_FAIL_IN(err, "%s", j->run->path);
    return 0;
}

/* Read past the header. Returns 1 if the file starts as this run's would, or ends before it could
 * differ; 0 if not; -1 on failure. */
static int opens_alike(journal *j, emd_error *err)
{
    char *opening = own_opening(j, err), *line = NULL;
    if (!opening)
        return -1;
    size_t capacity = 0;
    int answer = 1;
    j->method = EMD_PAPER_METHOD;
    for (const char *own = opening; answer == 1 && *own;) {
        if (getline(&line, &capacity, j->file) < 0)
            break;
        const bool is_whole = strchr(line, '\n') != NULL;
        const bool is_method = *own != '#' && *line == '#';
        if (!is_method) {
            answer = lines_agree(line, own) && (is_whole || feof(j->file));
            own = strchr(own, '\n') + 1;
        }
        if (answer == 1 && is_whole && starts_with(line, "# ") && follow_method(j, line, err))
            answer = -1;
    }
    free(line);
    free(opening);
    return answer;
}

static bool is_whole_row(const journal *j, const char *line, size_t length)
{
    size_t tabs = 0;
    for (const char *p = line; *p; p++)
        tabs += *p == '\t';
    return strlen(line) == length && line[length - 1] == '\n' &&
           tabs == FIXED_COLUMNS + j->design->knows_truth + j->design->condition_count;
}

static char *copy_first_model(const char *row, emd_error *err)
{
    for (size_t column = 0; column < COLUMN_A; column++)
        row = strchr(row, '\t') + 1;
    return copy_text(row, strcspn(row, "\t"), err);
}

/* Count the experiments whose rows are all there. A crash may leave part of a line, or zeros. */
static int find_whole_experiments(journal *j, emd_error *err)
{
    char *line = NULL;
    size_t capacity = 0, rows = 0;
    uint64_t number = 0;
    bool is_intact = true;
    int status = 0;
    for (ssize_t length; status == 0 && (length = getline(&line, &capacity, j->file)) > 0;) {
        if (starts_with(line, "# emd-table "))
            status =
                EMD_FAIL(err, EMD_BAD_DATA,
                         "%s: it joins several tables, and only one can be resumed", j->run->path);
        if (rows % j->run->calibration.c_count == 0)
            number = strtoull(line, NULL, 10);
        is_intact = is_intact && is_whole_row(j, line, (size_t)length) &&
                    strtoull(line, NULL, 10) == number;
        if (!is_intact || ++rows % j->run->calibration.c_count != 0)
            continue;
        j->found++;
        j->last_found = number;
        j->kept_bytes = ftello(j->file);
        if (!j->first_model && !(j->first_model = copy_first_model(line, err)))
            status = -1;
    }
    free(line);
    return status;
}

static int prepare_to_resume(journal *j, emd_error *err)
{
    const int alike = opens_alike(j, err);
    if (alike == 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: it was made with other settings; its second line lists them",
                        j->run->path);
    if (alike < 0 || find_whole_experiments(j, err))
        return -1;
    j->is_outdated = j->found > 0 && !j->method.matched && !j->method.resolution;
    if (j->is_outdated) {
        j->found = 0;
        j->kept_bytes = 0;
        free(j->first_model);
        j->first_model = NULL;
    }
    return 0;
}

/* Whatever its settings: is there a calibration with rows that no end line follows? */
static bool holds_unfinished_run(FILE *file)
{
    char *line = NULL;
    size_t capacity = 0, rows = 0;
    const bool is_calibration =
        getline(&line, &capacity, file) > 0 && starts_with(line, first_line);
    while (is_calibration && getline(&line, &capacity, file) > 0)
        if (starts_with(line, "# end"))
            rows = 0;
        else if (*line >= '0' && *line <= '9')
            rows++;
    free(line);
    return rows > 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Open or make the file, without cutting it, and keep other runs out. */
static int open_and_lock(journal *j, emd_error *err)
{
    const char *path = j->run->path;
    struct stat named, opened, input;
    const bool was_absent = lstat(path, &named) != 0;
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return EMD_FAIL_ERRNO(err, path);
    if (!(j->file = fdopen(descriptor, "r+"))) {
        emd_error_from_errno(err, path);
        close(descriptor);
        return -1;
    }
    const int lock_error = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (fstat(descriptor, &opened) != 0)
        return EMD_FAIL_ERRNO(err, path);

    /* Between the opening and the lock, another run may have removed the file. */
    if (lock_error == EWOULDBLOCK || stat(path, &named) != 0 || !is_same_file(&named, &opened))
        return EMD_FAIL(err, EMD_SYSTEM, "%s: another run is writing it", path);
    j->is_new = was_absent && opened.st_size == 0;
    if (lock_error)
        return EMD_FAIL(err, EMD_SYSTEM,
                        "%s: it cannot be locked against a second run (%s): write to another file "
                        "system, or to standard output",
                        path, strerror(lock_error));
    if (j->input && fstat(fileno(j->input), &input) == 0 && is_same_file(&input, &opened))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s is the input, and would be overwritten as it is read", path);
    return 0;
}

int journal_open(journal *j, emd_error *err)
{
    const emd_calibration_run *run = j->run;
    if (run->stream)
        return 0;
    if (open_and_lock(j, err))
        return -1;
    if (run->resume && prepare_to_resume(j, err))
        return -1;
    if (!run->resume && holds_unfinished_run(j->file))
        return EMD_FAIL_FOR("resume", err, EMD_BAD_DATA, "%s: it holds an unfinished run",
                            run->path);
    return ferror(j->file) ? EMD_FAIL_ERRNO(err, run->path) : 0;
}

/* `file` may be NULL. Some file systems have no fsync(), and say EINVAL. */
static int sync_file(FILE *file, const char *path, emd_error *err)
{
    if (file && (fflush(file) != 0 || (fsync(fileno(file)) != 0 && errno != EINVAL)))
        return EMD_FAIL_ERRNO(err, path);
    return 0;
}

/* Copy the file to FILE.old, or to the first of FILE.old2, FILE.old3, ... that is free. */
static int keep_copy(journal *j, emd_error *err)
{
    char name[PATH_MAX + 16], bytes[BUFSIZ];
    FILE *copy = NULL;
    for (int number = 1; !copy; number++) {
        snprintf(name, sizeof name, number == 1 ? "%s.old" : "%s.old%d", j->run->path, number);
        copy = fopen(name, "wxe");
        if (!copy && (errno != EEXIST || number == MOST_COPIES))
            return EMD_FAIL_ERRNO(err, name);
    }
    rewind(j->file);
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, j->file)) > 0;)
        fwrite(bytes, 1, count, copy);
    const bool is_whole = !ferror(j->file) && !ferror(copy) && sync_file(copy, name, err) == 0;
    if (fclose(copy) != 0 || !is_whole) {
        emd_error_from_errno(err, name);
        unlink(name);
        return -1;
    }
    char remark[2 * sizeof name];
    snprintf(remark, sizeof remark,
             "%.1000s: an earlier release computed B by another method, so its experiments are run "
             "again; the old rows are kept in %s",
             j->run->path, name);
    if (j->run->remark)
        j->run->remark(j->run->data, remark);
    return 0;
}

/* An earlier file is cut back only now, when there is something to put in its place. */
static int begin_table(journal *j, emd_error *err)
{
    const char *path = j->run->path;
    if (j->writer)
        return 0;
    if (j->is_outdated && keep_copy(j, err))
        return -1;
    if (j->file && (ftruncate(fileno(j->file), j->kept_bytes) != 0 ||
                    fseeko(j->file, j->kept_bytes, SEEK_SET) != 0))
        return EMD_FAIL_ERRNO(err, path);
    j->writer = emd_writer_open(j->file ? j->file : j->run->stream, path,
                                j->kept_bytes ? NULL : kind, EMD_TSV, err);
    return j->writer ? write_opening(j, j->writer, err) : -1;
}

/* The first experiment sets the table's method and the order of its models. */
static int admit(journal *j, const emd_experiment *experiment, emd_error *err)
{
    if (!j->first_model) {
        const char *name = experiment->losses.models[0].name;
        j->method = experiment->method;
        j->first_model = copy_text(name, strlen(name), err);
        return j->first_model ? 0 : -1;
    }
    if (emd_method_equal(&experiment->method, &j->method))
        return 0;
    char own[EMD_METHOD_SIZE], earlier[EMD_METHOD_SIZE];
    emd_method_describe(&experiment->method, own);
    emd_method_describe(&j->method, earlier);
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "experiment %.0f: its losses call for another method (%s) than those before "
                    "it (%s)",
                    (double)experiment->number, own, earlier);
}

static void write_rows(const journal *j, const emd_experiment *experiment)
{
    emd_writer *writer = j->writer;
    const emd_model_losses *models = experiment->losses.models;
    const size_t a = strcmp(models[1].name, j->first_model) == 0 ? 1 : 0, b = 1 - a;
    for (size_t k = 0; k < j->run->calibration.c_count; k++) {
        emd_writer_number(writer, (double)experiment->number);
        emd_writer_number(writer, j->run->calibration.c[k]);
        emd_writer_number(writer, a == 0 ? experiment->bemd[k] : 1 - experiment->bemd[k]);
        emd_writer_number(writer, experiment->test_risks[a] < experiment->test_risks[b]);
        emd_writer_number(writer, (double)experiment->seed);
        emd_writer_text(writer, models[a].name);
        emd_writer_text(writer, models[b].name);
        if (j->design->knows_truth)
            emd_writer_text(writer, experiment->truth);
        for (size_t i = 0; i < j->design->condition_count; i++)
            emd_writer_number(writer, experiment->conditions[i]);
        emd_writer_text(writer, j->label);
    }
}

int journal_add(journal *j, const emd_experiment *experiment, emd_error *err)
{
    if (admit(j, experiment, err) || begin_table(j, err))
        return -1;
    write_rows(j, experiment);
    if (emd_writer_flush(j->writer, err))
        return -1;
    if (omp_get_wtime() < j->synced_at + seconds_between_syncs)
        return 0;
    j->synced_at = omp_get_wtime();
    return sync_file(j->file, j->run->path, err);
}

/* The rows reach the disk before the end line says that they are all there. */
int journal_finish(journal *j, emd_error *err)
{
    if (begin_table(j, err) || sync_file(j->file, j->run->path, err))
        return -1;
    return emd_writer_finish(j->writer, err) ? -1 : sync_file(j->file, j->run->path, err);
}

void journal_close(journal *j)
{
    if (j->is_new && !j->writer)
        unlink(j->run->path);
    emd_writer_free(j->writer);
    free(j->first_model);
    if (j->file)
        fclose(j->file);
}
