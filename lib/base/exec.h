#pragma once

/* Becomes the command as a shell would, or ends with a shell's message and status. `path` is what
 * program_find made of its name, or NULL. */
_Noreturn void exec_command(const char *path, char *const *command, char *const *variables);
