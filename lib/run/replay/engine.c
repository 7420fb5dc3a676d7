#include "run/replay/engine_parts.h"

#include <signal.h>
#include <spawn.h>

const char *const engine_names[] = {"namespace", "redirect", NULL};

/* Takes the sandbox out of the reach of Ctrl-C and other signals to our group. If bubblewrap died
 * before it had released its child, that child would wait for ever and hold our pipes open. */
static void leave_group(gpointer unused) {
    (void)unused;
    setsid();
}

/* Only starting a sandbox shows whether that works: Ubuntu, for one, lets unshare succeed and then
 * denies the uid map. */
static char *try_engine(EngineKind kind) {
    g_auto(GStrv) command =
        kind == ENGINE_NAMESPACE ? namespace_command(NULL) : redirect_command(NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync("/", command, (char *[]){NULL},
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, leave_group, NULL, NULL,
                      &complaint, &status, &error))
        return g_strdup(error->message);
    if (status == 0)
        return NULL;
    complaint[strcspn(complaint, "\n")] = '\0';
    return *complaint ? g_steal_pointer(&complaint)
                      : g_strdup_printf("%s ends with status %d", command[0], status);
}

const char *engine_obstacle(EngineKind kind) {
    static gsize tried[ENGINES];
    static char *obstacles[ENGINES];
    if (g_once_init_enter(&tried[kind])) {
        obstacles[kind] = try_engine(kind);
        if (obstacles[kind])
            g_debug("the %s engine does not work here: %s", engine_names[kind], obstacles[kind]);
        g_once_init_leave(&tried[kind], 1);
    }
    return obstacles[kind];
}

bool engine_choose(EngineKind *kind, GError **error) {
    const char *name = g_getenv("AFID_ENGINE");
    if (!name || !*name || strcmp(name, "auto") == 0) {
        *kind = engine_obstacle(ENGINE_NAMESPACE) ? ENGINE_REDIRECT : ENGINE_NAMESPACE;
        return !engine_obstacle(*kind) ||
               FAIL(error, "no sandbox can be built here (%s; %s); see `afid doctor`",
                    engine_obstacle(ENGINE_NAMESPACE), engine_obstacle(ENGINE_REDIRECT));
    }
    int named = choice_find(engine_names, name);
    if (named < 0)
        return FAIL(error, "AFID_ENGINE is \"%s\", not auto, namespace or redirect", name);
    *kind = (EngineKind)named;
    return !engine_obstacle(*kind) ||
           FAIL(error, "the %s engine does not work here (%s); see `afid doctor`", name,
                engine_obstacle(*kind));
}

/* As leave_group does, and with the default action for the signals that we may ignore. */
static void init_attributes(posix_spawnattr_t *attributes) {
    static const int reset[] = {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(reset); i++)
        sigaddset(&signals, reset[i]);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
}

/* GLib would fork for this, and copying our address space is a fair part of a short replay. */
GPid engine_start(GStrv command, const int fds[SANDBOX_FDS], GError **error) {
    posix_spawnattr_t attributes;
    init_attributes(&attributes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_addchdir_np(&actions, "/");
    /* The copies have higher numbers than the targets, so that none is overwritten too early. */
    int copies[SANDBOX_FDS];
    for (int i = 0; i < SANDBOX_FDS; i++) {
        copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, SANDBOX_FDS);
        if (!cause)
            cause =
                copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
    if (!cause)
        cause = posix_spawn_file_actions_addclosefrom_np(&actions, SANDBOX_FDS);
    GPid pid = 0;
    if (!cause)
        cause = posix_spawnp(&pid, command[0], &actions, &attributes, command, (char *[]){NULL});
    for (int i = 0; i < SANDBOX_FDS; i++)
        fd_clear(&copies[i]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (cause)
        error_set(error, AFID_ERROR_FAILED, 0, "the sandbox does not start: %s: %s", command[0],
                  g_strerror(cause));
    return cause ? 0 : pid;
}
