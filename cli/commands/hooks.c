#include "cli.h"

#include "capture/spool/spool.h"
#include "faults/control/control.h"
#include "monitor/home/running.h"
#include "project/hooks/hooks.h"
#include "project/vcs.h"

#include <inttypes.h>
#include <unistd.h>

static const Hook *const hooks[] = {&git_hook, &shell_hook, &systemd_hook};

/* For git's hook. It goes by the spool, so that a commit never waits for the daemon. */
static Exit announce_commit(const char *folder, GError **error) {
    g_auto(Context) context = {0};
    g_autoptr(Entry) entry = entry_new();
    g_autofree char *branch = NULL;
    vcs_read_head(folder, &branch, &entry->commit);
    entry->cwd = g_strdup(folder);
    entry->started = clock_now(CLOCK_REALTIME);
    g_autofree char *run = g_strdup_printf("%020" PRId64 "-%d", entry->started, getpid());
    umask(077);
    if (!context_open(&context, OPEN_HOME, error))
        return EXIT_TROUBLE;
    G_GNUC_UNUSED g_auto(Fd) lock = running_announce(context.home, entry->started);
    g_autoptr(SpoolWriter) writer = spool_writer_new(context.home, run, error);
    return writer && spool_publish(writer, entry, SPOOL_SYNC_LATER, error) &&
                   control_start_daemon(context.home, context.home_path, error)
               ? EXIT_DONE
               : EXIT_TROUBLE;
}

static void print_status(const HookRequest *request, bool json) {
    json_t *object = json ? json_object() : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
        bool is_active = hooks[i]->is_active(request);
        if (object)
            json_object_set_new(object, hooks[i]->name, json_boolean(is_active));
        else
            output_line("%-8s %s", hooks[i]->name, is_active ? "at work here" : "not in use here");
    }
    if (object)
        output_json(object);
}

static const Hook *find_hook(const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        if (strcmp(hooks[i]->name, name) == 0)
            return hooks[i];
    error_set(
        error, AFID_ERROR_FAILED, 0, "there is no hook %s, but git, shell and systemd%s", name,
        strcmp(name, "cmake") == 0 ? "; for CMake, put find_package(afid) behind project()" : "");
    return NULL;
}

static Exit run(char **arguments, GError **error) {
    gboolean replays = FALSE;
    gboolean here = FALSE;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        CLI_FLAG("pre-push", &replays,
                 "With install git: replay before each push, and stop it if a fault is back"),
        CLI_FLAG("here", &here, "With remove shell: only opt this project out"),
        CLI_JSON(&json),
        {0}};
    if (!cli_parse(&hooks_command, arguments, options, 2, error))
        return EXIT_TROUBLE;
    const char *verb = arguments[1] ? arguments[1] : "status";
    g_autofree char *folder = context_folder();
    if (strcmp(verb, "announce") == 0)
        return announce_commit(folder, error);
    static const char *const verbs[] = {"install", "remove", "status", NULL};
    if (!cli_knows_verb(&hooks_command, verb, verbs, error))
        return EXIT_TROUBLE;
    g_autofree char *root = context_likely_root();
    g_autoptr(GPtrArray) remarks = strings_new();
    HookRequest request = {folder, root, replays, here, remarks};
    if (strcmp(verb, "status") == 0) {
        print_status(&request, json);
        return EXIT_DONE;
    }
    bool installs = strcmp(verb, "install") == 0;
    if (!arguments[2])
        return cli_misuse(&hooks_command, error);
    const Hook *hook = find_hook(arguments[2], error);
    bool is_done = hook && (installs ? hook->install : hook->remove)(&request, error);
    FOR_EACH (const char, remark, remarks)
        output_line("%s", remark);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

const Command hooks_command = {"hooks", "install|remove|status [git|shell|systemd]",
                               "work without the prefix, link fixes to commits, or keep the daemon",
                               "afid hooks install shell", run};
