#include "run/replay/engine_parts.h"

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

GPid engine_start(GStrv command, const int fds[SANDBOX_FDS], GError **error) {
    int numbers[SANDBOX_FDS - SANDBOX_JOB_FD];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = SANDBOX_JOB_FD + (int)i;
    GPid pid = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes_and_fds("/", (const char *const *)command, (const char *[]){NULL},
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          leave_group, NULL, fds[0], fds[1], fds[2],
                                          fds + SANDBOX_JOB_FD, numbers, G_N_ELEMENTS(numbers),
                                          &pid, NULL, NULL, NULL, &cause))
        error_set(error, AFID_ERROR_FAILED, 0, "the sandbox does not start: %s", cause->message);
    return pid;
}
