/* The list of projects in which the shell hook and the compiler shims wrap commands. */
#pragma once

#include <stdbool.h>

/* Below XDG_CONFIG_HOME: a file with the root of one project on each line. */
#define OPT_IN_FILE "afid/shell-projects"
/* Below XDG_DATA_HOME: a folder with a symlink to the wrapper for each compiler. */
#define OPT_IN_SHIMS "afid/shims"

/* Whether the path exists, and lies in one of the listed projects. */
bool opt_in_covers(const char *path);

bool opt_in_is_shim(const char *program);

/* Removes the folder of the shims from a value of PATH, in place. */
void opt_in_drop_shims(char *search);
