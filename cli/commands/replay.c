/* `afid replay`: runs the cases of faults now, as a test suite, and stores nothing. */
#include "command.h"

#include "faults/faults.h"
#include "print/output.h"

static char *revision;
static char *junit;

static const GOptionEntry options[] = {
    CLI_JSON,
    CLI_TEXT("rev", 0, &revision, "Replay on this revision", "REV"),
    CLI_TEXT("junit", 0, &junit, "Write a JUnit report", "FILE"),
    {0},
};

typedef struct {
    Fault *fault;
    Verdict *verdict;
    bool must_pass; /* the user has named it, or it has been fixed before */
} Replayed;

static void replayed_free(gpointer data) {
    Replayed *replayed = data;
    fault_free(replayed->fault);
    verdict_free(replayed->verdict);
    g_free(replayed);
}

static char *xml_text(const char *text) {
    g_autofree char *printable = text_printable(text ? text : "");
    return g_markup_escape_text(printable, -1);
}

static bool write_junit(const GPtrArray *all, GError **error) {
    g_autoptr(GString) cases = g_string_new(NULL);
    guint failed = 0;
    guint skipped = 0;
    FOR_EACH (const Replayed, one, all) {
        g_autofree char *name = xml_text(one->fault->summary);
        g_autofree char *detail = xml_text(one->verdict->detail);
        g_string_append_printf(cases,
                               "  <testcase classname=\"afid\" name=\"fault %" PRId64 ": %s\">",
                               one->fault->number, name);
        if (one->verdict->result != RESULT_PASS) {
            g_string_append_printf(cases, "<%s message=\"%s %s\"/>",
                                   one->must_pass ? "failure" : "skipped",
                                   result_names[one->verdict->result], detail);
            failed += one->must_pass;
            skipped += !one->must_pass;
        }
        g_string_append(cases, "</testcase>\n");
    }
    g_autofree char *xml = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"afid\" tests=\"%u\" failures=\"%u\" skipped=\"%u\">\n%s</testsuite>\n",
        all->len, failed, skipped, cases->str);
    return file_save_text(junit, xml, 0666, error);
}

static void print_json(const GPtrArray *all) {
    json_t *array = json_array();
    FOR_EACH (const Replayed, one, all)
        json_array_append_new(array, json_pack("{sIssso}", "id", (json_int_t)one->fault->number,
                                               "result", result_names[one->verdict->result],
                                               "detail", shown_text(one->verdict->detail)));
    output_json(array);
}

static void add_fault(GPtrArray *all, const Faults *faults, const char *id, bool is_named,
                      GError **error) {
    Replayed *one = g_new0(Replayed, 1);
    one->fault = faults_find(faults, id, error);
    if (one->fault)
        fault_require_cases(one->fault, error);
    one->must_pass = is_named || (one->fault && fault_triple(one->fault) &&
                                  !resolution_hides_fault(one->fault->resolution));
    g_ptr_array_add(all, one);
}

/* Returns a Replayed without a verdict for each of `ids`, or if there are none, for each fault. */
static GPtrArray *choose_faults(const Faults *faults, char **ids, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(replayed_free);
    g_autoptr(GPtrArray) listed =
        *ids ? g_ptr_array_new() : faults_list(faults, (FaultFilter){0}, error);
    FOR_EACH (const Fault, fault, listed) {
        g_autofree char *id = faults_name(faults, fault);
        if (!fault->mined)
            add_fault(all, faults, id, false, error);
    }
    for (; *ids; ids++)
        add_fault(all, faults, *ids, true, error);
    return *error ? NULL : g_steal_pointer(&all);
}

static Exit run(char **arguments, GError **error) {
    /* The build that has just ended may still be in the spool. */
    g_autoptr(Faults) faults =
        faults_wait(WAIT_FOR_BUILDS, 0, error) ? faults_open(NULL, error) : NULL;
    int64_t build = faults ? faults_find_build(faults, revision, error) : 0;
    g_autoptr(GPtrArray) all = *error || !faults ? NULL : choose_faults(faults, arguments, error);
    if (!all)
        return EXIT_TROUBLE;
    if (junit && all->len == 0)
        text_complain("the report is empty: %s has no faults of this folder", faults->home.path);
    (void)signal(SIGPIPE, SIG_IGN);
    Exit result = EXIT_DONE;
    FOR_EACH (Replayed, one, all) {
        const Verdict *verdict = one->verdict = faults_replay(
            faults, one->fault, build, revision ? REPLAY_EXACT_REVISION : REPLAY_LAST_BUILT, error);
        if (!verdict)
            return EXIT_TROUBLE;
        if (one->must_pass && verdict->result != RESULT_PASS)
            result = EXIT_NO;
        if (!cli_wants_json)
            output_styled(output_style_of_result(verdict->result), "%4" PRId64 "  %-12s  %s",
                          one->fault->number, result_names[verdict->result],
                          verdict->detail ? verdict->detail : "");
    }
    if (junit && !write_junit(all, error))
        return EXIT_TROUBLE;
    if (cli_wants_json)
        print_json(all);
    return result;
}

const Command replay_command = {
    .name = "replay",
    .usage = "[ID...]",
    .summary = "replay cases now, and change nothing",
    .example = "afid replay --junit report.xml",
    .options = options,
    .max_arguments = G_MAXUINT,
    .run = run,
};
