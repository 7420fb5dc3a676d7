#include "sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    char *patch_file;
    char *folder;
    GBytes *patch;
    gboolean json;
} Attempt;

static void attempt_clear(Attempt *attempt) {
    g_free(attempt->patch_file);
    g_free(attempt->folder);
    g_bytes_unref(attempt->patch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* It may be a pipe. */
static GBytes *read_patch(const char *file, GError **error) {
    g_auto(Fd) fd = strcmp(file, "-") == 0 ? dup(STDIN_FILENO) : open(file, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) text = g_string_new(NULL);
    char chunk[1 << 16];
    ssize_t count = -1;
    while (fd >= 0 && text->len <= BUNDLE_MAX_PATCH && (count = read(fd, chunk, sizeof chunk)) > 0)
        g_string_append_len(text, chunk, count);
    if (count < 0)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read %s", file);
    if (count > 0)
        error_set(error, AFID_ERROR_FAILED, 0, "%s is larger than %d MB", file,
                  BUNDLE_MAX_PATCH >> 20);
    return count == 0 ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

static Exit tell(const Report *report, bool json) {
    progress_clear();
    if (json) {
        json_t *object = json_pack("{ss}", "result", ruling_names[report->ruling]);
        json_object_update_new(object, report_to_json(report));
        json_object_set_new(object, "reused_build", json_boolean(report->reused));
        output_json(object);
    } else {
        report_print_lines(report);
        output_line("%s%s%s", ruling_names[report->ruling], report->reason ? ": " : "",
                    report->reason ? report->reason : "");
    }
    return report->ruling == RULING_PASS ? EXIT_DONE : EXIT_NO;
}

/* `draft` may be NULL. */
static Exit judge(Lab *lab, Draft *draft, const Attempt *attempt, GError **error) {
    g_autoptr(Tree) tree =
        attempt->patch ? candidate_of_patch(lab, lab->trees[SIDE_BUGGY], attempt->patch, error)
                       : candidate_of_folder(lab, attempt->folder, error);
    g_autoptr(Report) report = tree ? lab_prepare(lab, error) : NULL;
    if (!report || (report->ruling == RULING_PASS && ((draft && !draft_complete(draft, error)) ||
                                                      !lab_try(lab, tree, report, error))))
        return EXIT_TROUBLE;
    return tell(report, attempt->json);
}

static Exit try_own(const Labour *labour, const Attempt *attempt, GError **error) {
    g_autoptr(FaultJob) job = labour_inquire(labour, error);
    g_autoptr(Draft) draft = job ? draft_new(job, error) : NULL;
    if (draft)
        return judge(draft_lab(draft), draft, attempt, error);
    g_prefix_error(error, "nothing can be tried on fault %" PRId64 ": ", labour->fault->number);
    return EXIT_TROUBLE;
}

static Exit run(char **arguments, GError **error) {
    g_auto(Attempt) attempt = {0};
    gboolean no_sandbox = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {
        CLI_TEXT("patch", 0, &attempt.patch_file, "A diff against the buggy side; - for stdin",
                 "FILE"),
        CLI_TEXT("tree", 0, &attempt.folder, "A checkout of the buggy side that was edited", "DIR"),
        CLI_JSON(&attempt.json),
        VISIT_NO_SANDBOX(&no_sandbox),
        LABOUR_TIMEOUT(&timeout),
        {0}};
    if (!cli_parse(&try_command, arguments, options, 1, error) ||
        !attempt.patch_file == !attempt.folder)
        return cli_misuse(&try_command, error);
    if (attempt.patch_file && !(attempt.patch = read_patch(attempt.patch_file, error)))
        return EXIT_TROUBLE;
    g_auto(Labour) labour = {0};
    if (!subject_is_bundle(arguments[1]))
        return labour_begin(&labour, arguments[1], timeout, error)
                   ? try_own(&labour, &attempt, error)
                   : EXIT_TROUBLE;
    g_auto(Visit) visit = {0};
    return labour_start(&labour, timeout, error) && visit_is_safe(no_sandbox, error) &&
                   visit_begin(&visit, &labour, arguments[1], LEND_ALL, error)
               ? judge(visit.lab, NULL, &attempt, error)
               : EXIT_TROUBLE;
}

const Command try_command = {"try", "[ID|BUNDLE] --patch FILE|--tree DIR",
                             "judge a candidate fix by a fault's cases and guards",
                             "afid try 3 --patch candidate.patch", run};
