/* The worker of `afid verify --queue`: verifies the server's bundles, and reports the results. */
#include "share/remote/transfer.h"

#include "faults/task.h"
#include "share/foreign_bundle.h"
#include "util/fields.h"
#include "util/shown.h"

#include <sys/utsname.h>

enum {
    MAX_REASON = 500
};

/* What a bundle prints goes back to the server, so it gets no toolchain from the home folder.
 * A bundle that is damaged or cannot be run gets a failing report, so that the queue moves on. */
static Report *verify(Remote *remote, const char *home_path, const char *uid, Effort effort,
                      GError **error) {
    g_autofree char *folder = replay_new_folder(home_path);
    g_autofree char *file = g_build_filename(folder, "bundle", NULL);
    g_autoptr(ForeignBundle) bundle =
        transfer_pull(remote, home_path, uid, file, error)
            ? foreign_bundle_open(home_path, file, effort, TOOLCHAINS_OUTSIDE_HOME, error)
            : NULL;
    Report *report = bundle ? checker_verify(bundle->checker, error) : NULL;
    tree_remove(AT_FDCWD, folder);
    if (report || effort_is_cancelled(effort) || error_is_storage(*error) ||
        (!bundle && !error_is(*error, AFID_ERROR_DAMAGED)))
        return report;
    report = report_new();
    report->result = REPORT_FAIL;
    report->reason = g_strdup((*error)->message);
    g_clear_error(error);
    return report;
}

static json_t *verification_of(const Report *report) {
    g_autofree char *release = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    struct utsname machine = {0};
    uname(&machine);
    g_autofree char *system =
        g_strdup_printf("%s, %s", release ? release : "Linux", machine.machine);
    g_autofree char *reason = g_strndup(report->reason, MAX_REASON);
    return json_pack("{sssoso}", "result",
                     report->result == REPORT_PASS                  ? "verified"
                     : report->result == REPORT_MISSING_ENVIRONMENT ? "missing-environment"
                                                                    : "failed",
                     "reason", shown_text(reason), "system", shown_text(system));
}

static json_t *verify_and_report(Remote *remote, const char *home_path, const char *uid,
                                 Effort effort, GError **error) {
    g_autoptr(Report) report = verify(remote, home_path, uid, effort, error);
    if (!report)
        return NULL;
    g_autoptr(json_t) verification = verification_of(report);
    g_autofree char *route = g_strconcat("/api/v1/faults/", uid, "/verifications", NULL);
    g_autoptr(json_t) answer = remote_ask(remote, "POST", route, verification, error);
    json_object_set_new(verification, "uid", json_string(uid));
    return answer ? g_steal_pointer(&verification) : NULL;
}

bool transfer_verify_queue(Remote *remote, const char *home_path, Effort effort,
                           VerificationVisit visit, void *context, GError **error) {
    g_autoptr(json_t) nothing = json_object();
    g_autoptr(GHashTable) seen = table_new(NULL);
    while (remote_needs_token(remote, error) && !*error) {
        g_autoptr(json_t) lease = remote_ask(remote, "POST", "/api/v1/leases", nothing, error);
        const char *uid = field_text(lease, "uid");
        if (!uid || !bundle_is_uid(uid) || !set_add(seen, uid))
            break;
        g_autoptr(json_t) verification = verify_and_report(remote, home_path, uid, effort, error);
        if (verification)
            visit(verification, context);
        else if (remote->status == 404)
            g_clear_error(error); /* the bundle has been withdrawn meanwhile */
    }
    return !*error;
}
