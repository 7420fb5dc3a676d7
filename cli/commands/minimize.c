#include "cli.h"

#include "analysis/reduce/minimize.h"
#include "util/text.h"

#include <inttypes.h>

static void print_minimum(const Labour *labour, const Minimum *minimum) {
    g_autofree char *before = text_size(minimum->size_before);
    g_autofree char *after = text_size(minimum->size_after);
    output_line("fault %" PRId64 " needs %s of %s, and %" PRId64 " of %" PRId64
                " variable%s, found in %" PRId64 " replays",
                labour->fault->number, after, before, minimum->variables_after,
                minimum->variables_before, text_plural(minimum->variables_before),
                minimum->replays);
    g_autoptr(GPtrArray) rows =
        store_cases(labour->context.store, labour->fault->id, store_pending(labour->context.store));
    if (rows->len > 0)
        case_print_report(&labour->context, rows->pdata[0], 1, rows->len);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {CLI_JSON(&json), LABOUR_TIMEOUT(&timeout), {0}};
    g_auto(Labour) labour = {0};
    if (!cli_parse(&minimize_command, arguments, options, 1, error) ||
        !labour_begin(&labour, arguments[1], timeout, error))
        return EXIT_TROUBLE;
    g_autoptr(FaultJob) job = NULL;
    Exit result = labour_inquire_steady(&labour, "minimized", &job, error);
    if (result != EXIT_DONE)
        return result;
    g_autoptr(Minimum) minimum = minimize_fault(job, NULL, error);
    labour_blame(&labour, "minimized", error);
    if (!minimum)
        return labour_failure(&labour, *error);
    if (minimum->update && !labour_submit(&labour, minimum->update, error))
        return EXIT_TROUBLE;
    progress_clear();
    if (json)
        output_json(json_pack("{sIsIsIsIsIsb}", "size_before", (json_int_t)minimum->size_before,
                              "size_after", (json_int_t)minimum->size_after, "variables_before",
                              (json_int_t)minimum->variables_before, "variables_after",
                              (json_int_t)minimum->variables_after, "replays",
                              (json_int_t)minimum->replays, "complete", !minimum->shortfall));
    else
        print_minimum(&labour, minimum);
    if (minimum->shortfall)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "the search stopped short: %s; `afid minimize %" PRId64 "` goes on from here",
                  minimum->shortfall, labour.fault->number);
    return minimum->shortfall ? EXIT_NO : EXIT_DONE;
}

const Command minimize_command = {"minimize", "[ID]", "shrink a case to what its failure needs",
                                  "afid minimize 3", run};
