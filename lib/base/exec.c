#include "base/exec.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* execvp hands any file that the kernel refuses to /bin/sh. A shell first checks that it is no
 * binary, by looking for a NUL in its first line. */
static bool is_foreign_binary(const char *path) {
    char head[128];
    FILE *file = fopen(path, "re");
    size_t count = file ? fread(head, 1, sizeof head, file) : 0;
    if (file)
        (void)fclose(file);
    const char *newline = memchr(head, '\n', count);
    return memchr(head, '\0', newline ? (size_t)(newline - head) : count) != NULL;
}

void exec_command(const char *path, char *const *command, char *const *variables) {
    const char *name = command[0] ? command[0] : "";
    if (path)
        execve(path, command, variables);
    int error = errno;
    if (!path || (error == ENOEXEC && !is_foreign_binary(path))) {
        execvpe(path ? path : name, command, variables);
        error = errno;
    }

    bool searched = !strchr(name, '/');
    struct stat st;
    if (!searched && stat(name, &st) == 0 && S_ISDIR(st.st_mode))
        error = EISDIR;
    const char *cause = strerror(error);
    if (error == ENOENT && path)
        cause = "its interpreter does not exist";
    else if (error == ENOENT && searched)
        cause = "command not found";
    dprintf(STDERR_FILENO, "afid: %s: %s\n", name, cause);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
