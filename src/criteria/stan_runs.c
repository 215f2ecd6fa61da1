#include <emd/stan.h>

#include "core/memory.h"
#include "criteria/stan_settings.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *const *paths;
    stan_settings *headers;
    emd_stan_file *files;
} grouping;

/* A file that cannot be read has no settings: whoever reads its draws will say why. */
static void read_settings(const char *path, stan_settings *settings)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    FILE *in = fopen(path, "r");
    if (!in)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, in) > 0) {
        const char *text = line + strspn(line, "\xef\xbb\xbf \r\n"); /* past a byte order mark */
        if (*text == '#')
            stan_note(settings, text + 1);
        else if (*text)
            break;
    }
    free(line);
    fclose(in);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static bool agree(const grouping *g, size_t a, size_t b, stan_setting setting)
{
    return strcmp(g->headers[a].values[setting], g->headers[b].values[setting]) == 0;
}

static size_t id_of(const stan_settings *header)
{
    return stan_number(header, STAN_ID, stan_number(header, STAN_CHAIN_ID, SIZE_MAX));
}

/* As fit_1.csv and fit_12.csv do. */
static bool differ_in_last_number(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    const size_t shared = shared_length(a, b);
    const char *rest_a = a + shared + strspn(a + shared, "0123456789");
    const char *rest_b = b + shared + strspn(b + shared, "0123456789");
    return strcmp(a, b) != 0 && strcmp(rest_a, rest_b) == 0 && !strchr(rest_a, '/');
}

static bool are_distinct_chains(const grouping *g, size_t a, size_t b)
{
    const size_t id = id_of(&g->headers[a]);
    if (id != id_of(&g->headers[b]))
        return true;
    /* Without ids, or with the one id of a process that ran several chains, only the number that
     * CmdStan adds to the file's name tells them apart. */
    const bool ran_together = stan_number(&g->headers[a], STAN_NUM_CHAINS, 1) > 1 &&
                              agree(g, a, b, STAN_SEED) && agree(g, a, b, STAN_STARTED);
    return (id == SIZE_MAX || ran_together) && differ_in_last_number(g->paths[a], g->paths[b]);
}

static bool is_same_problem(const grouping *g, size_t a, size_t b)
{
    return g->headers[a].given[STAN_MODEL] && g->headers[b].given[STAN_MODEL] &&
           stan_wrote(&g->headers[a]) && stan_wrote(&g->headers[b]) && agree(g, a, b, STAN_MODEL) &&
           agree(g, a, b, STAN_DATA) && agree(g, a, b, STAN_METHOD);
}

static bool is_new_to_run(const grouping *g, size_t first, size_t file)
{
    for (size_t member = first; member < file; member++)
        if (g->files[member].first == first && !are_distinct_chains(g, member, file))
            return false;
    return true;
}

/* Where several runs could take a file, the one with its seed does, and then the nearest in name.
 */
static size_t closeness(const grouping *g, size_t first, size_t file)
{
    const size_t by_name = 1 + shared_length(g->paths[first], g->paths[file]);
    return agree(g, first, file, STAN_SEED) ? SIZE_MAX / 2 + by_name : by_name;
}

/* What fit_10.csv and fit_11.csv share is "fit". */
static size_t shared_name_length(const char *name, const char *other)
{
    size_t length = shared_length(name, other);
    if (isdigit((unsigned char)name[length]) || isdigit((unsigned char)other[length]))
        while (length > 0 && isdigit((unsigned char)name[length - 1]))
            length--;
    while (length > 0 && strchr("-_. ", name[length - 1]))
        length--;
    return length;
}

static void place_file(const grouping *g, size_t file)
{
    const char *name = g->paths[file] ? base_name(g->paths[file]) : "";
    const char *dot = strrchr(name, '.');
    emd_stan_file *placed = &g->files[file];
    *placed = (emd_stan_file){file, dot && dot > name ? (size_t)(dot - name) : strlen(name), false};
    size_t best = 0;
    for (size_t first = 0; first < file; first++) {
        if (g->files[first].first != first || !is_same_problem(g, first, file))
            continue;
        placed->repeats_id = id_of(&g->headers[file]) != SIZE_MAX;
        if (is_new_to_run(g, first, file) && closeness(g, first, file) >= best) {
            best = closeness(g, first, file);
            placed->first = first;
        }
    }
    if (placed->first == file)
        return;
    placed->repeats_id = false;
    emd_stan_file *run = &g->files[placed->first];
    const size_t shared = shared_name_length(base_name(g->paths[placed->first]), name);
    if (shared > 0)
        run->name_length = smaller(run->name_length, shared);
}

int emd_stan_group(size_t count, const char *const *paths, emd_stan_file *files, emd_error *err)
{
    const grouping g = {paths, allocate(count, sizeof *g.headers, err), files};
    if (!g.headers)
        return -1;
    for (size_t file = 0; file < count; file++) {
        if (count > 1)
            read_settings(paths[file], &g.headers[file]);
        place_file(&g, file);
    }
    free(g.headers);
    return 0;
}
