/* Running git, for the files that implement vcs.h. */
#pragma once

#include "project/vcs.h"

/* Runs git in `root`, with `input` as its stdin unless that is NULL. Returns what it printed, or
 * NULL if it failed or `root` is in no checkout. */
GBytes *vcs_ask(const char *root, const char *const *arguments, const GString *input);

/* The same, but it also runs outside a checkout, and an exit status up to `highest_status` is no
 * failure. */
GBytes *vcs_run(const char *root, const char *const *arguments, const GString *input,
                int highest_status);

/* vcs_ask as text, without the last newline. */
char *vcs_ask_text(const char *root, const char *const *arguments);

/* Visits each entry of what git printed with -z. `output` may be NULL. */
void vcs_each_entry(GBytes *output, VcsVisit visit, void *context);

/* The git folder of the checkout or submodule whose top is `folder`; NULL if it is no such top. */
char *vcs_git_folder_in(const char *folder);

/* The nearest top of a checkout or submodule at or above `start`, or NULL. */
char *vcs_find_checkout(const char *start);

bool vcs_is_commit_id(const char *text);
