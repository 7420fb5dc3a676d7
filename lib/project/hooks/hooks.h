/* Installing and removing what hooks/ holds. Removing restores each file byte for byte, and takes
 * away the files and folders that installing made. docs/hooks.md describes each hook. */
#pragma once

#include "util/util.h"

typedef struct {
    const char *folder; /* the current one */
    const char *root;   /* of its project, or NULL */
    bool replays;       /* git: before a push */
    bool only_here;     /* shell: removing only opts the project out */
    GPtrArray *remarks; /* gets lines for the user */
} HookRequest;

typedef struct {
    const char *name;
    bool (*install)(const HookRequest *request, GError **error);
    bool (*remove)(const HookRequest *request, GError **error);
    /* Whether it is at work for that folder. */
    bool (*is_active)(const HookRequest *request);
} Hook;

extern const Hook git_hook, shell_hook, systemd_hook;

/* A project that was opted in stays so in its new place. */
bool shell_follow_move(const char *from, const char *to, GError **error);
