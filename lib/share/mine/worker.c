/* Mines one commit, inside the sandbox. It does what a developer would: build and test the buggy
 * side under afid, check the fixed side out, and do the same again. Then it exports the fixes. */
#include "share/mine/mine_parts.h"

#include "faults/control/control.h"
#include "lang/lang.h"
#include "lang/usual_commands.h"
#include "share/tasks.h"

#include <sys/eventfd.h>
#include <sys/wait.h>

#define DURATION_FILE WORK_FOLDER "/longest-test"

enum {
    /* The faults of one suite share their patch, so a few of them are enough. */
    MAX_FAULTS_OF_PROGRAM = 3,
    MIN_TEST_S = 30,
    TEST_FACTOR = 10, /* times the longest run so far, a test run counts as a hang */
    MAX_OUTPUT = 1 << 20,
    MAX_DETAIL = 300,
    STATUS_OF_TIMEOUT = 124,
};

typedef struct {
    const WorkOrder *order;
    WorkAnswer *answer;
    char *output; /* the end of that of the last command */
    GError **error;
} Work;

static void conclude(const Work *work, MineOutcome outcome, const char *detail) {
    work->answer->outcome = outcome;
    string_replace(&work->answer->detail, detail ? g_strndup(detail, MAX_DETAIL) : NULL);
}

