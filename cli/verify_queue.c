/* `afid verify --queue`: reproduces what the server hands out, and tells it what came of that. */
#include "sharing.h"

#include "util/fields.h"
#include "util/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>

enum {
    MAX_REASON = 500
};

/* What a bundle prints goes back to the server, so it is shown nothing of this user's. */
static Report *reproduce(const Labour *labour, Remote *remote, const char *uid, GError **error) {
    const char *home_path = labour->context.home_path;
    g_autofree char *folder = replay_new_folder(home_path);
    g_autofree char *file = g_build_filename(folder, "bundle", NULL);
    g_auto(Visit) visit = {0};
    bool is_here = transfer_pull(remote, home_path, uid, file, error);
    Report *report = is_here && visit_begin(&visit, labour, file, LEND_SYSTEM, error)
                         ? lab_verify(visit.lab, error)
                         : NULL;
    tree_remove(AT_FDCWD, folder);
    if (report || progress_was_interrupted() ||
        (!visit.lab && (*error)->code != AFID_ERROR_DAMAGED))
        return report;
    report = report_new();
    report->ruling = RULING_FAIL;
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
                     report->ruling == RULING_PASS                  ? "verified"
                     : report->ruling == RULING_MISSING_ENVIRONMENT ? "missing-environment"
                                                                    : "failed",
                     "reason", shown_text(reason), "system", shown_text(system));
}

static json_t *verify_one(Labour *labour, Remote *remote, const char *uid, GError **error) {
    labour->deadline = clock_now(CLOCK_MONOTONIC) + labour->budget;
    g_autoptr(Report) report = reproduce(labour, remote, uid, error);
    g_autoptr(json_t) verification = report ? verification_of(report) : NULL;
    g_autofree char *route = g_strconcat("/api/v1/faults/", uid, "/verifications", NULL);
    g_autoptr(json_t) answer =
        report ? remote_ask(remote, "POST", route, verification, error) : NULL;
    progress_clear();
    if (answer)
        json_object_set_new(verification, "uid", json_string(uid));
    return answer ? g_steal_pointer(&verification) : NULL;
}

static void print_line(const json_t *done) {
    const char *reason = field_text(done, "reason");
    output_line("%s  %s%s%s", field_text(done, "uid"), field_text(done, "result"),
                reason ? ": " : "", reason ? reason : "");
    (void)fflush(stdout);
}

Exit verify_queue(Labour *labour, bool json, GError **error) {
    g_autoptr(Remote) remote = transfer_connect(error);
    g_autoptr(json_t) all = json_array();
    g_autoptr(json_t) nothing = json_object();
    g_autoptr(GHashTable) seen = table_new(NULL);
    while (remote && remote_needs_token(remote, error) && !*error) {
        g_autoptr(json_t) lease = remote_ask(remote, "POST", "/api/v1/leases", nothing, error);
        const char *uid = field_text(lease, "uid");
        if (!uid || !bundle_is_uid(uid) || !set_add(seen, uid))
            break;
        json_t *done = verify_one(labour, remote, uid, error);
        /* It has been withdrawn meanwhile. */
        if (!done && remote->status == 404)
            g_clear_error(error);
        if (done && !json)
            print_line(done);
        json_array_append_new(all, done);
    }
    if (*error)
        return EXIT_TROUBLE;
    if (json)
        output_json(g_steal_pointer(&all));
    else if (json_array_size(all) == 0)
        output_line("there is no fault that is yet to be verified");
    return EXIT_DONE;
}
