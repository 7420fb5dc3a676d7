/* The commands and the wrapper's options, for the help, the man pages and completion. */
#include "full.h"

#include "commands/all.h"

const Command *const all_commands[] = {
#define COMMAND(name, program) &name##_command,
#include "commands/all.def"
    NULL,
};

const WrapperOption wrapper_options[] = {
    {"--quiet", "", "print no notices"},
    {"--expect", "FILE", "stdout that differs from FILE is a fault"},
    {"--monitor", "NAME", "auto (the default), preload or seccomp"},
    {"--", "", "CMD follows, even if it has a command's name"},
    {"--help", "", "show help"},
    {"--version", "", "show the version"},
    {0},
};
