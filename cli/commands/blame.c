#include "cli.h"

#include "project/vcs.h"
#include "util/text.h"

#include <inttypes.h>

static json_t *blame_json(const Blame *blame) {
    json_t *skipped = json_array();
    FOR_EACH (const char, line, blame->skipped) {
        size_t length = strcspn(line, " ");
        json_array_append_new(skipped, json_pack("{ss%so}", "revision", line, length, "reason",
                                                 shown_text(line + length + 1)));
    }
    return json_pack("{ss ss so sb so sI}", "introduced_revision", blame->introduced, "source",
                     blame->is_commit ? "git" : "afid", "previous_revision",
                     shown_text(blame->before), "exact", blame->is_exact, "skipped", skipped,
                     "rebuilds", (json_int_t)blame->rebuilds);
}

static char *describe_revision(const Context *context, const char *revision) {
    g_autoptr(BuildRow) build =
        store_build(context->store,
                    store_first_build_of(context->store, context_project(context), revision,
                                         store_pending(context->store)),
                    store_pending(context->store));
    g_autofree char *time = text_time(build ? build->time : 0);
    return g_strconcat("built ", time, NULL);
}

static void print_blame(const Labour *labour, const Blame *blame) {
    const Context *context = &labour->context;
    g_autofree char *what = blame->is_commit
                                ? vcs_describe(context->project->root, blame->introduced)
                                : describe_revision(context, blame->introduced);
    output_line("fault %" PRId64 " %s %s %.10s (%s)", labour->fault->number,
                !blame->is_exact ? "was there by"
                : blame->before  ? "came with"
                                 : "is as old as the first",
                blame->is_commit ? "commit" : "revision", blame->introduced, what ? what : "?");
    if (blame->before)
        output_line("it does not fail this way on %.10s", blame->before);
    FOR_EACH (const char, line, blame->skipped)
        output_line("skipped %.10s, which %s", line, strchr(line, ' ') + 1);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {CLI_JSON(&json), LABOUR_TIMEOUT(&timeout), {0}};
    g_auto(Labour) labour = {0};
    if (!cli_parse(&blame_command, arguments, options, 1, error) ||
        !labour_begin(&labour, arguments[1], timeout, error))
        return EXIT_TROUBLE;
    g_autoptr(FaultJob) job = labour_inquire(&labour, error);
    g_autoptr(Blame) blame = job ? prove_blame(job, error) : NULL;
    if (!blame)
        return job ? EXIT_NO : EXIT_TROUBLE;
    const char *interruption = fault_job_interruption(job);
    g_autoptr(StoreUpdate) update = store_update_new();
    update->kind = UPDATE_INTRODUCED;
    update->fault = labour.fault->id;
    update->text = g_strdup(blame->introduced);
    if (!interruption && !labour_submit(&labour, update, error))
        return EXIT_TROUBLE;
    progress_clear();
    if (json)
        output_json(blame_json(blame));
    else
        print_blame(&labour, blame);
    if (interruption)
        error_set(error, AFID_ERROR_FAILED, 0, "the search stopped short: %s", interruption);
    return interruption ? EXIT_NO : EXIT_DONE;
}

const Command blame_command = {"blame", "[ID]", "find the revision on which a case began to fail",
                               "afid blame 3", run};
