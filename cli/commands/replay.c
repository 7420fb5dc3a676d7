#include "cli.h"

#include "faults/control/control.h"
#include "faults/judge/trial.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>

typedef struct {
    int64_t id;
    Result result;
    char *detail;
    bool must_pass;
} Outcome;

static void outcome_free(Outcome *outcome) {
    g_free(outcome->detail);
    g_free(outcome);
}

/* The newest build, or the newest of that revision. 0 with the error set if there is none. */
static int64_t find_build(const Context *context, const char *prefix, GError **error) {
    g_autoptr(GPtrArray) builds =
        store_builds(context->store, context_project(context), store_pending(context->store));
    const BuildRow *found = NULL;
    FOR_EACH (const BuildRow, build, builds) {
        if (prefix && !g_str_has_prefix(build->revision, prefix))
            continue;
        if (prefix && found && strcmp(found->revision, build->revision) != 0)
            return FAIL(error, "more than one revision starts with \"%s\"", prefix);
        found = build;
    }
    if (!found && prefix)
        return FAIL(error, "there is no revision %s; see `afid history`", prefix);
    return found ? found->id : 0;
}

/* The last build up to `latest` that made any of the case's code. */
static int64_t build_for(const Context *context, const CaseRow *row, int64_t latest) {
    g_autoptr(GPtrArray) artifacts =
        store_code_as_of(context->store, row->project, latest, store_pending(context->store));
    int64_t build = 0;
    FOR_EACH (const Artifact, artifact, artifacts)
        if (strings_contain(row->places, artifact->place))
            build = MAX(build, artifact->build);
    return build ? build : latest;
}

static Outcome *replay_fault(const Context *context, const Fault *fault, int64_t latest,
                             GError **error) {
    static const Result by_gravity[] = {RESULT_FAIL, RESULT_CHANGED, RESULT_TIMEOUT,
                                        RESULT_INCONCLUSIVE, RESULT_PASS};
    Storage storage = {context->home, context->home_path, context->store};
    g_autoptr(GPtrArray) verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free);
    g_autoptr(GPtrArray) rows =
        store_own_cases(context->store, fault->id, store_pending(context->store));
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Trial) trial = row->status == CASE_CONFIRMED
                                     ? trial_new(&storage, record_copy(&case_row_schema, row),
                                                 build_for(context, row, latest))
                                     : NULL;
        if (!trial)
            continue;
        trial_run(trial);
        if (trial->error) {
            g_propagate_error(error, g_steal_pointer(&trial->error));
            return NULL;
        }
        g_ptr_array_add(verdicts, trial_judge(trial, fault->signature));
    }
    Outcome *outcome = g_new0(Outcome, 1);
    *outcome = (Outcome){
        fault->number, RESULT_INCONCLUSIVE,
        g_strdup(fault->reason ? fault->reason : "it is not confirmed yet; see `afid wait`"),
        false};
    for (size_t i = G_N_ELEMENTS(by_gravity); i-- > 0;)
        FOR_EACH (const Verdict, verdict, verdicts)
            if ((verdict->stale ? RESULT_INCONCLUSIVE : verdict->result) == by_gravity[i]) {
                outcome->result = by_gravity[i];
                string_replace(&outcome->detail, g_strdup(verdict->detail));
            }
    return outcome;
}

static bool is_pinned(const Context *context, const CaseRow *row, int64_t build) {
    g_autoptr(GPtrArray) artifacts =
        store_code_as_of(context->store, row->project, build, store_pending(context->store));
    FOR_EACH (const Artifact, artifact, artifacts)
        if (!artifact->content && artifact->kind != CODE_SCRIPT &&
            strings_contain(row->places, artifact->place))
            return false;
    return true;
}

/* Whether each case's code is still there, and was last made from exactly that build's revision. */
static bool has_code_of(const Context *context, const Fault *fault, int64_t build) {
    g_autofree char *wanted = context_revision(context, build);
    g_autoptr(GPtrArray) rows =
        store_own_cases(context->store, fault->id, store_pending(context->store));
    FOR_EACH (const CaseRow, row, rows) {
        g_autofree char *made = context_revision(context, build_for(context, row, build));
        if (row->status == CASE_CONFIRMED &&
            (g_strcmp0(made, wanted) != 0 || !is_pinned(context, row, build)))
            return false;
    }
    return true;
}

static Outcome *replay_rebuilt(const Context *context, const Fault *fault, int64_t build,
                               GError **error) {
    g_auto(Fd) never = eventfd(0, EFD_CLOEXEC);
    g_autoptr(FaultJob) job =
        fault_job_new(context->home, context->home_path, fault->id,
                      (Effort){never, PROVE_BUDGET_S * NS_PER_S, NULL}, error);
    g_autoptr(Verdict) verdict = job ? prove_replay(job, build) : NULL;
    if (!verdict) {
        error_set(
            error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " was not replayed: %s", fault->number,
            job && fault_job_interruption(job) ? fault_job_interruption(job) : "it has no recipe");
        return NULL;
    }
    return g_memdup2(
        &(Outcome){fault->number, verdict->result, g_steal_pointer(&verdict->detail), false},
        sizeof(Outcome));
}

