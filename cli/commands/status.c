/* `afid status`: shows the project, the daemon and its queue. */
#include "command.h"

#include "faults/control/control.h"
#include "faults/faults.h"
#include "print/output.h"

enum {
    MOVE_WAIT_S = 2 /* for the daemon to follow a project that has just been moved */
};

static json_t *counts_json(const int64_t *counts, size_t size, const char *const *names) {
    json_t *object = json_object();
    for (size_t i = 0; i < size; i++)
        json_object_set_new(object, names[i], json_integer(counts[i]));
    return object;
}

static void print_json(const Faults *faults, const FaultsStatus *status) {
    int pid = status->daemon_pid;
    json_t *queue =
        json_pack("{sIsIsIsI}", "spool", (json_int_t)status->spooled, "replays",
                  (json_int_t)status->waiting_replays, "proofs", (json_int_t)status->waiting_proofs,
                  "damaged", (json_int_t)status->damaged_entries);
    output_json(json_pack(
        "{so so s{sbso} so so sI sI so sb sI sI so so}", "project",
        shown_text(faults->project ? faults->project->root : NULL), "home",
        shown_text(faults->home.path), "daemon", "running", pid != 0, "pid",
        pid > 0 ? json_integer(pid) : json_null(), "queue", queue, "faults",
        counts_json(status->faults, G_N_ELEMENTS(status->faults), state_names), "test_changed",
        (json_int_t)status->test_changed, "suppressed", (json_int_t)status->suppressed, "uploads",
        counts_json(status->uploads, G_N_ELEMENTS(status->uploads), upload_state_names),
        "uploads_automatically", status->uploads_automatically, "disk_bytes",
        (json_int_t)status->disk_bytes, "quota_bytes", (json_int_t)status->quota_bytes, "paused",
        shown_text(status->pause_reason), "problems", shown_words(status->problems)));
}

static char *describe_counts(const int64_t *counts, size_t size, const char *const *names) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        if (counts[i] > 0)
            g_string_append_printf(line, "%s%" PRId64 " %s", line->len ? ", " : "", counts[i],
                                   names[i]);
    return g_strdup(line->len ? line->str : "none");
}

/* As in `afid list`, a fault that is only hidden is not called fixed. */
static char *describe_faults(const FaultsStatus *status) {
    enum {
        STATES = G_N_ELEMENTS(status->faults)
    };
    int64_t counts[STATES + 2] = {[STATES] = status->test_changed, status->suppressed};
    const char *names[STATES + 2] = {[STATES] = resolution_names[RESOLUTION_TEST_CHANGED],
                                     resolution_names[RESOLUTION_SUPPRESSED]};
    memcpy(counts, status->faults, sizeof status->faults);
    memcpy(names, state_names, STATES * sizeof *names);
    counts[STATE_FIXED] -= status->test_changed + status->suppressed;
    return describe_counts(counts, G_N_ELEMENTS(counts), names);
}

static void print_text(const Faults *faults, const FaultsStatus *status) {
    g_autofree char *states = describe_faults(status);
    g_autofree char *uploads =
        describe_counts(status->uploads, G_N_ELEMENTS(status->uploads), upload_state_names);
    g_autofree char *size = text_size(status->disk_bytes);
    g_autofree char *quota = text_size(status->quota_bytes);
    output_line("project  %s", faults->project
                                   ? faults->project->root
                                   : "none here yet; build with `afid gcc ...` or `afid make`");
    output_line("faults   %s", states);
    output_line("uploads  %s; %s", uploads,
                status->uploads_automatically ? "automatic" : "only by `afid push`");
    output_line(status->daemon_pid ? "daemon   running, process %d" : "daemon   not running",
                status->daemon_pid);
    output_line("queue    %" PRId64 " to take in, %" PRId64 " to replay, %" PRId64
                " to verify or isolate",
                status->spooled, status->waiting_replays, status->waiting_proofs);
    output_line("disk     %s of %s in %s", size, quota, faults->home.path);
    if (status->pause_reason)
        output_styled(STYLE_BAD, "problem  capture is paused: %s", status->pause_reason);
    if (status->damaged_entries > 0)
        output_line("problem  %" PRId64
                    " damaged spool entries were set aside; see " CONTROL_LOG_FILE " there",
                    status->damaged_entries);
    FOR_EACH (const char, problem, status->problems)
        output_line("problem  %s", problem);
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    int64_t deadline = clock_now(CLOCK_MONOTONIC) + MOVE_WAIT_S * NS_PER_S;
    g_autoptr(Faults) faults = faults_open_until(NULL, deadline, error);
    g_autoptr(FaultsStatus) status = faults ? faults_status(faults, error) : NULL;
    if (!status)
        return EXIT_TROUBLE;
    if (cli_wants_json)
        print_json(faults, status);
    else
        print_text(faults, status);
    return EXIT_DONE;
}

const Command status_command = {
    .name = "status",
    .usage = "",
    .summary = "show the project, the daemon and its queue",
    .example = "afid status",
    .options = cli_json_options,
    .run = run,
};
