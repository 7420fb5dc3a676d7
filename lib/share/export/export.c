/* Turns a draft into a finished bundle: scrubs it, checks that it works without the user's files,
 * and packs it. Where the fault depends on a name that was replaced, it tries again with fewer
 * changes. */
#include "share/export/export_parts.h"

#include "share/export/origin.h"

#define PACKED "packed" BUNDLE_EXTENSION

typedef struct {
    const TempBundle *bundle;
    const Scrubber *scrubber;
} Scrubbed;

/* Whether a response has the user's names in it. That can happen even in a scrubbed bundle, because
 * the program can ask the system for them. */
static bool shows_identity(GBytes *bytes, void *context) {
    const Scrubbed *finished = context;
    g_autoptr(GBytes) scrubbed = scrub_bytes(finished->scrubber, bytes, false);
    return !g_bytes_equal(bytes, scrubbed);
}

/* Keeps only those lines of the stored failure that the bundle's own run has printed too. */
static void keep_printed(Case *test_case, const Failure *replayed, void *context) {
    const Scrubbed *finished = context;
    g_autoptr(Failure) shown = record_copy(&failure_schema, replayed);
    char **texts[] = {&shown->title, &shown->detail, &shown->errors, &shown->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            string_replace(texts[i], scrub_text(finished->scrubber, *texts[i]));
    printed_keep_in_failure(test_case->failure, shown);
    if (test_case == ((const BundleCase *)finished->bundle->suite->cases->pdata[0])->test_case)
        printed_keep_in_failure(finished->bundle->manifest->failure, shown);
}

/* Builds and runs the bundle as a stranger would, and records its responses. Returns NULL, or why
 * it does not work. */
static char *check_standalone(const Draft *draft, TempBundle *bundle, Scrubber *scrubber,
                              GError **error) {
    g_autoptr(BundleChecker) checker = checker_open(bundle, draft->checker->context.home_path,
                                                    draft->checker->budget, TOOLCHAINS_ALL, error);
    g_autoptr(Report) report = checker ? checker_prove(checker, error) : NULL;
    if (!report || report->result != REPORT_PASS)
        return report ? g_steal_pointer(&report->reason) : NULL;
    if (!checker_build_side(checker, SIDE_ISOLATED, error))
        return NULL;
    if (checker->trees[SIDE_ISOLATED] && !checker->sides[SIDE_ISOLATED])
        return g_strdup("the isolated side does not build");
    Recording recording = {.runs = RESPONSE_RUNS,
                           .is_local = shows_identity,
                           .saw_failure = keep_printed,
                           .context = &(Scrubbed){bundle, scrubber}};
    checker_record_responses(checker, &recording, error);
    g_autofree char *program = scrub_text(scrubber, draft->plan->fault->program);
    bundle->manifest->summary = failure_summary(bundle->manifest->failure, program);
    return NULL;
}

/* The base is the commit that was checked out when the buggy side was built. Returns NULL without
 * an error if there was none, or it is gone. */
static Origin *find_origin(const RebuildPlan *plan, const Bundle *bundle, GError **error) {
    g_autoptr(BuildRow) buggy = store_build(plan->storage->store, plan->triple.buggy, error);
    if (!buggy || !buggy->head)
        return NULL;
    const char *root = plan->project->root;
    const FixedCommit *fix = plan->fault->fixed_commit;
    g_autoptr(Origin) origin = origin_of_commits(
        root, buggy->head, fix && fix->build == plan->triple.fixed ? fix->id : NULL);
    g_autoptr(GError) cause = NULL;
    if (origin_find_test_patch(origin, root, bundle, &cause))
        return g_steal_pointer(&origin);
    g_debug("the bundle gets no origin: %s", cause->message);
    if (!error_is(cause, AFID_ERROR_NO_RESULT))
        error_pass(error, cause);
    return NULL;
}

static bool write_file(const Draft *draft, TempBundle *bundle, const ExportOptions *options,
                       const char *path, GError **error) {
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (!bundle_pack(bundle, fd, error))
        return false;
    bool is_public = options->is_public || draft->plan->context->settings->is_public;
    g_autoptr(Origin) origin =
        is_public && !options->anonymizes ? find_origin(draft->plan, bundle, error) : NULL;
    if (origin)
        bundle_file_add_origin(draft->checker->context.home_path, path, origin, error);
    return !*error;
}

/* The packed file is read back, so that nothing leaves that a reader would refuse, and so that the
 * inventory is of the very bytes that leave. */
static ExportResult *pack(const Draft *draft, TempBundle *bundle, const Scrubber *scrubber,
                          const ExportOptions *options, GError **error) {
    g_autofree char *path = g_build_filename(bundle->path, PACKED, NULL);
    budget_report(draft->checker->budget, "packing");
    g_autoptr(TempBundle) copy =
        write_file(draft, bundle, options, path, error)
            ? temp_bundle_open(draft->checker->context.home_path, path, error)
            : NULL;
    Inventory *inventory = copy ? inventory_of_bundle(draft, copy, scrubber, options, error) : NULL;
    if (!inventory)
        return NULL;
    ExportResult *result = g_new0(ExportResult, 1);
    *result = (ExportResult){g_strdup(copy->uid),
                             draft->plan->triple,
                             bundle_member(bundle, PACKED),
                             inventory,
                             record_copy(&anonymize_report_schema, draft->anonymity),
                             copy->manifest->origin != NULL};
    return result;
}

/* Which names an attempt replaces, and how. */
typedef struct {
    NameLength name_length;
    const GPtrArray *folders; /* above the project, which get neutral names */
} Renaming;

/* Returns NULL without an error if the bundle does not work with that renaming. *problem keeps the
 * reason of the first such attempt. */
static ExportResult *try_export(const Draft *draft, const ExportOptions *options, Renaming renaming,
                                char **problem, GError **error) {
    const CaseRow *row = draft->plan->cases->pdata[0];
    g_autoptr(Scrubber) scrubber =
        scrubber_new(row->body, draft_root(draft), renaming.folders, renaming.name_length);
    g_autoptr(TempBundle) bundle = temp_bundle_new(draft->checker->context.home_path, error);
    sources_show_to_scrubber(draft, scrubber);
    scrubber_set_blanker(scrubber, draft->blanker);
    if (!bundle || !scrub_records(draft, scrubber, bundle, error) ||
        !sources_write(draft, scrubber, bundle, options->has_history, error))
        return NULL;
    g_autofree char *found = check_standalone(draft, bundle, scrubber, error);
    if (!found && !*error)
        return pack(draft, bundle, scrubber, options, error);
    g_debug("export: the bundle does not work with %u folders renamed and stand-ins of %s length",
            renaming.folders->len, renaming.name_length == LENGTH_SAME ? "the original" : "any");
    if (!*problem)
        *problem = g_steal_pointer(&found);
    return NULL;
}

/* A fault may depend on the length of a path, as when that overflows a buffer. */
static ExportResult *try_both_lengths(const Draft *draft, const ExportOptions *options,
                                      const GPtrArray *folders, char **problem, GError **error) {
    ExportResult *result =
        try_export(draft, options, (Renaming){LENGTH_ANY, folders}, problem, error);
    return result || *error
               ? result
               : try_export(draft, options, (Renaming){LENGTH_SAME, folders}, problem, error);
}

/* Renames all folders above the project if it can. If the fault depends on the name of one, it
 * renames as many of the others as it can, one at a time. */
static ExportResult *export_with_fewest_names(const Draft *draft, const ExportOptions *options,
                                              char **problem, GError **error) {
    g_autoptr(GPtrArray) all = folders_above_project(draft);
    ExportResult *best = try_both_lengths(draft, options, all, problem, error);
    if (best || *error || all->len == 0)
        return best;
    g_autoptr(GPtrArray) neutral = g_ptr_array_new();
    g_autoptr(GPtrArray) concerns = strings_new();
    best = try_both_lengths(draft, options, neutral, problem, error);
    for (guint i = 0; best && i < all->len; i++) {
        g_ptr_array_add(neutral, all->pdata[i]);
        ExportResult *better = neutral->len < all->len
                                   ? try_both_lengths(draft, options, neutral, problem, error)
                                   : NULL;
        if (better || *error) {
            export_result_free(best);
            best = better;
            continue;
        }
        g_ptr_array_set_size(neutral, (int)neutral->len - 1);
        g_ptr_array_add(concerns,
                        g_strconcat("it depends on the name of a folder above the project: ",
                                    path_name(all->pdata[i]), NULL));
    }
    if (best)
        strings_add_all(best->inventory->concerns, concerns);
    return best;
}

static ExportResult *export_draft(Draft *draft, const ExportOptions *options, GError **error) {
    const Proof *proof = draft->plan->proof;
    if (!proof_stands(proof)) {
        error_set(error, AFID_ERROR_FAILED, 0, "it has no verified fix");
        return NULL;
    }
    if (options->anonymizes) {
        draft->anonymity = anonymize_report_new();
        g_ptr_array_set_size(draft->bundle->suite->cases, 1);
    }
    if (!draft_run(draft, DRAFT_FOR_EXPORT, error) || !draft_find_needs(draft, error))
        return NULL;
    if (draft->anonymity)
        anonymize_find_copies(draft);
    if (*error)
        return NULL;
    g_autofree char *problem = NULL;
    const char *blanked = draft->anonymity && draft->anonymity->blanked->len
                              ? draft->anonymity->blanked->pdata[0]
                              : NULL;
    ExportResult *result = export_with_fewest_names(draft, options, &problem, error);
    if (!result && !*error)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "without your user name, host name and home path, and with only the files and "
                  "variables that it seemed to need, %s%s%s",
                  problem, blanked ? "; a copy of its input had to be blanked in " : "",
                  blanked ? blanked : "");
    return result;
}

ExportResult *export_fault(FaultJob *job, const ExportOptions *options, Case **smallest,
                           GError **error) {
    g_autoptr(Draft) draft = draft_new(job, error);
    ExportResult *result = draft ? export_draft(draft, options, error) : NULL;
    g_autoptr(GError) trouble = NULL;
    if (smallest && !result && draft && draft->smallest &&
        !budget_remains(draft->checker->budget, NULL))
        *smallest = draft_store_variant(draft, draft->smallest, &trouble);
    return result;
}

void export_result_free(ExportResult *result) {
    g_free(result->uid);
    g_bytes_unref(result->bytes);
    inventory_free(result->inventory);
    anonymize_report_free(result->anonymity);
    g_free(result);
}
