/* `afid push`: uploads fixed faults or bundle files, after showing all that would leave and
 * asking for consent. */
#include "command.h"

#include "fault_argument.h"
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
    FaultTask *task; /* NULL if only files are sent */
    Remote *remote;  /* NULL in a dry run */
    ExportOptions export;
} Push;

static void print_already(const Push *push, const char *uid) {
    output_line("fault %" PRId64 " is already at %s/faults/%s", push->task->fault->number,
                push->remote->url, uid);
}

static bool is_there_already(const Push *push, GError **error) {
    const Fault *fault = push->task->fault;
    g_autofree char *uid = !push->remote || history || fault->mined
                               ? NULL
                               : transfer_sent_uid(push->task->faults, fault, push->remote, error);
    if (!uid || !transfer_is_on_server(push->remote, uid))
        return false;
    print_already(push, uid);
    return true;
}

static Exit ask_consent(const Push *push, const char *subject, GError **error) {
    if (!isatty(STDIN_FILENO))
        return FAIL_WITH(
            EXIT_TROUBLE, error,
            "nothing is sent, as there is no terminal to ask on; --yes agrees to the above");
    g_autofree char *question = g_strdup_printf("Send this to %s?", push->remote->url);
    if (progress_confirm(question))
        return EXIT_DONE;
    output_line("%s stays here", subject);
    return EXIT_NO;
}

static Exit stop_at_secrets(const char *subject, const Inventory *inventory, GError **error) {
    (void)fflush(stdout);
    FOR_EACH (const Leak, secret, inventory->secrets) {
        g_autofree char *where = leak_describe(secret);
        text_complain("%s", where);
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, ((const Leak *)inventory->secrets->pdata[0])->name);
    g_autofree char *name = text_command(words);
    return FAIL_WITH(EXIT_NO, error, "%s stays here; if that is no secret, add --allow %s", subject,
                     name);
}

/* Lists the bundle, and sends it if it may leave. `subject` is "fault 1" or the name of a file. */
static Exit offer(Push *push, const char *subject, const ExportResult *bundle, GError **error) {
    export_print_contents(bundle);
    if (bundle->inventory->secrets->len > 0)
        return stop_at_secrets(subject, bundle->inventory, error);
    if (!push->remote)
        return EXIT_DONE;
    Exit consent = is_agreed ? EXIT_DONE : ask_consent(push, subject, error);
    if (consent != EXIT_DONE)
        return consent;
    if (!remote_upload(push->remote, bundle->bytes, error)) {
        g_prefix_error(error, "%s is not sent: ", subject);
        return EXIT_TROUBLE;
    }
    output_line("%s is at %s/faults/%s", subject, push->remote->url, bundle->uid);
    return EXIT_DONE;
}

static Exit push_fault(Push *push, const char *id, GError **error) {
    if (!fault_task_choose(push->task, id, error))
        return EXIT_TROUBLE;
    if (is_there_already(push, error) || *error)
        return cli_exit_for(*error);
    g_autoptr(ExportResult) bundle = export_with_progress(push->task, &push->export, error);
    if (!bundle)
        return cli_exit_for(*error);
    const Fault *fault = push->task->fault;
    /* A mined fault's bundle is always the same, so the server itself knows whether it has it. */
    if (fault->mined && push->remote && transfer_is_on_server(push->remote, bundle->uid)) {
        print_already(push, bundle->uid);
        return EXIT_DONE;
    }
    g_autofree char *size = text_size((int64_t)g_bytes_get_size(bundle->bytes));
    output_line("Fault %" PRId64 ": %s", fault->number, fault->summary);
    output_line("  Its bundle %.12s has %s; `afid export %s -o FILE%s` writes it for you to read.",
                bundle->uid, size, id, push->export.anonymizes ? " --anonymize" : "");
    g_autofree char *subject = g_strdup_printf("fault %" PRId64, fault->number);
    Exit result = offer(push, subject, bundle, error);
    bool is_sent = result == EXIT_DONE && push->remote && !fault->mined;
    return !is_sent || transfer_record_sent(fault, bundle, push->remote, error) ? result
                                                                                : EXIT_TROUBLE;
}

static Exit push_file(Push *push, const char *file, GError **error) {
    if (history)
        return FAIL_WITH(EXIT_TROUBLE, error,
                         "%s is sent as it is; give --history to `afid export`", file);
    g_auto(AfidHome) home = {0};
    g_autofree char *summary = NULL;
    g_autoptr(ExportResult) bundle =
        afid_home_open(&home, error)
            ? transfer_read_file(home.path, file, &push->export, &summary, error)
            : NULL;
    if (!bundle)
        return EXIT_TROUBLE;
    if (push->remote && transfer_is_on_server(push->remote, bundle->uid)) {
        output_line("%s is already at %s/faults/%s", file, push->remote->url, bundle->uid);
        return EXIT_DONE;
    }
    g_autofree char *size = text_size((int64_t)g_bytes_get_size(bundle->bytes));
    output_line("%s: %s", file, summary);
    output_line("  It is the bundle %.12s, and has %s.", bundle->uid, size);
    return offer(push, file, bundle, error);
}

/* A fault that cannot be sent does not stop the others. */
static Exit push_all(Push *push, const GPtrArray *ids) {
    Exit worst = EXIT_DONE;
    FOR_EACH (const char, id, ids) {
        g_autoptr(GError) error = NULL;
        Exit result = push->task && !fault_argument_is_bundle(id) ? push_fault(push, id, &error)
                                                                  : push_file(push, id, &error);
        worst = MAX(worst, result);
        progress_clear();
        (void)fflush(stdout);
        if (error)
            text_complain("%s", error->message);
        if (progress_was_interrupted() || (push->task && !push->task->faults->store))
            break;
    }
    if (ids->len == 0)
        output_line("there is no fixed fault that is yet to be sent");
    return worst;
}

/* Returns the IDs and files that were given, if all of the IDs exist, or else the IDs that are yet
 * to be sent. */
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
        if (task && !fault_argument_is_bundle(*given) && !fault_task_choose(task, *given, error))
            return NULL;
        strings_add_once(ids, *given);
    }
    return g_steal_pointer(&ids);
}

/* Files need neither a project nor the daemon. */
static bool are_all_files(char **arguments) {
    for (char **word = arguments; *word; word++)
        if (!fault_argument_is_bundle(*word))
            return false;
    return *arguments != NULL;
}

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = NULL;
    if (!are_all_files(arguments) && !(task = slow_command_open(error)))
        return EXIT_TROUBLE;
    progress_clear();
    g_autoptr(Remote) remote = server_connect(error);
    if (is_dry)
        g_clear_error(error);
    else if (!remote || !remote_needs_token(remote, error) ||
             (task && !server_withdraw_due(task->faults, error)))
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
    .usage = "[ID|BUNDLE...] [--dry-run] [--yes] [--history] [--anonymize] [--allow PATH]",
    .summary = "upload fixed faults, after showing all that would leave",
    .example = "afid push --dry-run",
    .options = options,
    .max_arguments = G_MAXUINT,
    .run = run,
};
