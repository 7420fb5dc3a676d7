#include "cli.h"

#include "capture/spool/spool.h"
#include "faults/control/control.h"
#include "project/quota.h"
#include "store/fsck/damage.h"
#include "util/files.h"
#include "util/text.h"

enum {
    PATIENCE_S = 2 /* with the daemon, if the project has just been moved */
};

static json_t *count_states(const Context *context) {
    json_t *counts = json_object();
    g_autoptr(GPtrArray) faults =
        store_faults(context->store, context_project(context), store_pending(context->store));
    for (FaultState state = 0; state_names[state]; state++) {
        json_int_t count = 0;
        FOR_EACH (const Fault, fault, faults)
            count += fault->state == state;
        json_object_set_new(counts, state_names[state], json_integer(count));
    }
    return counts;
}

/* Those that wait or are held count only if the settings let them leave. */
static json_t *count_uploads(const Context *context, const Settings *settings) {
    json_t *counts = json_object();
    for (UploadState state = 0; state < UPLOAD_WITHDRAWN; state++)
        json_object_set_new(
            counts, upload_state_names[state],
            json_integer(state >= UPLOAD_SENT || settings->uploads
                             ? store_count_uploads(context->store, context_project(context), state,
                                                   store_pending(context->store))
                             : 0));
    return counts;
}

static int count_damaged_entries(int home) {
    int count = 0;
    g_autoptr(GPtrArray) names = folder_names(home, HOME_DAMAGED);
    FOR_EACH (const char, name, names)
        count += recovery_time_of(name) == 0;
    return count;
}

static void print_counts(const char *label, json_t *counts, const char *remark) {
    g_autoptr(GString) line = g_string_new(NULL);
    const char *state;
    json_t *count;
    json_object_foreach (counts, state, count)
        if (json_integer_value(count) > 0)
            g_string_append_printf(line, "%s%lld %s", line->len ? ", " : "",
                                   json_integer_value(count), state);
    output_line("%-8s %s%s", label, line->len ? line->str : "none", remark);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {.deadline = clock_now(CLOCK_MONOTONIC) + PATIENCE_S * NS_PER_S};
    if (!cli_parse(&status_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    const char *root = context.project ? context.project->root : NULL;
    int pid = control_daemon_pid(context.home);
    g_autoptr(GPtrArray) entries = spool_list(context.home);
    int damaged = count_damaged_entries(context.home);
    int waiting = (int)store_count_waiting(context.store, store_pending(context.store));
    int unproven = (int)store_count_unproven(context.store, store_pending(context.store));
    g_autoptr(json_t) counts = count_states(&context);
    g_autoptr(Settings) settings = settings_load(root);
    g_autoptr(GPtrArray) problems = strings_new();
    if (damage_is_unexplained(context.home))
        g_ptr_array_add(problems, g_strdup(DAMAGE_BARS_GC));
    strings_add_all(problems, settings->problems);
    g_autoptr(json_t) uploads = count_uploads(&context, settings);
    int64_t disk = quota_measure(context.home);
    g_autofree char *shortage = quota_shortage(
        context.home, settings, (DiskUsage){disk, quota_usage(context.home).refused});
    if (!store_check(context.store, error))
        return EXIT_TROUBLE;
    if (json) {
        output_json(json_pack("{so so s{sbso} s{sisisisi} sO sO sb sI sI so so}", "project",
                              shown_text(root), "home", shown_text(context.home_path), "daemon",
                              "running", pid != 0, "pid", pid > 0 ? json_integer(pid) : json_null(),
                              "queue", "spool", entries->len, "replays", waiting, "proofs",
                              unproven, "damaged", damaged, "faults", counts, "uploads", uploads,
                              "uploads_automatically", settings->uploads, "disk_bytes",
                              (json_int_t)disk, "quota_bytes", (json_int_t)settings->quota,
                              "paused", shown_text(shortage), "problems", shown_words(problems)));
        return EXIT_DONE;
    }
    g_autofree char *size = text_size(disk);
    output_line("project  %s",
                root ? root : "none here yet; build with `afid gcc ...` or `afid make`");
    print_counts("faults", counts, "");
    print_counts("uploads", uploads, settings->uploads ? "; automatic" : "; only by `afid push`");
    output_line(pid ? "daemon   running, process %d" : "daemon   not running", pid);
    output_line("queue    %u to take in, %d to replay, %d to verify or isolate", entries->len,
                waiting, unproven);
    g_autofree char *quota = text_size(settings->quota);
    output_line("disk     %s of %s in %s", size, quota, context.home_path);
    if (shortage)
        output_styled(STYLE_BAD, "problem  capture is paused: %s", shortage);
    if (damaged > 0)
        output_line("problem  %d damaged spool entries were set aside; see " CONTROL_LOG_FILE
                    " there",
                    damaged);
    FOR_EACH (const char, problem, problems)
        output_line("problem  %s", problem);
    return EXIT_DONE;
}

const Command status_command = {"status", "", "show the project, the daemon and its queue",
                                "afid status", run};