/* Returns the exit status. */
static int run(Work *work, const char *const *words) {
    g_auto(Fd) log = open(WORK_FOLDER, O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    GPid pid = 0;
    int status = -1;
    if (!*work->error && g_spawn_async_with_fds(NULL, (char **)words, NULL,
                                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                                NULL, NULL, &pid, -1, log, log, work->error))
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    g_autofree char *end = g_malloc(MAX_OUTPUT);
    ssize_t size = pread(log, end, MAX_OUTPUT, MAX(stamp_of_fd(log).size - MAX_OUTPUT, 0));
    string_replace(&work->output, text_from_output(end, (size_t)MAX(size, 0)));
    g_debug("%s has ended with %d, and printed: %s", words[0], status, work->output);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void run_git(Work *work, const char *const *arguments) {
    g_auto(GStrv) command = git_command(arguments);
    if (run(work, (const char *const *)command) != 0)
        error_set(work->error, AFID_ERROR_FAILED, 0, "git: %s", g_strchomp(work->output));
}

/* After `seconds`, the command gets a Ctrl-C, which afid takes for a hang. */
static int run_wrapped(Work *work, const char *command, int64_t seconds) {
    char wrapper[PATH_MAX] = "";
    home_helper("../../bin/afid", wrapper);
    g_autofree char *limit = g_strdup_printf("%" PRId64, MAX(seconds, 1));
    return run(work, (const char *[]){"timeout", "-s", "INT", "-k", "10", limit, wrapper, "--quiet",
                                      "sh", "-c", command, NULL});
}

static bool run_tests(Work *work) {
    g_autofree char *noted = text_load(DURATION_FILE, NULL);
    int64_t longest = noted ? g_ascii_strtoll(noted, NULL, 10) : 0;
    int64_t most = work->order->time_limit / NS_PER_S / 4;
    int64_t start = clock_now(CLOCK_MONOTONIC);
    int status = run_wrapped(work, work->order->test,
                             noted ? MIN(MAX(TEST_FACTOR * longest, MIN_TEST_S), most) : most);
    g_autofree char *text =
        g_strdup_printf("%" PRId64, MAX(longest, (clock_now(CLOCK_MONOTONIC) - start) / NS_PER_S));
    /* A run that has failed may have ended early. */
    if (status == 0 || (noted && status != STATUS_OF_TIMEOUT))
        file_save_text(DURATION_FILE, text, 0600, work->error);
    return status == 0;
}

static Faults *open_when(const Work *work, WaitFor what) {
    return !*work->error && faults_wait(what, INT64_MAX, work->error)
               ? faults_open(NULL, work->error)
               : NULL;
}

static int64_t last_wrapped_build(const Work *work) {
    g_autoptr(Faults) faults = open_when(work, WAIT_FOR_SPOOL);
    g_autoptr(BuildRow) build =
        faults ? store_last_wrapped_build(faults->store, faults_project_id(faults), work->error)
               : NULL;
    return build ? build->id : 0;
}

typedef enum {
    SIDE_DOES_NOT_BUILD,
    SIDE_FAILS,
    SIDE_PASSES,
} SideEnding;

static SideEnding build_and_test(Work *work) {
    if (work->order->build &&
        run_wrapped(work, work->order->build, work->order->time_limit / NS_PER_S) != 0)
        return SIDE_DOES_NOT_BUILD;
    return run_tests(work) ? SIDE_PASSES : SIDE_FAILS;
}

/* What is left of another commit's build may break this one's. Or a makefile that lacks a
 * dependency may leave the old program in place. In both cases the side is built from clean. */
static SideEnding try_side(Work *work, const char *commit) {
    bool is_fixed = commit == work->order->fixed;
    int64_t before = last_wrapped_build(work);
    run_git(work, (const char *[]){"checkout", "-q", "-f", "--detach", commit, NULL});
    SideEnding ending = build_and_test(work);
    bool is_stale = before && work->order->is_compiled && last_wrapped_build(work) == before;
    if (!is_stale && !(before && is_fixed && ending == SIDE_DOES_NOT_BUILD))
        return ending;
    /* The folders of installed packages are read-only, and stay. */
    run(work, (const char *[]){"git", "clean", "-qxdff", NULL});
    return build_and_test(work);
}

/* Returns the Faults in full. */
static GPtrArray *list_faults(const Work *work, const Faults *faults) {
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free);
    g_autoptr(GPtrArray) heads =
        faults ? faults_list(faults, (FaultFilter){.with_dismissed = true}, work->error) : NULL;
    for (guint i = 0; heads && i < heads->len && !*work->error; i++)
        g_ptr_array_add(
            all, store_fault(faults->store, ((const Fault *)heads->pdata[i])->id, work->error));
    return all;
}

/* The name that the failure says does not exist, if it is one that the commit adds. */
static char *find_missing_name(const Work *work, const Failure *failure) {
    g_autofree char *text = g_strconcat(failure->title ? failure->title : "", ": ",
                                        failure->detail ? failure->detail : "", NULL);
    FOR_EACH_LANGUAGE (language) {
        g_autoptr(GMatchInfo) match = pattern_search(language->missing_name, text);
        g_autofree char *name = match ? report_group(match, 1) : NULL;
        if (name && strings_contain(work->order->new_names, name))
            return g_steal_pointer(&name);
    }
    return NULL;
}

/* Says why the fixed side has not built or passed, from what that has printed. */
static void blame_fixed_side(const Work *work, MineOutcome otherwise, const char *detail) {
    static GRegex *complaint;
    g_autofree char *missing = find_missing_dependency(work->output);
    g_autofree char *sentence = missing ? g_strconcat("this machine lacks ", missing, NULL) : NULL;
    g_autoptr(GMatchInfo) match =
        report_search(&complaint, "", "(?i)^.*\\berror\\b.*", work->output);
    const char *last = strrchr(g_strchomp(work->output), '\n');
    g_autofree char *line =
        match ? report_group(match, 0) : g_strdup(last ? last + 1 : work->output);
    conclude(work, missing ? MINE_MISSING_DEPENDENCY : otherwise,
             missing  ? sentence
             : detail ? detail
                      : line);
}

/* The outcome of a commit is that of its fault which has come furthest. */
static int rank_of(MineOutcome outcome) {
    static const int ranks[MINE_OUTCOMES] = {
        [MINE_STILL_FAILS] = 1, [MINE_UNREPRODUCED] = 2, [MINE_FLAKY] = 3,
        [MINE_FEATURE] = 4,     [MINE_NOT_VERIFIED] = 5, [MINE_MINED] = 6};
    return ranks[outcome];
}

static void note_skip(const Work *work, MineOutcome outcome, const Fault *fault, const char *why) {
    g_autofree char *detail = g_strconcat(fault->summary, why ? ": " : NULL, why, NULL);
    if (rank_of(outcome) > rank_of(work->answer->outcome))
        conclude(work, outcome, detail);
}

static bool may_be_mined(const Work *work, const Fault *fault) {
    g_autofree char *name = find_missing_name(work, fault->failure);
    g_autofree char *lack = name ? g_strconcat(name, " does not exist yet", NULL) : NULL;
    bool is_fixed = fault->state == STATE_FIXED && resolution_is_fix(fault->resolution);
    if (steadiness_is_flaky(fault->steadiness))
        note_skip(work, MINE_FLAKY, fault, NULL);
    else if (name)
        note_skip(work, MINE_FEATURE, fault, lack);
    else if (fault->state == STATE_UNREPRODUCED)
        note_skip(work, MINE_UNREPRODUCED, fault, fault->reason);
    else if (!is_fixed)
        note_skip(
            work,
            fault->reason || fault->state == STATE_FIXED ? MINE_NOT_VERIFIED : MINE_STILL_FAILS,
            fault,
            fault->state == STATE_FIXED ? resolution_names[fault->resolution] : fault->reason);
    else
        return true;
    return false;
}

static void forget(const Work *work, const Fault *fault) {
    if (!*work->error)
        afid_home_update(&(StoreUpdate){.kind = UPDATE_FORGET, .fault = fault->id}, 0, work->error);
}

/* Forgets the faults that are not worth verifying. A fault that only the fixed side has stays,
 * since it is evidence. */
static void choose_faults(const Work *work, int64_t last_of_buggy_side) {
    g_autoptr(Faults) faults = open_when(work, WAIT_FOR_REPLAYS);
    g_autoptr(GPtrArray) all = list_faults(work, faults);
    g_clear_pointer(&faults, faults_free);
    g_autoptr(GHashTable) counts = table_new(NULL);
    guint chosen = 0;
    FOR_EACH (const Fault, fault, all) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, fault->program));
        if (fault->number > last_of_buggy_side)
            continue;
        if (!may_be_mined(work, fault) || count == MAX_FAULTS_OF_PROGRAM ||
            chosen == WORK_MAX_BUNDLES) {
            forget(work, fault);
            continue;
        }
        g_hash_table_replace(counts, g_strdup(fault->program), GUINT_TO_POINTER(count + 1));
        chosen++;
    }
}

