/* Names the function at a place in a program or library, by its symbol table. */
#pragma once

#include "util/util.h"

typedef struct Functions Functions;

/* Empty if the file cannot be read, or is no ELF file. */
Functions *functions_read(const char *path);
void functions_free(Functions *functions);

/* `offset` is in the file. The name lasts as long as the table; NULL if no symbol covers the place.
 */
const char *functions_find(const Functions *functions, uint64_t offset);
