#include "study/prose.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void prose_add(prose *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t added = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (out->failure.cause ||
        reserve(&out->text, &out->capacity, out->length + added + 1, 1, &out->failure))
        return;
    va_start(arguments, format);
    vsnprintf(out->text + out->length, added + 1, format, arguments);
    va_end(arguments);
    out->length += added;
}

const char *list_joint(size_t index, size_t count)
{
    if (index == 0)
        return "";
    return index + 1 < count ? ", " : " and ";
}

char *prose_take(prose *out)
{
    prose_add(out, "%s", ""); /* so that an empty text exists too */
    char *text = out->text;
    out->text = NULL;
    out->length = out->capacity = 0;
    if (!out->failure.cause)
        return text;
    free(text);
    return NULL;
}
