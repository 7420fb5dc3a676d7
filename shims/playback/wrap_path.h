#pragma once

#include <sys/stat.h>

/* Turns the times that statx has given into the program's. */
void path_adjust_statx(struct statx *st);
