/* Reads a file that a command's argument names. It may be a pipe, and "-" stands for stdin. */
#pragma once

#include "util/util.h"

/* Fails if the file has more than `most` bytes. */
GBytes *file_argument_read(const char *file, int most, GError **error);
