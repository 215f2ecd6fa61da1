/* Building a message or a label in a buffer of fixed size. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stddef.h>

/* Add to the terminated text in a buffer of `size` bytes. What does not fit is cut off. */
void append_text(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
