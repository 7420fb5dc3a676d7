/* Turns a draft that has been surveyed into a bundle that is disguised, proven and packed. */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "util/files.h"

#include <fcntl.h>
#include <unistd.h>

#define PACKED "packed" BUNDLE_EXTENSION

typedef struct {
    const TempBundle *bundle;
    const Disguise *disguise;
} Proving;

/* The program can still ask the system who it is. */
static bool shows_identity(GBytes *bytes, void *context) {
    const Proving *proving = context;
    g_autoptr(GBytes) disguised = disguise_bytes(proving->disguise, bytes, false);
    return !g_bytes_equal(bytes, disguised);
}

static void keep_printed(Case *run, const Failure *replayed, void *context) {
    const Proving *proving = context;
    g_autoptr(Failure) shown = record_copy(&failure_schema, replayed);
    char **texts[] = {&shown->title, &shown->detail, &shown->errors, &shown->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            string_replace(texts[i], disguise_text(proving->disguise, *texts[i]));
    printed_keep_in_failure(run->failure, shown);
    if (run == ((const BundleCase *)proving->bundle->suite->cases->pdata[0])->test_case)
        printed_keep_in_failure(proving->bundle->manifest->failure, shown);
}

/* Returns why it does not stand on its own, or NULL. */
static char *prove_alone(const Draft *draft, TempBundle *bundle, Disguise *disguise,
                         GError **error) {
    g_autoptr(BundleChecker) checker = checker_open(bundle, draft->checker->context.home_path,
                                                    draft->checker->budget, LEND_ALL, error);
    g_autoptr(Report) report = checker ? checker_prove(checker, error) : NULL;
    if (!report || report->result != REPORT_PASS)
        return report ? g_steal_pointer(&report->reason) : NULL;
    if (!checker_build_side(checker, SIDE_ISOLATED, error))
        return NULL;
    if (checker->trees[SIDE_ISOLATED] && !checker->sides[SIDE_ISOLATED])
        return g_strdup("the isolated side does not build");
    Recording recording = {.runs = SURVEY_RUNS,
                           .is_local = shows_identity,
                           .saw_failure = keep_printed,
                           .context = &(Proving){bundle, disguise}};
    checker_record_responses(checker, &recording, error);
    g_autofree char *program = disguise_text(disguise, draft->plan->fault->program);
    bundle->manifest->summary = failure_summary(bundle->manifest->failure, program);
    return NULL;
}

/* It is read back, so that nothing leaves that a reader would refuse. */
static ExportResult *pack(const Draft *draft, TempBundle *bundle, const Disguise *disguise,
                          const ExportOptions *order, GError **error) {
    g_autofree char *path = g_build_filename(bundle->path, PACKED, NULL);
    g_auto(Fd) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    budget_report(draft->checker->budget, "packing");
    g_autoptr(TempBundle) copy =
        bundle_pack(bundle, fd, error)
            ? temp_bundle_open(draft->checker->context.home_path, path, error)
            : NULL;
    Inventory *inventory = copy ? inventory_take(draft, copy, disguise, order, error) : NULL;
    if (!inventory)
        return NULL;
    ExportResult *parcel = g_new0(ExportResult, 1);
    *parcel = (ExportResult){g_strdup(copy->uid), draft->plan->triple, file_map(fd), inventory,
                             record_copy(&anonymize_report_schema, draft->anonymity)};
    return parcel;
}

/* How far a bundle's paths may differ from the real ones. */
typedef struct {
    Fit fit;
    const GPtrArray *folders; /* above the project, which get neutral names */
} Likeness;

static ExportResult *finish(const Draft *draft, const ExportOptions *order, Likeness likeness,
                            char **flaw, GError **error) {
    const CaseRow *row = draft->plan->cases->pdata[0];
    g_autoptr(Disguise) disguise =
        disguise_new(row->body, draft->plan->project->root, likeness.folders, likeness.fit);
    g_autoptr(TempBundle) bundle = temp_bundle_new(draft->checker->context.home_path, error);
    sources_teach(draft, disguise);
    disguise_add_veil(disguise, draft->veil);
    if (!bundle || !dress_bundle(draft, disguise, bundle, error) ||
        !sources_write(draft, disguise, bundle, order->has_history, error))
        return NULL;
    g_autofree char *found = prove_alone(draft, bundle, disguise, error);
    if (!found && !*error)
        return pack(draft, bundle, disguise, order, error);
    if (!*flaw)
        *flaw = g_steal_pointer(&found);
    return NULL;
}

/* A buffer may overflow by the length of a path. `flaw` gets the first one. */
static ExportResult *finish_in_any_fit(const Draft *draft, const ExportOptions *order,
                                       const GPtrArray *folders, char **flaw, GError **error) {
    ExportResult *parcel = finish(draft, order, (Likeness){FIT_FREELY, folders}, flaw, error);
    return parcel || *error ? parcel
                            : finish(draft, order, (Likeness){FIT_LENGTH, folders}, flaw, error);
}

/* If the fault depends on the name of a folder, each of the others still gets a neutral one. */
static ExportResult *finish_neutrally(const Draft *draft, const ExportOptions *order, char **flaw,
                                      GError **error) {
    g_autoptr(GPtrArray) all = folders_above_project(draft);
    ExportResult *best = finish_in_any_fit(draft, order, all, flaw, error);
    if (best || *error || all->len == 0)
        return best;
    g_autoptr(GPtrArray) neutral = g_ptr_array_new();
    g_autoptr(GPtrArray) concerns = strings_new();
    best = finish_in_any_fit(draft, order, neutral, flaw, error);
    for (guint i = 0; best && i < all->len; i++) {
        g_ptr_array_add(neutral, all->pdata[i]);
        ExportResult *better =
            neutral->len < all->len ? finish_in_any_fit(draft, order, neutral, flaw, error) : NULL;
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

static ExportResult *export_draft(Draft *draft, const ExportOptions *order, GError **error) {
    const Proof *proof = draft->plan->proof;
    if (!proof || proof->status != PROOF_VERIFIED) {
        error_set(error, AFID_ERROR_FAILED, 0, "it has no verified fix");
        return NULL;
    }
    if (order->anonymizes) {
        draft->anonymity = anonymize_report_new();
        g_ptr_array_set_size(draft->bundle->suite->cases, 1);
    }
    if (!survey_run(draft, FOR_ELSEWHERE, error) || !survey_environment(draft, error))
        return NULL;
    if (draft->anonymity)
        anonymize_find_copies(draft);
    g_autofree char *flaw = NULL;
    const char *blanked = draft->anonymity && draft->anonymity->blanked->len
                              ? draft->anonymity->blanked->pdata[0]
                              : NULL;
    ExportResult *parcel = finish_neutrally(draft, order, &flaw, error);
    if (!parcel && !*error)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "without your user name, host name and home path, and with only the files and "
                  "variables that it seemed to need, %s%s%s",
                  flaw, blanked ? "; a copy of its input had to be blanked in " : "",
                  blanked ? blanked : "");
    return parcel;
}

ExportResult *export_fault(FaultJob *job, const ExportOptions *order, Case **smallest,
                           GError **error) {
    g_autoptr(Draft) draft = draft_new(job, error);
    ExportResult *parcel = draft ? export_draft(draft, order, error) : NULL;
    g_autoptr(GError) trouble = NULL;
    if (smallest && !parcel && draft && draft->smallest &&
        !budget_remains(draft->checker->budget, NULL))
        *smallest = draft_return_case(draft, draft->smallest, &trouble);
    return parcel;
}

void export_result_free(ExportResult *parcel) {
    g_free(parcel->uid);
    g_bytes_unref(parcel->bytes);
    inventory_free(parcel->inventory);
    anonymize_report_free(parcel->anonymity);
    g_free(parcel);
}
