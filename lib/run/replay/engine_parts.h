/* The two engines, as sandbox_run.c uses them: how each starts afid-init and answers a stopped
 * call. */
#pragma once

#include "run/replay/engine.h"
#include "run/replay/path_calls.h"

/* Each returns the command that starts afid-init. If `scratch` is NULL, afid-init only shows that
 * it can start. */
GStrv namespace_command(const Scratch *scratch);
GStrv redirect_command(const Scratch *scratch);

/* Starts the command with `fds` as its descriptors from 0 on. Returns a child to wait for. */
GPid engine_start(GStrv command, const int fds[SANDBOX_FDS], GError **error);

/* engine_namespace.c: fails if the scratch root has a symlink at a mount point, which bubblewrap
 * would follow out of it. */
bool namespace_check(const Scratch *scratch, GError **error);
/* Puts what the call asks for into the scratch root, and lets the call continue. */
void namespace_answer(Scratch *scratch, const Request *request);

enum {
    KEPT_FOLDERS = 64
};

/* One replay under the redirect engine. */
typedef struct {
    Scratch *scratch;
    int init;   /* the process id of afid-init, the ancestor of all in the sandbox */
    int socket; /* to afid-init */
    int log;
    GHashTable *scripts; /* by process id: the script that it last tried to execute */
    unsigned aliases;    /* how many short symlinks have been made for long paths */
    /* The folders that the program opened last. Answering a listing needs its open file, and
     * containers deny taking that from the process. */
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

/* redirect_deny.c: fails a call that this engine cannot serve, and sets
 * ReplayOutcome.unsupported. */
void redirect_give_up(Redirect *redirect, const Request *request, const char *why);

/* Fails a call that runtimes often try and can do without, and sets ReplayOutcome.refused. The
 * replay still counts if it fails as before, or exits 0. */
void redirect_refuse(const Redirect *redirect, const Request *request, int error);

/* Allows or denies a call that could reach other processes or the network. */
void redirect_answer_confined(Redirect *redirect, const Request *request);

/* redirect_perform.c: makes a call on the scratch root in the program's place, without root's
 * privileges. Returns its result, or a negative errno. For an open, that is a descriptor of ours.
 */
long redirect_perform(const Request *request, const CallPaths *paths);
