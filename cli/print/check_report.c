#include "print/check_report.h"

#include "print/output.h"

void check_report_print(const Report *report) {
    FOR_EACH (const ReportLine, line, report->lines)
        output_line("%-8s %s  %s", line->name, line->command, line->outcome);
}

void check_report_add_json(json_t *object, const Report *report) {
    json_t *tests = json_array();
    FOR_EACH (const ReportLine, line, report->lines)
        json_array_append_new(tests, json_pack("{sosososb}", "name", shown_text(line->name),
                                               "command", shown_text(line->command), "outcome",
                                               shown_text(line->outcome), "ok", line->is_right));
    json_object_update_new(object,
                           json_pack("{sososo}", "reason", shown_text(report->reason), "missing",
                                     shown_words(report->missing), "tests", tests));
}
