/* Finds programs, and tells by their headers which monitor can watch them. Safe in a signal
 * handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The name of the ELF note that marks the `afid` wrapper, wherever it is installed. */
#define PROGRAM_WRAPPER_NOTE "afid"

typedef enum {
    PROGRAM_MISSING,     /* exec will fail */
    PROGRAM_DYNAMIC,     /* makes its system calls through this machine's glibc */
    PROGRAM_NO_PRELOAD,  /* static, written in Go, or made for another C library or word size */
    PROGRAM_UNWATCHABLE, /* gains privileges, cannot be read, or is for another processor */
    PROGRAM_WRAPPER,     /* afid itself */
} ProgramKind;

/* For a script, returns the kind of its interpreter. A file of unknown format counts as dynamic,
 * because the shell will run it. */
ProgramKind program_kind(int dir, const char *path);

enum {
    PROGRAM_SCRIPT_LINE = 256 /* the kernel's limit */
};

/* The parts of a `#!` line. The pointers point into `text`. */
typedef struct {
    char text[PROGRAM_SCRIPT_LINE + 1];
    const char *interpreter;
    const char *option; /* may be NULL */
} ScriptLine;

/* False if the file is no script. */
bool program_read_script_line(const char *path, ScriptLine *line);

/* Finds the file that execvp would run. `search` is the value of PATH, or NULL. */
bool program_find(const char *name, const char *search, char *found, size_t size);

/* Whether the program is an installed tool, as opposed to one that the developer is working on. It
 * is if it belongs to the system, or if its folder is in `search` and not below the current
 * folder. */
bool program_is_installed(const char *path, const char *search);
