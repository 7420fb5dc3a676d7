/* Recognises build tools, interpreters and their files by name. The tools that serve every language
 * are listed in tools.c. All other names come from the languages' files, by way of known_names.h.
 */
#pragma once

#include "base/known_names.h"

/* The values are part of the event log. */
typedef enum {
    TOOL_NONE,
    TOOL_COMPILER, /* also assemblers and linkers */
    TOOL_CACHE,    /* stands in for a compiler, and may only stat the sources */
    TOOL_PACKER,   /* reworks what a compiler made, as ar and strip do */
    TOOL_COPIER,   /* part of a build only when it copies what that build made */
    TOOL_DRIVER,   /* reads all sources, keeps a cache, and may run what it has built */
    TOOL_ROLES,
} ToolRole;

/* `executable` has its symlinks resolved. A target before the name and a version after it are
 * ignored. Outside the system's folders, a short name like `cc` or `as` is taken for the
 * developer's own program. */
ToolRole tool_role(const char *executable);

/* The same, but an interpreter is a compiler if its script is one, such as tsc. */
ToolRole tool_role_of_command(const char *executable, char *const *arguments);

/* The names of the language that the executable interprets, or NULL if it is no interpreter. */
const KnownNames *tool_interpreter(const char *executable);

/* In the next three, `interpreter` comes from tool_interpreter and may be NULL. */
bool interpreter_is_shell(const KnownNames *interpreter);

/* Whether the interpreter loads a file of this name as code. */
bool interpreter_loads(const KnownNames *interpreter, const char *path);

/* The argument that names the script to run, or NULL if there is none, as in `sh -c`. */
const char *interpreter_script(const KnownNames *interpreter, char *const *arguments);

/* Whether the name is that of a source which an interpreter runs without a build. */
bool path_is_script(const char *path);

/* Whether the path lies in an interpreter's standard library or in an installed package. */
bool path_is_in_library(const char *path);

/* Whether the path is in a driver's build cache, downloaded modules or settings. */
bool path_is_driver_cache(const char *path);

/* Whether the program runs another one in order to show all that happens inside it. */
bool tool_is_debugger(const char *path);

bool tool_is_valgrind(const char *path);

/* Whether the program is make, ninja, ctest or the like. */
bool tool_is_build_system(const char *path);
