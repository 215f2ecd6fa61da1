/* The texts of models, as they are given or as files hold them. */
#ifndef STUDY_MODEL_FILE_H
#define STUDY_MODEL_FILE_H

#include <emd/error.h>
#include <stddef.h>

typedef struct {
    char *text;       /* with a semicolon between clauses, and the file's line breaks */
    const char *file; /* or NULL */
    size_t line;
} model_text;

/* All zeros is the empty list. */
typedef struct {
    size_t count, capacity;
    model_text *items;
} model_texts;

/* Add a model, or for "@FILE" all those in the file. `given` must outlive the list. */
int model_texts_add(model_texts *list, const char *given, emd_error *err) EMD_MUST_USE;
void model_texts_free(model_texts *list);

#endif
