/* Copies a draft's cases, recipes and manifest into a new bundle, with stand-ins for names and
 * credentials. */
#include "share/export/export_parts.h"

#include "store/blobs.h"

typedef struct {
    const Draft *draft;
    const Scrubber *scrubber;
    Mask *mask;
    const TempBundle *bundle;
    GHashTable *renamed; /* by the hash of each original content: that of the scrubbed one */
    GError **error;
} RecordCopy;

static void scrub_content(const Content *content, void *context) {
    const RecordCopy *copy = context;
    g_autoptr(GBytes) original = bundle_blob(copy->draft->bundle, *content->slot);
    if (!content->is_rigid)
        mask_bytes(copy->mask, MASK_INPUT, &original);
    g_autoptr(GBytes) bytes =
        original ? scrub_bytes(copy->scrubber, original, content->is_rigid) : NULL;
    char *hash = bytes ? blobs_put(copy->bundle->folder, bytes, copy->error) : NULL;
    if (!hash) {
        error_set(copy->error, AFID_ERROR_FAILED, 0, "cannot read %s", content->what);
        return;
    }
    g_hash_table_replace(copy->renamed, *content->slot, g_strdup(hash));
    *content->slot = hash;
    if (content->size)
        *content->size = (int64_t)g_bytes_get_size(bytes);
}

static void scrub_slot(char **slot, void *context) {
    string_replace(slot, scrub_text(((const RecordCopy *)context)->scrubber, *slot));
}

/* The signature of a fault of kind `output` contains the hash of the expected output, which
 * scrubbing may have changed. */
static void rename_expected(const RecordCopy *copy, Failure *failure, char **signature) {
    const char *hash =
        failure->expected ? g_hash_table_lookup(copy->renamed, failure->expected) : NULL;
    char *place = hash && signature ? strstr(*signature, failure->expected) : NULL;
    if (place)
        memcpy(place, hash, BUNDLE_UID_LENGTH);
    if (hash)
        string_replace(&failure->expected, g_strdup(hash));
}

/* Whether the path is the home folder or above it. A symlink there has to go: all ways to the home
 * folder have become one path, so it would lead to itself. */
static bool leads_home(const RecordCopy *copy, const char *path) {
    const char *home = scrubber_home(copy->scrubber);
    return home && path_below(home, path);
}

/* The folders above the real home folder would tell where that was. A replay makes those that it
 * needs by itself. */
static void drop_way_to_home(const RecordCopy *copy, Case *test_case) {
    const char *root = copy->bundle->manifest->folder;
    for (guint i = test_case->inputs->len; i-- > 0;) {
        const Input *input = test_case->inputs->pdata[i];
        bool is_above_home = input->type == INPUT_FOLDER && input->use == USE_NEARBY &&
                             !path_below(input->path, root) &&
                             !path_below(test_case->cwd, input->path) &&
                             scrubber_is_above_home(copy->scrubber, input->path);
        if (is_above_home || (input->type == INPUT_SYMLINK && leads_home(copy, input->path)))
            g_ptr_array_remove_index(test_case->inputs, i);
    }
}

static void scrub_bundle_case(const RecordCopy *copy, BundleCase *bundle_case) {
    Ambient *ambient = bundle_case->test_case->ambient;
    case_mask(bundle_case->test_case, copy->mask);
    g_ptr_array_set_size(bundle_case->test_case->fingerprints, 0);
    g_ptr_array_set_size(bundle_case->test_case->gaps, 0);
    g_ptr_array_set_size(bundle_case->test_case->stand_ins, 0);
    rename_expected(copy, bundle_case->test_case->failure, NULL);
    drop_way_to_home(copy, bundle_case->test_case);
    if (ambient && ambient->host)
        string_replace(&ambient->host, scrub_host(copy->scrubber, ambient->host));
}

static void mask_step(Mask *mask, Step *step) {
    g_autoptr(GPtrArray) given = g_steal_pointer(&step->variables);
    g_autoptr(GPtrArray) withheld = strings_new();
    step->variables = strings_new();
    mask_variables(mask, given, step->variables, withheld);
    mask_arguments(mask, step->argv);
}

/* Returns a mask of the credentials in the commands. Capture has masked most of them already, but
 * not in files that are taken from the project's folder only now, such as a CMake cache, nor in a
 * fault that the first release stored. */
static Mask *mask_of_commands(const Draft *draft) {
    const Bundle *bundle = draft->bundle;
    Mask *mask = mask_new();
    g_autoptr(GPtrArray) cases = suite_all_cases(bundle->suite);
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (const BundleCase, bundle_case, cases) {
        mask_learn_fingerprints(mask, bundle_case->test_case->fingerprints);
        mask_learn_arguments(mask, bundle_case->test_case->argv);
        mask_learn_variables(mask, bundle_case->test_case->variables);
    }
    FOR_EACH (const Step, step, steps) {
        mask_learn_arguments(mask, step->argv);
        mask_learn_variables(mask, step->variables);
    }
    mask_spare_path(mask, bundle->manifest->folder);
    known_secrets_exempt_code(draft, mask);
    return mask;
}

/* The scrubber knows folders by their absolute paths, so those in a relative symlink target would
 * keep their names. */
