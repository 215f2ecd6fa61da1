#include "study/model_file.h"

#include "core/memory.h"
#include "model/parse.h"
#include "table/field.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

/* The model that is being put together from lines. */
typedef struct {
    model_texts *list;
    const char *file;
    char *text;
    size_t length, first_line, last_line;
} draft;

static int add_text(model_texts *list, model_text model, size_t length, emd_error *err)
{
    if (reserve(&list->items, &list->capacity, list->count + 1, sizeof model, err))
        return -1;
    model.text = copy_text(model.text, length, err);
    if (!model.text)
        return -1;
    list->items[list->count++] = model;
    return 0;
}

static int finish_model(draft *model, emd_error *err)
{
    const size_t length = model->length;
    model->length = 0;
    if (length == 0)
        return 0;
    return add_text(model->list, (model_text){model->text, model->file, model->first_line}, length,
                    err);
}

/* Does the line have an = that is no part of a comparison? If not, it continues the last. */
static bool starts_clause(const char *line)
{
    const char *sign = find_unquoted(line, "=<>!;");
    return sign[0] == '=' && sign[1] != '=';
}

/* Add a line that has no comment and is not blank. */
static void add_line(draft *model, const char *line, size_t number)
{
    if (model->length == 0)
        model->first_line = model->last_line = number;
    else if (starts_clause(line))
        model->text[model->length++] = ';';
    for (; model->last_line < number; model->last_line++)
        model->text[model->length++] = '\n';
    size_t length = strlen(line);
    while (line[length - 1] == ' ' || line[length - 1] == '\t')
        length--;
    memcpy(model->text + model->length, line, length);
    model->length += length;
}

static bool is_blank(const char *line)
{
    return !line[strspn(line, " \t")];
}

/* Lines may end in LF, CR LF or CR. This overwrites `contents`. */
static int split_models(draft *model, char *contents, emd_error *err)
{
    for (size_t number = 1; *contents; number++) {
        char *line = contents, *end = line + strcspn(line, "\r\n");
        contents = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
        *end = 0;
        if (is_blank(line) && finish_model(model, err))
            return -1;
        line[find_unquoted(line, "#") - line] = 0;
        if (!is_blank(line))
            add_line(model, line, number);
    }
    return finish_model(model, err);
}

/* Fill `contents`, which is zeroed and has room for LARGEST_FILE + 1 bytes. */
static int read_file(const char *path, char *contents, emd_error *err)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return EMD_FAIL_ERRNO(err, path);
    const size_t size = fread(contents, 1, LARGEST_FILE + 1, in);
    const int status = ferror(in) ? EMD_FAIL_ERRNO(err, path) : 0;
    fclose(in);
    if (status)
        return -1;
    if (size > LARGEST_FILE)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: the limit for a file of models is %d bytes",
                        path, LARGEST_FILE);
    if (strlen(contents) < size || strncmp(contents, "{\\rtf", 5) == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: save the models as plain text, in UTF-8", path);
    return 0;
}

static int add_file(model_texts *list, const char *path, emd_error *err)
{
    const size_t before = list->count;
    char *contents = allocate(LARGEST_FILE + 1, 1, err);
    /* Each line may gain a semicolon. */
    draft model = {list, path, .text = allocate(LARGEST_FILE, 2, err)};
    int status = -1;
    if (!contents || !model.text || read_file(path, contents, err))
        goto done;
    const bool is_marked = strncmp(contents, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
    status = split_models(&model, contents + (is_marked ? strlen(BYTE_ORDER_MARK) : 0), err);
    if (status == 0 && list->count == before)
        status = EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: the file holds no model", path);
done:
    free(contents);
    free(model.text);
    return status;
}

int model_texts_add(model_texts *list, const char *given, emd_error *err)
{
    if (strcmp(given, "@") == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the name of a file must follow the @");
    if (*given == '@')
        return add_file(list, given + 1, err);
    return add_text(list, (model_text){.text = (char *)given}, strlen(given), err);
}

void model_texts_free(model_texts *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].text);
    free(list->items);
}
