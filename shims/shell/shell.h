/* The library that the shell hook loads into bash or zsh, to run commands under afid.
 *
 * It replaces the shell's own call of execve, which comes after expansion, redirection and fork. A
 * function or an alias for each program would change $!, `jobs` and the history, and could not
 * cover programs that are built later. */
#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* should_wrap.c: whether the command is to run under afid. */
bool should_wrap(const char *path, char *const *arguments);

/* imports.c: sends the main program's calls of the function `name` to `replacement`. */
void imports_redirect(const char *name, void *replacement);
