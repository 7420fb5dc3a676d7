/* What the developer's repository says of where it is published, and of its commits. As in vcs.h,
 * nothing is an error: each function returns NULL if git has no answer. */
#pragma once

#include "util/util.h"

/* The URL of the remote `origin`, without user, password or query. An ssh address becomes an https
 * one. It is NULL for a path on this machine, and for any URL of which afid cannot tell the parts.
 */
char *vcs_public_url(const char *root);

/* The path of `root` within its checkout. It is NULL at the top. */
char *vcs_subfolder(const char *root);

/* The commit's whole message. */
char *vcs_commit_message(const char *root, const char *commit);

/* The nearest tag at or before the commit. */
char *vcs_last_tag(const char *root, const char *commit);
