/* Where the shell hook and the compiler shims are to wrap commands. */
#pragma once

#include <stdbool.h>

/* Below the user's settings: a project's root on each line. */
#define OPT_IN_FILE "afid/shell-projects"
/* Below the user's data: a symlink to the wrapper for each compiler. */
#define OPT_IN_SHIMS "afid/shims"

/* Whether the file or folder is there, and lies in one of those projects. */
bool opt_in_covers(const char *path);

bool opt_in_is_shim(const char *program);

/* Takes the shims out of a value of PATH, in place. */
void opt_in_drop_shims(char *search);
