#include "share/foreign_bundle.h"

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
                                   ToolchainAccess allowed, GError **error) {
    g_autoptr(ForeignBundle) bundle = g_new0(ForeignBundle, 1);
    bool is_open =
        (bundle->bundle = temp_bundle_open(home_path, file, error)) &&
        (bundle->budget = budget_start(effort, error)) &&
        (bundle->checker = checker_open(bundle->bundle, home_path, bundle->budget, allowed, error));
    return is_open ? g_steal_pointer(&bundle) : NULL;
}

void foreign_bundle_free(ForeignBundle *bundle) {
    g_clear_pointer(&bundle->checker, checker_free);
    g_clear_pointer(&bundle->budget, budget_free);
    g_clear_pointer(&bundle->bundle, temp_bundle_free);
    g_free(bundle);
}

static bool build_buggy_side(BundleChecker *checker, GError **error) {
    g_autoptr(Report) report = checker_prepare(checker, error);
    if (!report || report->result != REPORT_PASS)
        return FAIL(error, "%s", report ? report->reason : "");
    return checker_build_side(checker, SIDE_BUGGY, error) &&
           (checker->sides[SIDE_BUGGY] || FAIL(error, "the buggy side does not build"));
}

DebugReplay *foreign_bundle_debug(const ForeignBundle *bundle, const char *file,
                                  DebuggerOptions options, GError **error) {
    BundleChecker *checker = bundle->checker;
    const Failure *failure = bundle->bundle->manifest->failure;
    if (!debugger_can_show(file, failure, checker_first_case(checker), error) ||
        !build_buggy_side(checker, error))
        return NULL;
    g_autoptr(DebugReplay) replay = g_new0(DebugReplay, 1);
    const Steadiness *steadiness = bundle->bundle->manifest->steadiness;
    RunOptions run_options = {.steadiness = steadiness ? *steadiness : (Steadiness){0},
                              .is_sealed = true};
    debugger_use_case(replay, checker->sides[SIDE_BUGGY],
                      checker_local_case(checker, checker_first_case(checker)), &run_options);
    FOR_EACH_ENTRY (relative, const TreeFile, source, checker->trees[SIDE_BUGGY]) {
        g_autoptr(GBytes) bytes = history_blob(checker->history, source->blob, error);
        if (!bytes || (source->mode != HISTORY_SYMLINK &&
                       !debugger_add_source(replay, relative, bytes, error)))
            return NULL;
    }
    return debugger_replace_command(replay, failure, options, error) ? g_steal_pointer(&replay)
                                                                     : NULL;
}
