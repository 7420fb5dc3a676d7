#pragma once

#include <stdbool.h>

typedef struct {
    char **command; /* NULL: the words are one of afid's own commands, or a mistake */
    bool quiet;
} Options;

/* Whatever is not plainly a command to wrap is left to the command-line program, which also
 * explains mistakes. */
Options options_parse(char **arguments);
