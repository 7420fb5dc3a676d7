/* The library that the shell hook loads into bash or zsh.
 *
 * It steps in at the shell's own call of execve, when all is expanded, redirected and forked. A
 * function or an alias in front of each program would change $!, `jobs` and the history, and would
 * have to be there before the program is. */
#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* choice.c: whether afid is to run it. */
bool should_wrap(const char *path, char *const *arguments);

/* imports.c: has the main program's calls of that function go to another. */
void imports_redirect(const char *name, void *replacement);
