#include "sharing.h"

#include "run/replay/engine.h"

bool visit_is_safe(bool no_sandbox, GError **error) {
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

bool visit_begin(Visit *visit, const Labour *labour, const char *file, Lending lending,
                 GError **error) {
    const char *home_path = labour->context.home_path;
    return (visit->crate = crate_open(home_path, file, error)) &&
           (visit->budget = budget_start(labour_effort(labour), error)) &&
           (visit->lab = lab_open(visit->crate, home_path, visit->budget, lending, error));
}

void visit_end(Visit *visit) {
    g_clear_pointer(&visit->lab, lab_free);
    g_clear_pointer(&visit->budget, budget_free);
    g_clear_pointer(&visit->crate, crate_free);
}

void report_print_lines(const Report *report) {
    FOR_EACH (const ReportLine, line, report->lines)
        output_line("%-8s %s  %s", line->name, line->command, line->outcome);
}

json_t *report_to_json(const Report *report) {
    json_t *tests = json_array();
    FOR_EACH (const ReportLine, line, report->lines)
        json_array_append_new(tests, json_pack("{sosososb}", "name", shown_text(line->name),
                                               "command", shown_text(line->command), "outcome",
                                               shown_text(line->outcome), "ok", line->is_right));
    return json_pack("{sososo}", "reason", shown_text(report->reason), "missing",
                     shown_words(report->missing), "tests", tests);
}
