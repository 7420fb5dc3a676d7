/* Reads makefiles and other build scripts, as words. afid knows none of their grammars. */
#pragma once

#include "util/util.h"

/* Whether the file is a build script, by its name. */
bool build_script_is_named(const char *path);

/* Returns the script's words in order, without blanks, commas, quotes and line continuations. */
GPtrArray *build_script_words(const char *text);

/* Returns the options, such as -lm, for the system's libraries that the text asks a linker for. */
GPtrArray *build_script_libraries(const char *text);
