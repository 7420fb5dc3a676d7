/* `afid push`: uploads fixed faults, after showing all that would leave and asking for consent. */
#include "command.h"

#include "print/export_report.h"
#include "print/output.h"
#include "server.h"
#include "slow_command.h"

static gboolean is_dry;
static gboolean is_agreed;
static gboolean history;
static gboolean anonymize;
static GStrv allowed;

static const GOptionEntry options[] = {
    CLI_FLAG("dry-run", &is_dry, "Only list what would leave"),
    CLI_YES(&is_agreed),
    CLI_HISTORY(&history),
    CLI_ANONYMIZE(&anonymize),
    {"allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &allowed,
     "Let a file leave that seems to hold a key or token", "PATH"},
    CLI_TIMEOUT,
    {0},
};

typedef struct {
    FaultTask *task;
    Remote *remote; /* NULL in a dry run */
    ExportOptions export;
} Push;

static bool is_there_already(const Push *push, GError **error) {
    const Fault *fault = push->task->fault;
    g_autofree char *uid = !push->remote || history
                               ? NULL
                               : transfer_sent_uid(push->task->faults, fault, push->remote, error);
    if (!uid || !transfer_is_on_server(push->remote, uid))
        return false;
    output_line("fault %" PRId64 " is already at %s/faults/%s", fault->number, push->remote->url,
                uid);
    return true;
}

static Exit ask_consent(const Push *push, GError **error) {
    if (!isatty(STDIN_FILENO))
        return FAIL_WITH(
            EXIT_TROUBLE, error,
            "nothing is sent, as there is no terminal to ask on; --yes agrees to the above");
    g_autofree char *question = g_strdup_printf("Send this to %s?", push->remote->url);
    if (progress_confirm(question))
        return EXIT_DONE;
    output_line("fault %" PRId64 " stays here", push->task->fault->number);
    return EXIT_NO;
}

static Exit stop_at_secrets(const Push *push, const Inventory *inventory, GError **error) {
    (void)fflush(stdout);
    FOR_EACH (const Leak, secret, inventory->secrets) {
        g_autofree char *where = leak_describe(secret);
        text_complain("%s", where);
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, ((const Leak *)inventory->secrets->pdata[0])->name);
    g_autofree char *name = text_command(words);
    return FAIL_WITH(EXIT_NO, error,
                     "fault %" PRId64 " stays here; if that is no secret, add --allow %s",
                     push->task->fault->number, name);
}

static bool send_bundle(Push *push, const ExportResult *bundle, GError **error) {
    const Fault *fault = push->task->fault;
    if (!remote_upload(push->remote, bundle->bytes, error)) {
        g_prefix_error(error, "fault %" PRId64 " is not sent: ", fault->number);
        return false;
    }
    output_line("fault %" PRId64 " is at %s/faults/%s", fault->number, push->remote->url,
                bundle->uid);
    return transfer_record_sent(fault, bundle, push->remote, error);
}

static Exit push_one(Push *push, const char *id, GError **error) {
    if (!fault_task_choose(push->task, id, error))
        return EXIT_TROUBLE;
    if (is_there_already(push, error) || *error)
        return cli_exit_for(*error);
    g_autoptr(ExportResult) bundle = export_with_progress(push->task, &push->export, error);
    if (!bundle)
        return cli_exit_for(*error);
    g_autofree char *size = text_size((int64_t)g_bytes_get_size(bundle->bytes));
    output_line("Fault %" PRId64 ": %s", push->task->fault->number, push->task->fault->summary);
    output_line("  Its bundle %.12s has %s; `afid export %s -o FILE%s` writes it for you to read.",
                bundle->uid, size, id, push->export.anonymizes ? " --anonymize" : "");
    export_print_contents(bundle);
    if (bundle->inventory->secrets->len > 0)
        return stop_at_secrets(push, bundle->inventory, error);
    if (!push->remote)
        return EXIT_DONE;
    Exit result = is_agreed ? EXIT_DONE : ask_consent(push, error);
    return result != EXIT_DONE || send_bundle(push, bundle, error) ? result : EXIT_TROUBLE;
}

/* A fault that cannot be sent does not stop the others. */
static Exit push_all(Push *push, const GPtrArray *ids) {
    Exit worst = EXIT_DONE;
    FOR_EACH (const char, id, ids) {
        g_autoptr(GError) error = NULL;
        Exit result = push_one(push, id, &error);
        worst = MAX(worst, result);
        progress_clear();
        (void)fflush(stdout);
        if (error)
            text_complain("%s", error->message);
        if (progress_was_interrupted() || !push->task->faults->store)
            break;
    }
    if (ids->len == 0)
        output_line("there is no fixed fault that is yet to be sent");
    return worst;
}

/* Returns the IDs that were given, if all of them exist, or else those that are yet to be sent. */
static GPtrArray *choose_faults(FaultTask *task, const Remote *remote, char **given,
                                GError **error) {
    if (!*given) {
        g_autoptr(GPtrArray) held_back = strings_new();
        GPtrArray *unsent = transfer_unsent_faults(task->faults, remote, held_back, error);
        FOR_EACH (const char, sentence, held_back)
            output_line("%s", sentence);
        return unsent;
    }
    g_autoptr(GPtrArray) ids = strings_new();
    for (; *given; given++) {
        if (!fault_task_choose(task, *given, error))
            return NULL;
        strings_add_once(ids, *given);
    }
    return g_steal_pointer(&ids);
}

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = slow_command_open(error);
    if (!task)
        return EXIT_TROUBLE;
    progress_clear();
    g_autoptr(Remote) remote = server_connect(error);
    if (is_dry)
        g_clear_error(error);
    else if (!remote || !remote_needs_token(remote, error) ||
             !server_withdraw_due(task->faults, error))
        return EXIT_TROUBLE;
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions export = {.has_history = history,
                            .allowed = allowed,
                            .token = remote ? remote->token : NULL,
                            .anonymizes = anonymize || settings->anonymizes};
    Push push = {task, is_dry ? NULL : remote, export};
    g_autoptr(GPtrArray) ids = choose_faults(task, remote, arguments, error);
    return ids ? push_all(&push, ids) : EXIT_TROUBLE;
}

const Command push_command = {
    .name = "push",
    .usage = "[ID...] [--dry-run] [--yes] [--history] [--anonymize] [--allow PATH]",
    .summary = "upload fixed faults, after showing all that would leave",
    .example = "afid push --dry-run",
    .options = options,
    .max_arguments = G_MAXUINT,
    .run = run,
};
