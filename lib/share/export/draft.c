/* Makes a Draft: copies a fault's cases and recipes from the store into a temporary bundle, without
 * the contents of files that are secret by now. */
#include "share/export/export_parts.h"

#include "monitor/home/home.h"
#include "store/blobs.h"

DEFINE_RECORD(AnonymizeReport, anonymize_report, FIELD(AnonymizeReport, original_size, NUMBER),
              FIELD(AnonymizeReport, size, NUMBER), FIELD(AnonymizeReport, remaining, NUMBER),
              FIELD_OF(AnonymizeReport, remnants, RECORDS, &remnant_schema),
              FIELD(AnonymizeReport, names, TEXTS), FIELD(AnonymizeReport, blanked, TEXTS));

GBytes *draft_source(const Draft *draft, Side side, const char *path) {
    return history_file(draft->checker->context.history, draft->checker->trees[side], path,
                        draft->error);
}

typedef struct {
    const Draft *draft;
    GError **error;
} BlobLinker;

/* Gives the draft's bundle a hard link to a blob of the store. */
static void link_content(const Content *content, void *context) {
    const BlobLinker *linker = context;
    const Draft *draft = linker->draft;
    g_autofree char *path = g_build_filename(HOME_BLOBS, *content->slot, NULL);
    if (linkat(draft->plan->context->home, path, draft->bundle->folder, path, 0) < 0 &&
        errno != EEXIST)
        error_set(linker->error, AFID_ERROR_FAILED, errno, "cannot read the stored file %s", path);
}

/* A script outside the project is in no revision, so the bundle holds it as an input. */
static bool becomes_input(const Draft *draft, const Code *code) {
    return code->kind == CODE_SCRIPT && code->content && !path_below(code->path, draft_root(draft));
}

/* A file is secret too if a symlink with a secret or excluded name leads to it. */
static void note_secret_link(Draft *draft, const char *link, const char *target) {
    if (!target || !settings_excludes(draft->plan->context->settings, link))
        return;
    g_autofree char *folder = g_path_get_dirname(link);
    g_hash_table_add(draft->secrets, g_canonicalize_filename(target, folder));
    g_hash_table_add(draft->secrets, path_resolve(link));
}

static void find_secret_links(Draft *draft) {
    FOR_EACH (const CaseRow, row, draft->plan->cases)
        FOR_EACH (const Input, input, row->body->inputs)
            note_secret_link(draft, input->path, input->target);
    FOR_EACH (const Recipe, recipe, draft->plan->recipes)
        FOR_EACH (const Link, link, recipe->links)
            note_secret_link(draft, link->path, link->target);
}

bool draft_withholds(const Draft *draft, const char *path) {
    return g_hash_table_contains(draft->secrets, path) ||
           settings_excludes(draft->plan->context->settings, path);
}

static void withhold_secret_inputs(const Draft *draft, Case *test_case) {
    FOR_EACH (Input, input, test_case->inputs) {
        input->secret |= g_hash_table_contains(draft->secrets, input->path);
        if (input->content && (input->secret || draft_withholds(draft, input->path))) {
            g_debug("export leaves out the content of %s: it is secret or excluded", input->path);
            string_replace(&input->content, NULL);
        }
    }
}

Case *draft_import_case(const Draft *draft, const Case *original) {
    GError **error = draft->error;
    g_autoptr(Case) test_case = record_copy(&case_schema, original);
    FOR_EACH (Code, code, test_case->code) {
        if (becomes_input(draft, code))
            g_ptr_array_add(test_case->inputs, code_as_input(code));
        string_replace(&code->content, NULL);
        string_replace(&code->version, NULL);
        code->modified = code->artifact = 0;
    }
    test_case->tentative = false;
    withhold_secret_inputs(draft, test_case);
    case_each_content(test_case, link_content, &(BlobLinker){draft, error});
    return *error ? NULL : g_steal_pointer(&test_case);
}

typedef struct {
    const Variant *variant;
    int home;
    GError **error;
} BlobWriter;

static void write_content(const Content *content, void *context) {
    const BlobWriter *writer = context;
    g_autoptr(GBytes) bytes = variant_content(writer->variant, *content->slot);
    g_free(blobs_put(writer->home, bytes, writer->error));
}

Case *draft_store_variant(const Draft *draft, const Variant *variant, GError **error) {
    const CaseRow *first = draft->plan->cases->pdata[0];
    g_autoptr(Case) test_case = record_copy(&case_schema, variant->test_case);
    g_ptr_array_set_size(test_case->code, 0);
    case_each_content(test_case, write_content,
                      &(BlobWriter){variant, draft->plan->context->home, error});
    FOR_EACH (const Code, code, first->body->code) {
        g_ptr_array_add(test_case->code, record_copy(&code_schema, code));
        for (guint i = test_case->inputs->len; becomes_input(draft, code) && i-- > 0;)
            if (strcmp(((const Input *)test_case->inputs->pdata[i])->path, code->path) == 0)
                g_ptr_array_remove_index(test_case->inputs, i);
    }
    return *error ? NULL : g_steal_pointer(&test_case);
}

