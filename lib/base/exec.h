/* Replaces this process with a command, the way a shell does. */
#pragma once

/* The exit statuses that a shell gives for a command that it cannot start. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

/* Executes the command, or else exits with the message and status that a shell would give. `path`
 * is the file that program_find found for it, or NULL. */
_Noreturn void exec_command(const char *path, char *const *command, char *const *variables);