static void make_target_absolute(const char *root, const char *link, char **target) {
    g_autofree char *folder = g_path_get_dirname(link);
    g_autofree char *absolute = g_canonicalize_filename(*target, folder);
    if (!path_below(link, root) || !path_below(absolute, root))
        string_replace(target, g_steal_pointer(&absolute));
}

/* Makes an argument absolute if it is a relative path that would lead elsewhere once the folders
 * are renamed. */
static void make_word_absolute(const Scrubber *scrubber, const char *cwd, char **word) {
    g_autofree char *absolute = g_canonicalize_filename(*word, cwd);
    g_autofree char *new_path = scrub_text(scrubber, absolute);
    g_autofree char *new_cwd = scrub_text(scrubber, cwd);
    g_autofree char *new_word = scrub_text(scrubber, *word);
    g_autofree char *reached = g_canonicalize_filename(new_word, new_cwd);
    if (strcmp(reached, new_path) != 0 && g_file_test(absolute, G_FILE_TEST_EXISTS))
        string_replace(word, g_steal_pointer(&absolute));
}

static void make_words_absolute(const Scrubber *scrubber, const char *cwd, GPtrArray *words) {
    for (guint i = 0; i < words->len; i++)
        make_word_absolute(scrubber, cwd, (char **)&words->pdata[i]);
}

static void make_paths_absolute(const TempBundle *bundle, const Scrubber *scrubber,
                                const char *root) {
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (Step, step, steps)
        make_words_absolute(scrubber, step->cwd, step->argv);
    g_autoptr(GPtrArray) cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, cases) {
        Case *test_case = bundle_case->test_case;
        make_word_absolute(scrubber, test_case->cwd, &test_case->program);
        make_words_absolute(scrubber, test_case->cwd, test_case->argv);
        FOR_EACH (Input, input, test_case->inputs)
            if (input->target)
                make_target_absolute(root, input->path, &input->target);
    }
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        FOR_EACH (Link, link, recipe->links)
            make_target_absolute(root, link->path, &link->target);
}

static Suite *suite_without_responses(const Suite *original) {
    Suite *suite = record_copy(&suite_schema, original);
    g_autoptr(GPtrArray) cases = suite_all_cases(suite);
    FOR_EACH (BundleCase, bundle_case, cases)
        g_ptr_array_set_size(bundle_case->responses, 0);
    return suite;
}

static void scrub_manifest(RecordCopy *copy, Manifest *manifest) {
    const Manifest *original = copy->draft->bundle->manifest;
    manifest->folder = g_strdup(original->folder);
    manifest->masked = true;
    manifest->signature = g_strdup(original->signature);
    manifest->resolution = original->resolution;
    manifest->evidence = g_strdup(original->evidence);
    manifest->accepted = original->accepted;
    manifest->anonymized = copy->draft->anonymity != NULL;
    manifest->failure = record_copy(&failure_schema, original->failure);
    manifest->steadiness = record_copy(&steadiness_schema, original->steadiness);
    strings_add_all(manifest->notes, original->notes);
    FOR_EACH (const char, path, original->tests)
        if (g_hash_table_contains(copy->draft->sources, path))
            g_ptr_array_add(manifest->tests, g_strdup(path));
    record_each_text(&manifest_schema, manifest, scrub_slot, copy);
    mask_text(copy->mask, MASK_INPUT, &manifest->signature);
    rename_expected(copy, manifest->failure, &manifest->signature);
    manifest->environment = record_copy(&environment_schema, original->environment);
    FOR_EACH (Package, package, manifest->environment->packages)
        if (!package->name)
            record_each_text(&package_schema, package, scrub_slot, copy);
    manifest->project = g_strdup(manifest->folder[1] ? path_name(manifest->folder) : "project");
    manifest->home = g_strdup(scrubber_home(copy->scrubber));
}

bool scrub_records(const Draft *draft, const Scrubber *scrubber, TempBundle *bundle,
                   GError **error) {
    g_autoptr(GHashTable) renamed = table_new(g_free);
    g_autoptr(Mask) mask = mask_of_commands(draft);
    RecordCopy copy = {draft, scrubber, mask, bundle, renamed, error};
    suite_free(bundle->suite);
    recipe_list_free(bundle->recipes);
    bundle->suite = suite_without_responses(draft->bundle->suite);
    bundle->recipes = record_copy(&recipe_list_schema, draft->bundle->recipes);
    make_paths_absolute(bundle, scrubber, draft_root(draft));
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (Step, step, steps)
        mask_step(mask, step);
    suite_each_content(bundle->suite, scrub_content, &copy);
    recipe_list_each_content(bundle->recipes, scrub_content, &copy);
    record_each_text(&suite_schema, bundle->suite, scrub_slot, &copy);
    record_each_text(&recipe_list_schema, bundle->recipes, scrub_slot, &copy);
    scrub_manifest(&copy, bundle->manifest);
    g_autoptr(GPtrArray) cases = suite_all_cases(bundle->suite);
    FOR_EACH (BundleCase, bundle_case, cases)
        scrub_bundle_case(&copy, bundle_case);
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        for (guint i = recipe->links->len; i-- > 0;)
            if (leads_home(&copy, ((const Link *)recipe->links->pdata[i])->path))
                g_ptr_array_remove_index(recipe->links, i);
    return !*error;
}
