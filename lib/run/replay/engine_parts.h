/* What a replay asks of each engine. */
#pragma once

#include "run/replay/engine.h"
#include "run/replay/path_calls.h"

/* Each gives the command that starts afid-init. With no `scratch`, afid-init is only to show that
 * it can start. */
GStrv namespace_command(const Scratch *scratch);
GStrv redirect_command(const Scratch *scratch);

/* Starts the command with `fds` as its descriptors from 0 on. Returns a child to wait for. */
GPid engine_start(GStrv command, const int fds[SANDBOX_FDS], GError **error);

/* engine_namespace.c: puts there what a call asks for, and lets it go on. */
/* bubblewrap would follow a symlink at a mount point, out of the scratch root. */
bool namespace_check(const Scratch *scratch, GError **error);
void namespace_answer(Scratch *scratch, const Request *request);

enum {
    KEPT_FOLDERS = 64
};

/* One replay under the redirect engine. */
typedef struct {
    Scratch *scratch;
    int init;   /* the process id of afid-init, of which all in the sandbox descend */
    int socket; /* to afid-init */
    int log;
    GHashTable *scripts; /* by process id: what it last tried to execute */
    unsigned aliases;
    /* Containers deny taking a descriptor back, which a listing needs, so the last few are kept. */
    struct {
        int pid;
        int number;
        int fd;
    } folders[KEPT_FOLDERS];
    unsigned next_folder;
} Redirect;

/* engine_redirect.c */
Redirect *redirect_new(Scratch *scratch, int log);
void redirect_free(Redirect *redirect);
void redirect_answer(Redirect *redirect, const Request *request);

/* The call is beyond this engine: fails it, and makes the replay count for nothing. */
void redirect_give_up(Redirect *redirect, const Request *request, const char *why);

/* The same for a call that runtimes try and do without: the replay still counts if it goes as
 * before, or exits 0. */
void redirect_refuse(const Redirect *redirect, const Request *request, int error);

/* deeds.c: makes a call on the scratch root in the program's place, and without root's privileges.
 * Returns its result, or a negative errno. For an open, that is a descriptor of ours. */
long deed_perform(const Request *request, const Places *places);

/* fenced_calls.c: answers a call that could reach other processes or the network. */
void fenced_calls_answer(Redirect *redirect, const Request *request);