static void export_fixes(const Work *work, int64_t last_of_buggy_side) {
    g_autoptr(Faults) faults = open_when(work, WAIT_FOR_ALL);
    g_autoptr(GPtrArray) all = list_faults(work, faults);
    g_auto(Fd) never = eventfd(0, EFD_CLOEXEC);
    g_autoptr(FaultTask) task =
        faults ? fault_task_new(NULL, (Effort){never, work->order->time_limit, NULL}, work->error)
               : NULL;
    g_autoptr(GHashTable) patches = table_new(NULL);
    FOR_EACH (const Fault, fault, all) {
        if (!task || fault->number > last_of_buggy_side || !may_be_mined(work, fault))
            continue;
        g_autoptr(Proof) proof = faults_proof(faults, fault, work->error);
        const char *patch =
            proof && proof->isolation && proof->isolation->patch ? proof->isolation->patch : "";
        if (!proof || proof->status != PROOF_VERIFIED) {
            note_skip(work, MINE_NOT_VERIFIED, fault, proof ? proof->reason : NULL);
            continue;
        }
        if (g_hash_table_contains(patches, patch))
            continue;
        g_autoptr(GError) refusal = NULL;
        g_autofree char *id = faults_name(faults, fault);
        g_autoptr(ExportResult) bundle =
            fault_task_choose(task, id, &refusal)
                ? task_export(task, &(ExportOptions){0}, &(int64_t){0}, &refusal)
                : NULL;
        if (!bundle) {
            note_skip(work, MINE_NOT_VERIFIED, fault, refusal->message);
            continue;
        }
        g_autofree char *file = g_strdup_printf(WORK_FOLDER "/%" PRId64, work->answer->bundles++);
        file_save(file, bundle->bytes, 0600, work->error);
        set_add(patches, patch);
        note_skip(work, MINE_MINED, fault, NULL);
    }
}

/* Returns the highest number of a fault, or 0 if there is none. */
static int64_t newest_fault(const Work *work) {
    g_autoptr(Faults) faults = open_when(work, WAIT_FOR_REPLAYS);
    g_autoptr(Fault) newest =
        faults ? store_fault_numbered(faults->store, faults_project_id(faults), 0, work->error)
               : NULL;
    return newest ? newest->number : 0;
}

static void mine_commit(Work *work) {
    SideEnding buggy = try_side(work, work->order->buggy);
    int64_t last = newest_fault(work);
    conclude(work, MINE_PASSES_BEFORE, NULL);
    if (buggy == SIDE_PASSES && !last)
        return;
    SideEnding fixed = try_side(work, work->order->fixed);
    /* A test command that fails without a fault has not come as far as its tests. */
    if (fixed == SIDE_DOES_NOT_BUILD || (!last && buggy == SIDE_FAILS && fixed == SIDE_FAILS)) {
        blame_fixed_side(work, MINE_BUILD_FAILED, NULL);
    } else if (!last) {
        conclude(work, MINE_FEATURE, "its tests do not build or load with the parent's code");
    } else {
        choose_faults(work, last);
        export_fixes(work, last);
        g_autofree char *detail = g_strdup(work->answer->detail);
        if (fixed == SIDE_FAILS && rank_of(work->answer->outcome) <= rank_of(MINE_UNREPRODUCED))
            blame_fixed_side(work, work->answer->outcome, detail);
    }
}

bool mine_work(GError **error) {
    (void)signal(SIGPIPE, SIG_IGN);
    g_autofree char *text = text_load(WORK_FOLDER "/" WORK_ORDER, error);
    g_autoptr(WorkOrder) order = text ? record_from_text(&work_order_schema, text, error) : NULL;
    if (!order)
        return false;
    g_autoptr(WorkAnswer) answer = work_answer_new();
    Work work = {order, answer, NULL, error};
    mine_commit(&work);
    g_free(work.output);
    /* The builds stay in the store, since the next commit's build reuses their outputs. */
    g_autoptr(Faults) faults = open_when(&work, WAIT_FOR_REPLAYS);
    g_autoptr(GPtrArray) all = list_faults(&work, faults);
    g_clear_pointer(&faults, faults_free);
    FOR_EACH (const Fault, fault, all)
        forget(&work, fault);
    g_autofree char *reply = record_to_text(&work_answer_schema, answer);
    return !*error && control_stop_daemon(WORK_FOLDER "/home", error) &&
           file_save_text(WORK_FOLDER "/" WORK_ANSWER, reply, 0600, error);
}
