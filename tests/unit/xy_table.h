#ifndef TESTS_XY_TABLE_H
#define TESTS_XY_TABLE_H

#include <emd/table.h>

/* A table of the columns "x" and "observed", which lasts to the end of the enclosing block. */
#define XY_TABLE(count, x, y)                                                                      \
    ((emd_table){.rows = (count),                                                                  \
                 .width = 2,                                                                       \
                 .columns = (emd_column[]){{"x", .values = (x)}, {"observed", .values = (y)}}})

#endif
