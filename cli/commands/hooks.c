/* `afid hooks`: installs and removes the hooks for git, the shell and systemd. */
#include "command.h"

#include "faults/faults.h"
#include "print/output.h"
#include "project/hooks/hooks.h"

static gboolean replays;
static gboolean here;

static const GOptionEntry options[] = {
    CLI_FLAG("pre-push", &replays,
             "With install git: replay before each push, and stop it if a fault is back"),
    CLI_FLAG("here", &here, "With remove shell: only opt this project out"),
    CLI_JSON,
    {0},
};

static const Hook *const hooks[] = {&git_hook, &shell_hook, &systemd_hook};

static void print_status(const HookRequest *request) {
    json_t *object = cli_wants_json ? json_object() : NULL;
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
    const char *verb = arguments[0] ? arguments[0] : "status";
    g_autofree char *folder = folder_current();
    /* The git hook calls this after a commit. */
    if (strcmp(verb, "announce") == 0) {
        umask(077);
        return faults_announce_commit(folder, error) ? EXIT_DONE : EXIT_TROUBLE;
    }
    static const char *const verbs[] = {"install", "remove", "status", NULL};
    if (!cli_check_verb(verb, verbs, error))
        return EXIT_TROUBLE;
    g_autofree char *root = faults_likely_root();
    g_autoptr(GPtrArray) remarks = strings_new();
    HookRequest request = {folder, root, replays, here, remarks};
    if (strcmp(verb, "status") == 0) {
        print_status(&request);
        return EXIT_DONE;
    }
    bool installs = strcmp(verb, "install") == 0;
    if (!arguments[1])
        return cli_usage_error(error);
    const Hook *hook = find_hook(arguments[1], error);
    bool is_done = hook && (installs ? hook->install : hook->remove)(&request, error);
    FOR_EACH (const char, remark, remarks)
        output_line("%s", remark);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

const Command hooks_command = {
    .name = "hooks",
    .usage = "install|remove|status [git|shell|systemd]",
    .summary = "work without the prefix, link fixes to commits, or keep the daemon",
    .example = "afid hooks install shell",
    .options = options,
    .max_arguments = 2,
    .run = run,
};