static void fill_manifest(const RebuildPlan *plan, Manifest *manifest) {
    const CaseRow *first = plan->cases->pdata[0];
    g_autoptr(GPtrArray) tests = table_sorted_keys(plan->tests->whole);
    manifest->folder = g_strdup(plan->project->root);
    manifest->signature = g_strdup(plan->fault->signature);
    manifest->resolution = plan->triple.resolution;
    manifest->evidence = plan->proof ? g_strdup(plan->proof->evidence) : NULL;
    manifest->accepted = plan->proof && plan->proof->status == PROOF_ACCEPTED;
    manifest->failure = record_copy(&failure_schema, plan->fault->failure);
    /* The fault also names the tests of cases that stay behind. */
    g_ptr_array_set_size(manifest->failure->tests, 0);
    strings_add_all(manifest->failure->tests, first->body->failure->tests);
    if (steadiness_is_flaky(first->steadiness))
        manifest->steadiness = record_copy(&steadiness_schema, first->steadiness);
    strings_add_all(manifest->notes, plan->fault->notes);
    strings_add_all(manifest->tests, tests);
}

static bool fill_bundle(const Draft *draft, GError **error) {
    const RebuildPlan *plan = draft->plan;
    const TempBundle *bundle = draft->bundle;
    fill_manifest(plan, bundle->manifest);
    FOR_EACH (const CaseRow, row, plan->cases) {
        /* The manifest has one failure rate for all cases, so a flaky case cannot share a bundle
         * with another. */
        if (row_index > 0 && (bundle->manifest->steadiness || steadiness_is_flaky(row->steadiness)))
            continue;
        BundleCase *bundle_case = bundle_case_new();
        g_ptr_array_add(bundle->suite->cases, bundle_case);
        if (!(bundle_case->test_case = draft_import_case(draft, row->body)))
            return false;
    }
    FOR_EACH (const Recipe, recipe, plan->recipes)
        g_ptr_array_add(bundle->recipes->items,
                        recipe_for_bundle(recipe, plan->mode == BUILD_BY_COMMAND));
    recipe_list_each_content(bundle->recipes, link_content, &(BlobLinker){draft, error});
    return !*error;
}

/* The buggy tree with only the isolated patch. NULL if isolating found nothing smaller than the
 * whole edit. */
static Tree *isolated_tree(const Draft *draft, GError **error) {
    const RebuildPlan *plan = draft->plan;
    const Isolation *isolation = plan->proof ? plan->proof->isolation : NULL;
    g_autoptr(GBytes) patch = isolation && isolation->patch && isolation->kept < isolation->hunks
                                  ? blobs_read(plan->context->home, isolation->patch, error)
                                  : NULL;
    if (!patch)
        return NULL;
    g_autoptr(GPtrArray) changes = tree_changes(plan->buggy, plan->fixed);
    g_autoptr(Tree) before = tree_new();
    FOR_EACH (const char, path, changes)
        tree_take(before, plan->buggy, path);
    g_autoptr(Tree) after = candidate_of_patch(draft->checker, before, patch, NULL, error);
    Tree *tree = after ? tree_copy(plan->buggy) : NULL;
    for (guint i = 0; tree && i < changes->len; i++)
        tree_take(tree, after, changes->pdata[i]);
    return tree;
}

static bool open_checker(Draft *draft, GError **error) {
    const RebuildPlan *plan = draft->plan;
    BundleChecker *checker = draft->checker = checker_new(draft->bundle, plan->context);
    checker->context.observes = checker->adds_live = true;
    checker->mode = plan->mode;
    checker->is_test = plan->is_test;
    checker->by_chance = plan->proof && plan->proof->by_chance;
    FOR_EACH (Recipe, recipe, plan->recipes)
        g_ptr_array_add(checker->recipes, record_copy(&recipe_schema, recipe));
    checker->trees[SIDE_BUGGY] = g_hash_table_ref(plan->buggy);
    if (rebuild_plan_has_fix(plan)) {
        checker->trees[SIDE_FIXED] = g_hash_table_ref(plan->fixed);
        checker->trees[SIDE_ISOLATED] = isolated_tree(draft, error);
        checker->fixed_duration = plan->proof ? plan->proof->duration : 0;
    }
    return !*error;
}

Draft *draft_new(FaultJob *job, GError **error) {
    g_autoptr(Draft) draft = g_new0(Draft, 1);
    *draft = (Draft){rebuild_plan_new(job, PLAN_WITH_TEST_PROGRAMS, error),
                     .touched = table_new(NULL),
                     .sources = table_new(NULL),
                     .unread = table_new(NULL),
                     .secrets = table_new(NULL),
                     .scripts = table_new(NULL),
                     .error = error};
    if (draft->plan)
        find_secret_links(draft);
    return draft->plan &&
                   (draft->bundle = temp_bundle_new(draft->plan->context->home_path, error)) &&
                   fill_bundle(draft, error) && open_checker(draft, error)
               ? g_steal_pointer(&draft)
               : NULL;
}

void draft_free(Draft *draft) {
    g_clear_pointer(&draft->checker, checker_free);
    g_clear_pointer(&draft->bundle, temp_bundle_free);
    g_clear_pointer(&draft->plan, rebuild_plan_free);
    g_hash_table_unref(draft->touched);
    g_hash_table_unref(draft->sources);
    g_hash_table_unref(draft->unread);
    g_hash_table_unref(draft->secrets);
    g_hash_table_unref(draft->scripts);
    anonymize_report_free(draft->anonymity);
    g_clear_pointer(&draft->blanker, blanker_free);
    g_clear_pointer(&draft->smallest, variant_free);
    g_free(draft);
}
