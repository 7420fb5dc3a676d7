/* The report on a bundle or a candidate fix, and the search for what this machine lacks when a side
 * does not build or run. */
#include "share/check/checker_parts.h"

#include <sys/utsname.h>

enum {
    MAX_NAMED = 6
};

const char *const report_result_names[] = {
    "pass", "fail", "build-failed", "timeout", "missing-environment", NULL};

DEFINE_RECORD(ReportLine, report_line, FIELD(ReportLine, name, NAME),
              FIELD(ReportLine, command, NAME), FIELD(ReportLine, outcome, NAME),
              FIELD(ReportLine, is_right, FLAG), FIELD(ReportLine, passed, TEXTS),
              FIELD(ReportLine, failed, TEXTS));

DEFINE_RECORD(Report, report, FIELD_OF(Report, result, CHOICE, report_result_names),
              FIELD(Report, reason, TEXT), FIELD(Report, missing, TEXTS),
              FIELD(Report, skipped, TEXTS), FIELD_OF(Report, lines, RECORDS, &report_line_schema),
              FIELD(Report, reused, FLAG));

void report_conclude(Report *report, ReportResult result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report->result = result;
    string_replace(&report->reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void report_add(Report *report, char *name, const Case *test_case, char *outcome, bool is_right) {
    ReportLine *line = report_line_new();
    *line = (ReportLine){
        name, text_command(test_case->argv), outcome, is_right, line->passed, line->failed};
    g_ptr_array_add(report->lines, line);
}

char *report_name(const Suite *suite, guint index) {
    return index < suite->cases->len ? g_strdup_printf("case %u", index + 1)
                                     : g_strdup_printf("guard %u", index + 1 - suite->cases->len);
}

/* Whether an error message names the file. "zlib.h", "-lz" and "No module named 'yaml'" all count.
 */
static bool names(const char *evidence, const char *path) {
    const char *name = path_name(path);
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *library =
        g_strconcat("-l", stem + (g_str_has_prefix(stem, "lib") ? 3 : 0), NULL);
    g_autofree char *module =
        g_strconcat("'", strcmp(stem, "__init__") == 0 ? path_name(folder) : stem, "'", NULL);
    return strstr(evidence, name) || strstr(evidence, library) || strstr(evidence, module);
}

/* Adds the missing packages to the report, and describes them in `words`. If `evidence` is not
 * NULL, only those are added whose files it names. */
static void find_missing(Report *report, const BundleChecker *checker, const char *evidence,
                         GString *words) {
    FOR_EACH (const Package, package, checker->bundle->manifest->environment->packages)
        FOR_EACH (const char, path, package->files) {
            const char *name = package->name ? package->name : path;
            if (toolchains_have(checker, path) || (evidence && !names(evidence, path)) ||
                strings_contain(report->missing, name))
                continue;
            g_ptr_array_add(report->missing, g_strdup(name));
            if (report->missing->len > MAX_NAMED)
                continue;
            g_string_append(words, words->len ? ", " : "");
            if (package->name)
                g_string_append_printf(words, "the package %s (%s, for %s)", name,
                                       package->version ? package->version : "any version", path);
            else
                g_string_append(words, path);
        }
}

void report_blame_environment(Report *report, const BundleChecker *checker, const char *evidence,
                              bool must_name) {
    const Environment *environment = checker->bundle->manifest->environment;
    if (!environment)
        return;
    g_autoptr(GString) words = g_string_new(NULL);
    g_autofree char *all = g_strconcat(report->reason, "\n", evidence, NULL);
    struct utsname machine = {0};
    uname(&machine);
    find_missing(report, checker, all, words);
    if (words->len == 0 && !must_name && strcmp(machine.machine, environment->architecture) != 0)
        g_string_append_printf(words, "the architecture %s", environment->architecture);
    if (words->len == 0 && !must_name)
        find_missing(report, checker, NULL, words);
    if (report->missing->len > MAX_NAMED)
        g_string_append_printf(words, " and %u more", report->missing->len - MAX_NAMED);
    if (words->len > 0)
        report_conclude(report, REPORT_MISSING_ENVIRONMENT, "this machine lacks %s; %s", words->str,
                        report->reason);
}