static char *xml_text(const char *text) {
    g_autofree char *printable = text_printable(text ? text : "");
    return g_markup_escape_text(printable, -1);
}

static bool write_junit(const char *path, const GPtrArray *faults, const GPtrArray *outcomes,
                        GError **error) {
    g_autoptr(GString) cases = g_string_new(NULL);
    guint counts[2] = {0}; /* skipped, failed */
    FOR_EACH (const Outcome, outcome, outcomes) {
        const Fault *fault = faults->pdata[outcome_index];
        g_autofree char *name = xml_text(fault->summary);
        g_autofree char *detail = xml_text(outcome->detail);
        g_string_append_printf(cases,
                               "  <testcase classname=\"afid\" name=\"fault %" PRId64 ": %s\">",
                               outcome->id, name);
        if (outcome->result != RESULT_PASS) {
            g_string_append_printf(cases, "<%s message=\"%s %s\"/>",
                                   outcome->must_pass ? "failure" : "skipped",
                                   result_names[outcome->result], detail);
            counts[outcome->must_pass]++;
        }
        g_string_append(cases, "</testcase>\n");
    }
    g_autofree char *xml = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"afid\" tests=\"%u\" failures=\"%u\" skipped=\"%u\">\n%s</testsuite>\n",
        outcomes->len, counts[1], counts[0], cases->str);
    return file_save_text(path, xml, 0666, error);
}

static GPtrArray *choose_faults(const Context *context, char **ids, GError **error) {
    g_autoptr(GPtrArray) listed = store_faults(context->store, *ids ? 0 : context_project(context),
                                               store_pending(context->store));
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free);
    FOR_EACH (const Fault, fault, listed)
        if (fault->state != STATE_DISMISSED)
            g_ptr_array_add(faults,
                            store_fault(context->store, fault->id, store_pending(context->store)));
    for (; *ids; ids++) {
        Fault *fault = context_fault(context, *ids, error);
        if (!fault)
            return NULL;
        g_ptr_array_add(faults, fault);
    }
    return g_steal_pointer(&faults);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    g_autofree char *revision = NULL;
    g_autofree char *junit = NULL;
    const GOptionEntry options[] = {
        CLI_JSON(&json),
        {"rev", 0, 0, G_OPTION_ARG_FILENAME, &revision, "Replay on this revision", "REV"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit, "Write a JUnit report", "FILE"},
        {0}};
    g_auto(Context) own = {0};
    g_auto(Context) context = {0};
    /* The build that has just ended may still be in the spool. */
    if (!cli_parse(&replay_command, arguments, options, G_MAXUINT, error) ||
        !context_open(&own, OPEN_HOME, error) ||
        ask_daemon(&own, CONTROL_CATCH_UP "\n", 0, error) != EXIT_DONE ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    int64_t latest = find_build(&context, revision, error);
    g_autoptr(GPtrArray) faults = *error ? NULL : choose_faults(&context, arguments + 1, error);
    if (!faults)
        return EXIT_TROUBLE;
    if (junit && faults->len == 0)
        text_complain("the report is empty: %s has no faults of this folder", context.home_path);
    (void)signal(SIGPIPE, SIG_IGN);
    Exit result = EXIT_DONE;
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free);
    g_autoptr(json_t) array = json_array();
    FOR_EACH (const Fault, fault, faults) {
        bool rebuilds = revision && !has_code_of(&context, fault, latest);
        Outcome *outcome =
            (rebuilds ? replay_rebuilt : replay_fault)(&context, fault, latest, error);
        if (!outcome)
            return EXIT_TROUBLE;
        g_ptr_array_add(outcomes, outcome);
        outcome->must_pass = arguments[1] || fault_triple(fault);
        result = outcome->must_pass && outcome->result != RESULT_PASS ? EXIT_NO : result;
        json_array_append_new(array, json_pack("{sIssso}", "id", (json_int_t)outcome->id, "result",
                                               result_names[outcome->result], "detail",
                                               shown_text(outcome->detail)));
        if (!json)
            output_styled(output_style_of_result(outcome->result), "%4" PRId64 "  %-12s  %s",
                          outcome->id, result_names[outcome->result],
                          outcome->detail ? outcome->detail : "");
    }
    if (!store_check(context.store, error) ||
        (junit && !write_junit(junit, faults, outcomes, error)))
        return EXIT_TROUBLE;
    if (json)
        output_json(g_steal_pointer(&array));
    return result;
}

const Command replay_command = {"replay", "[ID...]", "replay cases now, and change nothing",
                                "afid replay --junit report.xml", run};
