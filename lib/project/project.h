/* project: what afid knows of the developer's project and preferences, without its store.
 *
 *   workspace.h   where a project's root is; which files are sources or build output
 *   settings/     the user's and the project's settings; which files are secret or excluded
 *   vcs.h         the developer's own git repository: tracked files, commits and branches
 *   quota.h       whether afid may store more
 *   hooks/        installing and removing the hooks for git, the shell and systemd
 *
 * A caller finds the root with workspace_marked_root, and passes it to settings_load. The Settings
 * are a snapshot of the two files: load them again to see a change. Before it stores the content of
 * an input, it asks settings_stores_input, and before it stores a run, quota_claim. Which root a
 * stored fault belongs to is the store's knowledge (store/projects.h).
 *
 * Only settings_save and the hooks write to the developer's files, and only a command of the user's
 * calls those. The one exception is shell_follow_move, which updates afid's own list of projects.
 *
 * afid-record runs this code while the developer waits, so it needs no library but GLib. The caller
 * frees all results. Including a part's own header is enough. */
#pragma once

#include "project/hooks/hooks.h"
#include "project/quota.h"
#include "project/settings/settings.h"
#include "project/vcs.h"
#include "project/workspace.h"
