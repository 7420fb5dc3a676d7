/* What will run when a file is executed. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PROGRAM_MISSING, /* exec will fail */
    PROGRAM_DYNAMIC, /* loads this machine's glibc, so the preload library can enter it */
    PROGRAM_SEALED,  /* static, setuid, or made for another C library or word size */
} ProgramKind;

/* Follows `#!` lines. A file without a known format is left to the shell, which is dynamic. */
ProgramKind program_kind(int dir, const char *path);

/* Finds the file that execvp would run. `search` is the value of PATH, or NULL. */
bool program_find(const char *name, const char *search, char *found, size_t size);
