/* `afid-script`: stands in for the kernel when a redirected replay executes a script.
 *
 * The kernel would hand the interpreter the script's path in the scratch root, and look for that
 * interpreter in the live tree. This gets the script's arguments, asks the replay which script was
 * meant, and executes the interpreter by a call that is redirected like any other. */
#include "base/exec.h"
#include "base/program.h"
#include "base/sandbox_paths.h"
#include "base/sys.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    char script[PATH_MAX];
    ScriptLine line;
    char **words = calloc((size_t)count + 4, sizeof *words);
    if (!words || sys_readlink(AT_FDCWD, SANDBOX_SCRIPT, script, sizeof script) == 0 ||
        !program_read_script_line(script, &line)) {
        dprintf(STDERR_FILENO,
                "afid: afid-script is a helper of afid, and not meant to be run by hand\n");
        free(words);
        return 2;
    }
    char **next = words;
    *next++ = (char *)line.interpreter;
    if (line.option)
        *next++ = (char *)line.option;
    *next++ = script;
    for (int i = 1; i < count; i++)
        *next++ = arguments[i];
    execv(line.interpreter, words);
    dprintf(STDERR_FILENO, "%s: %s: %s\n", script, line.interpreter, strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}
