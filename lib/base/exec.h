#pragma once

/* The exit statuses that a shell gives for a command that it cannot start. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

/* Becomes the command as a shell would, or ends with a shell's message and status. `path` is what
 * program_find made of its name, or NULL. */
_Noreturn void exec_command(const char *path, char *const *command, char *const *variables);
