/* Recognises build tools and interpreters by the name of their executable. */
#pragma once

#include <stdbool.h>

/* The values are part of the event log. */
typedef enum {
    TOOL_NONE,
    TOOL_COMPILER, /* also assemblers and linkers */
    TOOL_CACHE,    /* stands in for a compiler, and may only stat the sources */
    TOOL_PACKER,   /* reworks what a compiler made: ar, strip, jar */
    TOOL_COPIER,   /* part of a build only when it copies what that build made */
    TOOL_DRIVER,   /* go: reads all sources, keeps a cache, and may run what it has built */
    TOOL_ROLES,
} ToolRole;

typedef enum {
    LANGUAGE_NONE,
    LANGUAGE_JAVA,
    LANGUAGE_SHELL,
    LANGUAGE_PYTHON,
    LANGUAGE_NODE,
    LANGUAGE_RUBY,
    LANGUAGE_PERL,
    LANGUAGES,
} Language;

/* `executable` has its symlinks resolved. A target before the name and a version after it are
 * ignored. Outside the system's folders, a short name like `cc` or `as` is taken for the
 * developer's own program. */
ToolRole tool_role(const char *executable);

/* The language that the executable interprets. */
Language tool_language(const char *executable);

/* Whether that language's interpreter loads a file of this name as code. */
bool language_loads(Language language, const char *path);

/* The extensions of those files, as a word list (base/str.h). */
const char *language_extensions(Language language);

/* The language whose source a file of this name is, if saving it is all that it takes to run it. */
Language language_of_script(const char *path);

/* The argument that names the script to run, or NULL, as in `sh -c` or `python -m`. */
const char *language_main_script(Language language, char *const *arguments);

/* Whether the program runs another one in order to show all that happens inside it. */
bool tool_is_debugger(const char *path);

/* make, ninja, ctest and the like. */
bool tool_is_build_system(const char *path);
