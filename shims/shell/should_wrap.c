/* Decides which of the shell's commands are run under afid: builds, and runs of a listed project's
 * own code. */
#include "shell.h"

#include "base/paths.h"
#include "base/program.h"
#include "base/stamp.h"
#include "base/str.h"
#include "base/tools.h"
#include "monitor/home/opt_in.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static bool is_named(const char *path, const char *names) {
    return word_list_has(names, path_name(path), strlen(path_name(path)));
}

static bool builds_or_tests(const char *path) {
    ToolRole role = tool_role(path);
    return (role != TOOL_NONE && role != TOOL_COPIER) || tool_is_build_system(path) ||
           NAMES_WITH_WORD(commands, path_name(path), strlen(path_name(path)));
}

/* Whether a launcher is given a build system or a project's program, as in `timeout 5 ./prog`. */
static bool launches_own_program(const char *path, char *const *arguments) {
    if (!is_named(path, "env time timeout nice stdbuf valgrind xargs "))
        return false;
    for (char *const *word = arguments + 1; *word; word++) {
        unsigned mode = strchr(*word, '/') ? stamp_of_path(AT_FDCWD, *word, 0).mode : 0;
        if (tool_is_build_system(*word) ||
            (S_ISREG(mode) && (mode & S_IXUSR) && opt_in_covers(*word)))
            return true;
    }
    return false;
}

static bool is_wanted_here(const char *path, char *const *arguments) {
    const KnownNames *interpreter = tool_interpreter(path);
    /* Such a program may have been built outside the project. */
    bool is_named_by_path =
        strchr(arguments[0], '/') && !program_is_installed(path, getenv("PATH"));
    return builds_or_tests(path) || is_named_by_path || launches_own_program(path, arguments) ||
           (interpreter && !interpreter->is_shell);
}

bool should_wrap(const char *path, char *const *arguments) {
    const char *script = interpreter_script(tool_interpreter(path), arguments);
    bool is_wanted = (!path_is_system(path) && opt_in_covers(path)) ||
                     (script && opt_in_covers(script)) ||
                     (is_wanted_here(path, arguments) && opt_in_covers("."));
    return is_wanted && program_kind(AT_FDCWD, path) != PROGRAM_WRAPPER &&
           program_kind(AT_FDCWD, path) != PROGRAM_MISSING;
}
