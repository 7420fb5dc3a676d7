/* Replays a fault's cases on request, on the code of a build that the caller chooses. */
#include "faults/faults.h"

#include "faults/judge/trial.h"
#include "faults/prove/prove.h"
#include "store/store_listing.h"

#include <sys/eventfd.h>

int64_t faults_find_build(const Faults *faults, const char *prefix, GError **error) {
    g_autoptr(GPtrArray) builds = faults_builds(faults, error);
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

/* The code that a case would run, as of some build. */
typedef struct {
    int64_t build;  /* the last that made any of it */
    bool is_stored; /* afid still has the bytes of all of it */
} CaseCode;

static CaseCode code_as_of(Store *store, const CaseRow *row, int64_t build, GError **error) {
    g_autoptr(GPtrArray) artifacts = store_code_as_of(store, row->project, build, error);
    CaseCode code = {.is_stored = true};
    FOR_EACH (const Artifact, artifact, artifacts)
        if (strings_contain(row->places, artifact->place)) {
            code.build = MAX(code.build, artifact->build);
            code.is_stored &= artifact->content || artifact->kind == CODE_SCRIPT;
        }
    code.build = code.build ? code.build : build;
    return code;
}

/* Whether the stored code of each confirmed case was made from exactly that build's revision. */
static bool has_exact_code(Store *store, const GPtrArray *rows, int64_t build, GError **error) {
    g_autofree char *wanted = store_revision(store, build, error);
    FOR_EACH (const CaseRow, row, rows) {
        CaseCode code = code_as_of(store, row, build, error);
        g_autofree char *made = store_revision(store, code.build, error);
        if (row->status == CASE_CONFIRMED && (g_strcmp0(made, wanted) != 0 || !code.is_stored))
            return false;
    }
    return true;
}

/* A fault passes only if each of its cases does, so a pass is the least grave. */
static int gravity(Result result) {
    static const int gravities[] = {[RESULT_PASS] = 0,
                                    [RESULT_INCONCLUSIVE] = 1,
                                    [RESULT_TIMEOUT] = 2,
                                    [RESULT_CHANGED] = 3,
                                    [RESULT_FAIL] = 4};
    return gravities[result];
}

static Verdict *replay_case(const Faults *faults, const Fault *fault, const CaseRow *row,
                            int64_t build, GError **error) {
    Storage storage = {faults->home.fd, faults->home.path, faults->store};
    int64_t made_by = code_as_of(faults->store, row, build, error).build;
    g_autoptr(Trial) trial =
        trial_new(&storage, record_copy(&case_row_schema, row), made_by, error);
    if (!trial)
        return NULL;
    trial_run(trial);
    if (trial->error) {
        g_propagate_error(error, g_steal_pointer(&trial->error));
        return NULL;
    }
    Verdict *verdict = trial_judge(trial, fault->signature, error);
    if (verdict && verdict->stale)
        verdict->result = RESULT_INCONCLUSIVE;
    return verdict;
}

static Verdict *replay_stored(const Faults *faults, const Fault *fault, const GPtrArray *rows,
                              int64_t build, GError **error) {
    g_autoptr(Verdict) gravest = NULL;
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Verdict) verdict =
            row->status == CASE_CONFIRMED ? replay_case(faults, fault, row, build, error) : NULL;
        if (*error)
            return NULL;
        if (verdict && (!gravest || gravity(verdict->result) >= gravity(gravest->result))) {
            verdict_free(gravest);
            gravest = g_steal_pointer(&verdict);
        }
    }
    if (!gravest) {
        gravest = verdict_new();
        gravest->result = RESULT_INCONCLUSIVE;
        gravest->detail =
            g_strdup(fault->reason ? fault->reason : "it is not confirmed yet; see `afid wait`");
    }
    return g_steal_pointer(&gravest);
}

static Verdict *replay_rebuilt(const Faults *faults, const Fault *fault, int64_t build,
                               GError **error) {
    g_auto(Fd) never = eventfd(0, EFD_CLOEXEC);
    g_autoptr(FaultJob) job =
        fault_job_new(faults->home.fd, faults->home.path, fault->id,
                      (Effort){never, PROVE_BUDGET_S * NS_PER_S, NULL}, error);
    Verdict *verdict = job ? prove_replay(job, build) : NULL;
    if (job && !verdict) {
        error_pass(error, fault_job_error(job));
        error_set(error, AFID_ERROR_FAILED, 0, "it has no recipe");
        g_prefix_error(error, "fault %" PRId64 " was not replayed: ", fault->number);
    }
    return verdict;
}

Verdict *faults_replay(const Faults *faults, const Fault *fault, int64_t build, ReplayCode code,
                       GError **error) {
    g_autoptr(GPtrArray) rows = store_own_cases(faults->store, fault->id, error);
    bool rebuilds =
        code == REPLAY_EXACT_REVISION && !has_exact_code(faults->store, rows, build, error);
    if (*error)
        return NULL;
    if (!rebuilds)
        return replay_stored(faults, fault, rows, build, error);
    g_debug("fault %" PRId64 " is rebuilt for its replay: no stored program has that revision",
            fault->number);
    return replay_rebuilt(faults, fault, build, error);
}
