/* Prints a table whose columns are as wide as their cells. On a terminal, it is cut to fit. */
#pragma once

#include "print/output.h"

typedef struct Table Table;

/* `layout` has a letter for each column: l or r for one that is aligned left or right, and c for
 * one that may be cut. `titles` are separated by spaces, or NULL. */
Table *table_begin(const char *layout, const char *titles);
/* Adds the next cell, row by row. */
void table_add(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Prints the table, unless it has only titles, and frees it. */
void table_end(Table *table);
