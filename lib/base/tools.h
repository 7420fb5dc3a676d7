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
} ToolRole;

typedef enum {
    LANGUAGE_NONE,
    LANGUAGE_JAVA,
    LANGUAGE_SHELL,
    LANGUAGE_PYTHON,
    LANGUAGE_NODE,
    LANGUAGE_RUBY,
    LANGUAGE_PERL,
} Language;

/* `executable` has its symlinks resolved. A target before the name and a version after it are
 * ignored. Outside the system's folders, a short name like `cc` or `as` is taken for the
 * developer's own program. */
ToolRole tool_role(const char *executable);

/* The language that the executable interprets. */
Language tool_language(const char *executable);

/* Whether that language's interpreter loads a file of this name as code. */
bool language_loads(Language language, const char *path);
