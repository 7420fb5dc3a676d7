/* What a path's spelling says about it. Nothing here looks at the file system. Paths are absolute
 * unless noted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns the last component. The path may be relative. */
const char *path_name(const char *path);

/* Returns the last component's extension without the dot, or "". */
const char *path_extension(const char *path);

/* `extensions` is a word list (base/str.h). */
bool path_has_extension(const char *path, const char *extensions);

/* Returns `path` relative to `folder` ("" for the folder itself), or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *folder);

/* Whether the path belongs to the operating system. Of /usr and /usr/local only the standard
 * folders do, because containers keep projects in places like /usr/src/app. */
bool path_is_system(const char *path);

/* secret_paths.c: whether any path looks like that of a key, a token or a password file, or lies in
 * a folder such as .ssh. Letter case does not matter, and a backup of such a file is one too. */
bool path_is_secret(const char *path);

/* The same, but also true of a file in a folder with such a name, like secrets/db.txt. Source code
 * is exempt from that, and so are the folders that hold `root`, which may be NULL. */
bool path_is_secret_below(const char *path, const char *root);

/* Whether the name is that of something a compiler or linker makes, as opposed to source text. */
bool path_is_binary(const char *path);

bool path_is_shared_library(const char *path);
bool path_is_header(const char *path);
