/* The levels of a column: its distinct values, whether it was read as numbers or as text. */
#ifndef MODEL_LEVEL_H
#define MODEL_LEVEL_H

#include <emd/number.h>
#include <emd/table.h>

/* A number, or else a text. A text that spells a number is that number, so 2 and 2.0 are one. */
typedef struct {
    double number;
    const char *text; /* NULL for a number */
} level;

/* The numbers in rising order, and then the texts, which the list owns. All zeros is empty. */
typedef struct {
    size_t count, capacity;
    level *items;
} level_list;

level level_of_text(const char *text);
level level_of_row(const emd_column *column, size_t row);

/* An empty cell, NA or the like. */
bool level_is_missing(level value);

int level_compare(level a, level b);

/* The level as text, which may be in `room`. */
const char *level_name(level value, char room[EMD_NUMBER_SIZE]);

/* Returns whether the list has the level. *position is where it is, or where it would go. */
bool levels_find(const level_list *list, level value, size_t *position);

/* Add a level, unless it is there. */
int levels_add(level_list *list, level value, emd_error *err) EMD_MUST_USE;
void levels_free(level_list *list);

#endif
