/* What is usual for building and testing a project, and what its tools say if they lack something.
 */
#pragma once

#include "util/util.h"

typedef struct {
    const char
        *marks; /* a word list of the files, any of which shows that a project is of this kind */
    const char *needs; /* a regex that such a file has to match, as it does if there are tests */
    const char *build; /* shell commands. `build` may be NULL */
    const char *test;
} UsualCommands;

/* Returns NULL if the folder has no known mark. */
const UsualCommands *usual_commands_of(const char *folder);

/* Returns the program, header, library or package that the output says is missing, or NULL. */
char *find_missing_dependency(const char *output);
