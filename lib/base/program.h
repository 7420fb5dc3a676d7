/* What will run when a file is executed. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The owner's name in an ELF note by which the wrapper is known, wherever it is installed. */
#define PROGRAM_WRAPPER_NOTE "afid"

typedef enum {
    PROGRAM_MISSING,     /* exec will fail */
    PROGRAM_DYNAMIC,     /* makes its system calls through this machine's glibc */
    PROGRAM_NO_PRELOAD,  /* static, written in Go, or made for another C library or word size */
    PROGRAM_UNWATCHABLE, /* gains privileges, cannot be read, or is for another processor */
    PROGRAM_WRAPPER,     /* afid itself */
} ProgramKind;

/* Follows `#!` lines. A file without a known format is left to the shell, which is dynamic. */
ProgramKind program_kind(int dir, const char *path);

enum {
    PROGRAM_SCRIPT_LINE = 256 /* the kernel's limit */
};

/* A `#!` line, taken apart within `text`. */
typedef struct {
    char text[PROGRAM_SCRIPT_LINE + 1];
    const char *interpreter;
    const char *option; /* may be NULL */
} ScriptLine;

/* False if the file is no script. */
bool program_read_script_line(const char *path, ScriptLine *line);

/* Finds the file that execvp would run. `search` is the value of PATH, or NULL. */
bool program_find(const char *name, const char *search, char *found, size_t size);

/* Whether the program is a tool that the developer has installed, as opposed to one in the making:
 * it is the system's, or its folder is in `search` and not below the current one. */
bool program_is_installed(const char *path, const char *search);
