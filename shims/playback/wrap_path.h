/* What the wrapper of syscall() needs from those of paths. */
#pragma once

#include <sys/stat.h>

/* Turns the real times that statx has returned into those that the program is to see. */
void path_adjust_statx(struct statx *st);
