#include "sharing.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    Labour labour;
    Remote *remote; /* NULL in a dry run without a server */
    ExportOptions order;
    gboolean is_dry;
    gboolean is_agreed;
} Push;

static void push_clear(Push *push) {
    labour_end(&push->labour);
    g_clear_pointer(&push->remote, remote_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Push, push_clear)

/* The uid under which its fix was sent to this server, or NULL. */
static char *sent_as(const Push *push, const Fault *fault) {
    g_autoptr(GPtrArray) uploads = store_uploads(push->labour.context.store, fault->id,
                                                 store_pending(push->labour.context.store));
    FOR_EACH (Upload, upload, uploads)
        if (upload->state == UPLOAD_SENT && triple_is(upload->triple, fault_triple(fault)) &&
            (!push->remote || g_strcmp0(upload->server, push->remote->url) == 0))
            return g_steal_pointer(&upload->uid);
    return NULL;
}

static GPtrArray *unsent_faults(const Push *push) {
    const Context *context = &push->labour.context;
    GPtrArray *ids = strings_new();
    g_autoptr(GPtrArray) faults =
        store_faults(context->store, context_project(context), store_pending(context->store));
    FOR_EACH (const Fault, fault, faults) {
        g_autofree char *remark = fault->state == STATE_UNREPRODUCED
                                      ? parcel_stand_in_remark(context->store, fault)
                                      : NULL;
        if (remark && *remark)
            output_line("fault %" PRId64 " stays here, as it does not replay%s", fault->number,
                        remark);
        if (fault->state != STATE_FIXED || !resolution_is_fix(fault_triple(fault)->resolution))
            continue;
        g_autofree char *uid = sent_as(push, fault);
        g_autoptr(Proof) proof = listing_proof(context->store, fault);
        if (proof && proof->status != PROOF_VERIFIED)
            output_line("fault %" PRId64 " stays here, as it cannot be verified: %s", fault->number,
                        proof->reason);
        else if (!uid)
            g_ptr_array_add(ids, context_name(context, fault));
    }
    return ids;
}

static bool is_there_already(const Push *push) {
    g_autofree char *uid =
        push->is_dry || push->order.has_history ? NULL : sent_as(push, push->labour.fault);
    g_autofree char *route = g_strconcat("/api/v1/faults/", uid, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) record = uid ? remote_ask(push->remote, "GET", route, NULL, &error) : NULL;
    if (record)
        output_line("fault %" PRId64 " is already at %s/faults/%s", push->labour.fault->number,
                    push->remote->url, uid);
    return record != NULL;
}

static Exit ask(const Push *push, GError **error) {
    if (!isatty(STDIN_FILENO)) {
        error_set(error, AFID_ERROR_FAILED, 0,
                  "nothing is sent, as there is no terminal to ask on; --yes agrees to the above");
        return EXIT_TROUBLE;
    }
    g_autofree char *question = g_strdup_printf("Send this to %s?", push->remote->url);
    if (progress_confirm(question))
        return EXIT_DONE;
    output_line("fault %" PRId64 " stays here", push->labour.fault->number);
    return EXIT_NO;
}

static Exit stop_at_secrets(const Push *push, const Inventory *inventory, GError **error) {
    (void)fflush(stdout);
    FOR_EACH (const Leak, secret, inventory->secrets) {
        g_autofree char *where = flaw_describe(secret);
        text_complain("%s", where);
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, ((const Leak *)inventory->secrets->pdata[0])->name);
    g_autofree char *name = text_command(words);
    error_set(error, AFID_ERROR_FAILED, 0,
              "fault %" PRId64 " stays here; if that is no secret, add --allow %s",
              push->labour.fault->number, name);
    return EXIT_NO;
}

static bool send_parcel(Push *push, const ExportResult *parcel, GError **error) {
    const Fault *fault = push->labour.fault;
    if (!remote_upload(push->remote, parcel->bytes, error)) {
        g_prefix_error(error, "fault %" PRId64 " is not sent: ", fault->number);
        return false;
    }
    output_line("fault %" PRId64 " is at %s/faults/%s", fault->number, push->remote->url,
                parcel->uid);
    Upload upload = {.project = fault->project,
                     .fault = fault->id,
                     .triple = (Triple *)&parcel->triple,
                     .state = UPLOAD_SENT,
                     .server = push->remote->url,
                     .uid = parcel->uid};
    return ask_to_note(&upload, error);
}

static Exit push_one(Push *push, const char *id, GError **error) {
    if (!labour_choose(&push->labour, id, error))
        return EXIT_TROUBLE;
    if (is_there_already(push))
        return EXIT_DONE;
    g_autoptr(ExportResult) parcel = NULL;
    Exit result = parcel_make(&push->labour, &push->order, &parcel, error);
    if (result != EXIT_DONE)
        return result;
    g_autofree char *size = text_size((int64_t)g_bytes_get_size(parcel->bytes));
    output_line("Fault %" PRId64 ": %s", push->labour.fault->number, push->labour.fault->summary);
    output_line("  Its bundle %.12s has %s; `afid export %s -o FILE%s` writes it for you to read.",
                parcel->uid, size, id, push->order.anonymizes ? " --anonymize" : "");
    preview_print(parcel);
    if (parcel->inventory->secrets->len > 0)
        return stop_at_secrets(push, parcel->inventory, error);
    if (push->is_dry)
        return EXIT_DONE;
    result = push->is_agreed ? EXIT_DONE : ask(push, error);
    return result != EXIT_DONE || send_parcel(push, parcel, error) ? result : EXIT_TROUBLE;
}

/* One that cannot leave holds up no other. */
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
        if (progress_was_interrupted() || !push->labour.context.store)
            break;
    }
    if (ids->len == 0)
        output_line("there is no fixed fault that is yet to be sent");
    return worst;
}

static Exit run(char **arguments, GError **error) {
    g_auto(Push) push = {0};
    g_auto(GStrv) allowed = NULL;
    gboolean history = FALSE;
    gboolean anonymize = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {
        CLI_FLAG("dry-run", &push.is_dry, "Only list what would leave"),
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &push.is_agreed, "Do not ask", NULL},
        CLI_FLAG("history", &history, "Add each revision from the first failure to the fix"),
        SHARING_ANONYMIZE(&anonymize),
        {"allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &allowed,
         "Let a file leave that seems to hold a key or token", "PATH"},
        LABOUR_TIMEOUT(&timeout),
        {0}};
    if (!cli_parse(&push_command, arguments, options, G_MAXUINT, error) ||
        !labour_open(&push.labour, timeout, error))
        return EXIT_TROUBLE;
    progress_clear();
    push.remote = transfer_connect(error);
    if (push.is_dry)
        g_clear_error(error);
    else if (!push.remote || !remote_needs_token(push.remote, error))
        return EXIT_TROUBLE;
    else
        transfer_withdraw_all();
    g_autoptr(Settings) settings = settings_load(NULL);
    push.order = (ExportOptions){history, allowed, push.remote ? push.remote->token : NULL,
                                 anonymize || settings->anonymizes};
    g_autoptr(GPtrArray) ids = arguments[1] ? strings_new() : unsent_faults(&push);
    for (char **id = arguments + 1; *id; id++) {
        if (!labour_choose(&push.labour, *id, error))
            return EXIT_TROUBLE;
        strings_add_once(ids, *id);
    }
    return push_all(&push, ids);
}

const Command push_command = {
    "push", "[ID...] [--dry-run] [--yes] [--history] [--anonymize] [--allow PATH]",
    "upload fixed faults, after showing all that would leave", "afid push --dry-run", run};
