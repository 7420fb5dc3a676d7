/* What the files that ask git share. */
#pragma once

#include "vcs.h"

/* What git printed, or NULL if it failed. `input` may be NULL. */
GBytes *vcs_ask(const char *root, const char *const *arguments, const GString *input);

bool vcs_is_commit_id(const char *text);
