/* Parses the wrapper's command line: its own options, and the command to wrap. */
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

/* Anything that is not clearly a command to wrap is left to afid-cli, which also explains
 * mistakes. */
Options options_parse(char **arguments);

/* Returns the afid command that a mistyped word was probably meant to be, or NULL. */
const char *options_meant_command(const char *word);
