#pragma once

#include <stdbool.h>

typedef enum {
    MONITOR_AUTO,
    MONITOR_PRELOAD,
    MONITOR_SECCOMP,
} MonitorChoice;

typedef struct {
    char **command;      /* NULL: the words are one of afid's own commands, or a mistake */
    const char *program; /* the file to run, if a shell has found that already */
    bool is_disabled;
    bool quiet;
    MonitorChoice monitor;
    const char *expect; /* the file that stdout is to equal, or NULL */
} Options;

/* Whatever is not plainly a command to wrap is left to the command-line program, which also
 * explains mistakes. */
Options options_parse(char **arguments);

/* The command that a mistyped word was meant to be, or NULL. */
const char *options_meant_command(const char *word);
