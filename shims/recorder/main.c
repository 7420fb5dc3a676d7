/* `afid-record`: what the wrapper leaves to a program with GLib in it, so that a passing run need
 * not load that.
 *
 *     afid-record record FD GATE   spools the build or failure in the event log FD, once a byte has
 *                                  come on GATE, unless that is -1
 *     afid-record limits -1 -1     passes on the settings that the monitor needs
 *     afid-record wake -1 -1       starts a daemon in place of one that has left for being idle
 */
#include "base/proc.h"
#include "capture/capture.h"
#include "faults/control/control.h"
#include "lang/lang.h"
#include "monitor/home/capture_limits.h"
#include "monitor/home/home.h"
#include "monitor/home/passes.h"
#include "project/quota.h"
#include "project/workspace.h"
#include "util/log.h"

static void save_limits(int home) {
    g_autoptr(Settings) settings = settings_load(NULL);
    capture_limits_save(home, &(CaptureLimits){settings->max_size, settings->max_stdin});
}

/* A guess, since only the daemon knows the project's programs. One that was found in PATH is seldom
 * the project's. */
static bool seems_own(const Entry *entry, const Case *test_case) {
    const Code *main = test_case->code->pdata[0];
    return main->kind != CODE_BINARY || strchr(test_case->argv->pdata[0], '/') ||
           path_below(main->path, entry->cwd);
}

/* The number of cases that have been seen to fail. They come first. */
static guint count_failures(const Entry *entry) {
    guint count = 0;
    while (entry && count < entry->cases->len && !case_awaits_report(entry->cases->pdata[count]))
        count++;
    return count;
}

static void announce(const Entry *entry) {
    guint count = count_failures(entry);
    const Case *first = count > 0 ? entry->cases->pdata[0] : NULL;
    if (!first || !seems_own(entry, first) ||
        (case_may_be_no_test(first) && first->role != ROLE_TEST))
        return;
    g_autofree char *summary = failure_summary(first->failure, case_program(first));
    if (first->tentative && first->failure->kind == KIND_HANG)
        text_complain("possible %s; it is a fault unless its replay ends well", summary);
    else if (first->tentative)
        text_complain("possible fault, if its replay agrees: %s", summary);
    else if (count > 1)
        text_complain("captured %u faults; see `afid list`", count);
    else if (first->refusal)
        text_complain("captured a fault that will not replay: %s", first->refusal);
    else
        text_complain("captured a fault: %s; see `afid show`", summary);
}

static void start_daemon(int home, const char *home_path) {
    g_autoptr(GError) error = NULL;
    if (!control_start_daemon(home, home_path, &error))
        text_complain("%s", error->message);
}

static void wake_daemon(int home, const char *home_path) {
    if (unlinkat(home, HOME_ASLEEP, 0) == 0)
        start_daemon(home, home_path);
}

static void note_right_output(int home, const Trace *trace) {
    const Process *command = trace->command;
    g_autofree char **arguments = strings_as_vector(command->arguments);
    g_autofree char *expected = g_strndup(trace->header->expected, sizeof trace->header->expected);
    passes_add(home, command->executable, arguments, 0,
               passes_command_key(command->directory, arguments, expected));
}

/* Syncing would make the wrapper several times slower, so it is left to the daemon. But a failure
 * is synced at once if the developer is about to be told of it, or if no daemon is ready to take it
 * in. */
static SpoolSync choose_sync(const Trace *trace, const Entry *entry, int daemon) {
    bool is_prompt = daemon < 0 || (daemon > 0 && proc_stat(daemon).state != 'T');
    return entry->cases->len > 0 && ((trace->header->flags & LOG_NOTICES) || !is_prompt)
               ? SPOOL_SYNC_NOW
               : SPOOL_SYNC_LATER;
}

static bool record(int home, const char *home_path, int log_fd, GError **error) {
    g_autoptr(Trace) trace = trace_read(log_fd, error);
    if (!trace)
        return false;
    g_autofree char *root = workspace_marked_root(trace->command->directory);
    g_autoptr(Settings) settings = settings_load(root);
    g_autofree char *run = g_strndup(trace->header->run, sizeof trace->header->run);
    g_autoptr(SpoolWriter) writer = spool_writer_new(home, run, error);
    if (!writer)
        return false;
    g_autoptr(Entry) entry = capture_entry(trace, settings, writer, STDIN_FILENO);
    if ((trace->header->flags & LOG_EXPECTS) && trace->header->status == 0 &&
        count_failures(entry) == 0)
        note_right_output(home, trace);
    if (!entry)
        return true;
    if ((trace->header->flags & LOG_LOST_EVENTS) && entry->build)
        return FAIL(error, "not all of the build's file accesses could be noted");
    if (!quota_claim(home, settings, spool_kept_size(writer), proc_find_build_system(getppid()),
                     error)) {
        quota_drop_sources(home);
        control_nudge_daemon(home, home_path);
        return false;
    }
    /* An outdated daemon is replaced before it can see the entry. The second start is for a daemon
     * that was just leaving. */
    int daemon = control_daemon_pid(home);
    if (daemon != 0)
        control_start_daemon(home, home_path, NULL);
    if (!spool_publish(writer, entry, choose_sync(trace, entry, daemon), error))
        return false;
    start_daemon(home, home_path);
    if (settings->blocking_problem && entry->cases->len > 0)
        text_complain("no input is stored until this is mended: %s", settings->blocking_problem);
    if (trace->header->flags & LOG_NOTICES) {
        FOR_EACH (const char, problem, settings->problems)
            if (problem != settings->blocking_problem || entry->cases->len == 0)
                text_complain("%s", problem);
        announce(entry);
    }
    return true;
}

/* Raises the soft limits. The developer set them for the command, not for afid. */
static void lift_limits(void) {
    static const int resources[] = {RLIMIT_AS,    RLIMIT_CPU,    RLIMIT_DATA,
                                    RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC};
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

int main(int count, char **arguments) {
    if (count != 4) {
        text_complain("afid-record is a helper of afid, and not meant to be run by hand");
        return 2;
    }
    umask(077);
    log_start();
    lift_limits();
    g_auto(Fd) gate = (int)g_ascii_strtoll(arguments[3], NULL, 10);
    if (gate >= 0 && read(gate, &(char){0}, 1) != 1)
        return 0; /* the wrapper was killed */
    char home_path[HOME_PATH_MAX];
    int cause = home_find(home_path);
    g_auto(Fd) home = cause ? -cause : home_open(home_path);
    g_autoptr(GError) error = NULL;
    if (home < 0)
        error_set(&error, AFID_ERROR_FAILED, -home, "cannot write to AFID_HOME");
    else if (strcmp(arguments[1], "limits") == 0)
        save_limits(home);
    else if (strcmp(arguments[1], "wake") == 0)
        wake_daemon(home, home_path);
    else
        record(home, home_path, (int)g_ascii_strtoll(arguments[2], NULL, 10), &error);
    if (error)
        text_complain("this command is not recorded: %s", error->message);
    return error ? 1 : 0;
}
