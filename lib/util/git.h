/* The command line and the variables with which afid starts git. Always use the two together.
 *
 * A git that is started this way never uses the network. In a partial clone, an object that is not
 * there gives an error instead of a download. */
#pragma once

#include "util/util.h"

/* "git", options that keep it from taking locks or starting a file system monitor, and then
 * `arguments`, which end with NULL. */
GStrv git_command(const char *const *arguments);

/* The variables for the developer's repository, which git finds from its current directory. The
 * developer's git settings apply. */
GStrv git_variables(void);

/* The variables for a repository of afid's own, or with "/dev/null" for none. No settings of the
 * developer or the system apply. */
GStrv git_variables_for(const char *git_dir);

/* Runs git, with `input` as its stdin. `folder` and `input` may be NULL. Returns what it printed,
 * or NULL if its exit status is above `highest_status`. */
GBytes *git_run(const char *folder, GStrv variables, const char *const *arguments,
                const GString *input, int highest_status);
