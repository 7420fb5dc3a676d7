/* Installs and removes the hooks for git, the shell and systemd, whose scripts are in the top
 * folder hooks/. Removing restores each file byte for byte, and deletes the files and folders that
 * installing made. docs/hooks.md describes each hook. */
#pragma once

#include "util/util.h"

typedef struct {
    const char *folder; /* the current folder */
    const char *root;   /* of its project, or NULL */
    bool replays;       /* git: also install the hook that replays cases before a push */
    bool only_here;     /* shell: removing only opts this project out */
    GPtrArray *remarks; /* gets lines for the user */
} HookRequest;

typedef struct {
    const char *name;
    bool (*install)(const HookRequest *request, GError **error);
    bool (*remove)(const HookRequest *request, GError **error);
    /* Whether the hook is in effect for the request's folder. */
    bool (*is_active)(const HookRequest *request);
} Hook;

extern const Hook git_hook, shell_hook, systemd_hook;

/* Call this when a project has moved, so that it stays opted in to the shell hook. */
bool shell_follow_move(const char *from, const char *to, GError **error);
