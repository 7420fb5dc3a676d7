#include "share/foreign_bundle.h"

#include "run/replay/engine.h"

bool foreign_bundle_may_run(bool no_sandbox, GError **error) {
    EngineKind engine;
    if (!engine_choose(&engine, error))
        return false;
    const char *obstacle = engine == ENGINE_NAMESPACE ? NULL : engine_obstacle(ENGINE_NAMESPACE);
    return engine == ENGINE_NAMESPACE || no_sandbox ||
           FAIL(
               error,
               "code from another machine runs only in namespaces, which are not in use here (%s); "
               "in a throw-away container, add --no-sandbox",
               obstacle ? obstacle : "AFID_ENGINE is redirect");
}

ForeignBundle *foreign_bundle_open(const char *home_path, const char *file, Effort effort,
                                   Lending lending, GError **error) {
    g_autoptr(ForeignBundle) bundle = g_new0(ForeignBundle, 1);
    bool is_open =
        (bundle->crate = crate_open(home_path, file, error)) &&
        (bundle->budget = budget_start(effort, error)) &&
        (bundle->lab = lab_open(bundle->crate, home_path, bundle->budget, lending, error));
    return is_open ? g_steal_pointer(&bundle) : NULL;
}

void foreign_bundle_free(ForeignBundle *bundle) {
    g_clear_pointer(&bundle->lab, lab_free);
    g_clear_pointer(&bundle->budget, budget_free);
    g_clear_pointer(&bundle->crate, crate_free);
    g_free(bundle);
}

static bool build_buggy_side(Lab *lab, GError **error) {
    g_autoptr(Report) report = lab_prepare(lab, error);
    if (!report || report->ruling != RULING_PASS)
        return FAIL(error, "%s", report ? report->reason : "");
    return lab_build_side(lab, SIDE_BUGGY, error) &&
           (lab->sides[SIDE_BUGGY] || FAIL(error, "the buggy side does not build"));
}

DebugReplay *foreign_bundle_debug(const ForeignBundle *bundle, const char *file,
                                  DebuggerOptions options, GError **error) {
    Lab *lab = bundle->lab;
    const Failure *failure = bundle->crate->manifest->failure;
    if (!debugger_can_show(file, failure, lab_first_case(lab), error) ||
        !build_buggy_side(lab, error))
        return NULL;
    g_autoptr(DebugReplay) replay = g_new0(DebugReplay, 1);
    replay->trial = assembly_trial(lab->sides[SIDE_BUGGY], lab_first_case(lab));
    FOR_EACH_ENTRY (relative, const TreeFile, source, lab->trees[SIDE_BUGGY]) {
        g_autoptr(GBytes) bytes = history_blob(lab->history, source->blob, NULL);
        if (bytes && source->mode != HISTORY_SYMLINK &&
            !debugger_add_source(replay->trial, relative, bytes, error))
            return NULL;
    }
    return debugger_replace_command(replay->trial, failure, options, error)
               ? g_steal_pointer(&replay)
               : NULL;
}
