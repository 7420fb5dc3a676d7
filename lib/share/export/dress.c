/* Copies a draft's cases, recipe and manifest into a new bundle, with stand-ins for names and
 * credentials. */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "store/blobs.h"

typedef struct {
    const Draft *draft;
    const Disguise *disguise;
    Mask *mask;
    const TempBundle *bundle;
    GHashTable *renamed; /* by hash: that of the content in disguise */
    GError **error;
} Dresser;

static void dress_content(const Content *content, void *context) {
    const Dresser *dresser = context;
    g_autoptr(GBytes) original = bundle_blob(dresser->draft->bundle, *content->slot);
    if (!content->is_rigid)
        mask_bytes(dresser->mask, MASK_INPUT, &original);
    g_autoptr(GBytes) bytes =
        original ? disguise_bytes(dresser->disguise, original, content->is_rigid) : NULL;
    char *hash = bytes ? blobs_put(dresser->bundle->folder, bytes, dresser->error) : NULL;
    if (!hash) {
        error_set(dresser->error, AFID_ERROR_FAILED, 0, "cannot read %s", content->what);
        return;
    }
    g_hash_table_replace(dresser->renamed, *content->slot, g_strdup(hash));
    *content->slot = hash;
    if (content->size)
        *content->size = (int64_t)g_bytes_get_size(bytes);
}

static void dress_text(char **slot, void *context) {
    string_replace(slot, disguise_text(((const Dresser *)context)->disguise, *slot));
}

/* A fault of kind `output` is known by the hash of what was expected. */
static void rename_expected(const Dresser *dresser, Failure *failure, char **signature) {
    const char *hash =
        failure->expected ? g_hash_table_lookup(dresser->renamed, failure->expected) : NULL;
    char *place = hash && signature ? strstr(*signature, failure->expected) : NULL;
    if (place)
        memcpy(place, hash, BUNDLE_UID_LENGTH);
    if (hash)
        string_replace(&failure->expected, g_strdup(hash));
}

/* A symlink on the way to the home folder leads nowhere once all its paths are one. */
static bool leads_home(const Dresser *dresser, const char *path) {
    const char *home = disguise_home(dresser->disguise);
    return home && path_below(home, path);
}

/* The folders above it tell where the home folder was, and a replay makes those that it needs. */
static void drop_approaches(const Dresser *dresser, Case *run) {
    const char *root = dresser->bundle->manifest->folder;
    for (guint i = run->inputs->len; i-- > 0;) {
        const Input *input = run->inputs->pdata[i];
        bool is_passage = input->type == INPUT_FOLDER && input->use == USE_NEARBY &&
                          !path_below(input->path, root) && !path_below(run->cwd, input->path) &&
                          disguise_is_above_home(dresser->disguise, input->path);
        if (is_passage || (input->type == INPUT_SYMLINK && leads_home(dresser, input->path)))
            g_ptr_array_remove_index(run->inputs, i);
    }
}

static void dress_bundle_case(const Dresser *dresser, BundleCase *bundle_case) {
    Ambient *ambient = bundle_case->test_case->ambient;
    case_mask(bundle_case->test_case, dresser->mask);
    g_ptr_array_set_size(bundle_case->test_case->fingerprints, 0);
    g_ptr_array_set_size(bundle_case->test_case->gaps, 0);
    g_ptr_array_set_size(bundle_case->test_case->stand_ins, 0);
    rename_expected(dresser, bundle_case->test_case->failure, NULL);
    drop_approaches(dresser, bundle_case->test_case);
    if (ambient && ambient->host)
        string_replace(&ambient->host, disguise_host(dresser->disguise, ambient->host));
}

static void mask_step(Mask *mask, Step *step) {
    g_autoptr(GPtrArray) given = g_steal_pointer(&step->variables);
    g_autoptr(GPtrArray) withheld = strings_new();
    step->variables = strings_new();
    mask_variables(mask, given, step->variables, withheld);
    mask_arguments(mask, step->argv);
}

/* Not masked so far are the files that are taken from the project's folder only now, such as a
 * CMake cache, and all of a fault that the first release stored. */
static Mask *mask_of_commands(const Draft *draft) {
    const Bundle *bundle = draft->bundle;
    Mask *mask = mask_new();
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        mask_learn_fingerprints(mask, bundle_case->test_case->fingerprints);
        mask_learn_arguments(mask, bundle_case->test_case->argv);
        mask_learn_variables(mask, bundle_case->test_case->variables);
    }
    FOR_EACH (const Step, step, steps) {
        mask_learn_arguments(mask, step->argv);
        mask_learn_variables(mask, step->variables);
    }
    mask_spare_path(mask, bundle->manifest->folder);
    known_secrets_settle_doubts(draft, mask);
    return mask;
}

/* The folders in a relative target would keep their names. */
static void make_target_absolute(const char *root, const char *link, char **target) {
    g_autofree char *folder = g_path_get_dirname(link);
    g_autofree char *absolute = g_canonicalize_filename(*target, folder);
    if (!path_below(link, root) || !path_below(absolute, root))
        string_replace(target, g_steal_pointer(&absolute));
}

/* The same holds for a relative path among the arguments. */
static void make_word_absolute(const Disguise *disguise, const char *cwd, char **word) {
    g_autofree char *absolute = g_canonicalize_filename(*word, cwd);
    g_autofree char *new_path = disguise_text(disguise, absolute);
    g_autofree char *new_cwd = disguise_text(disguise, cwd);
    g_autofree char *new_word = disguise_text(disguise, *word);
    g_autofree char *reached = g_canonicalize_filename(new_word, new_cwd);
    if (strcmp(reached, new_path) != 0 && g_file_test(absolute, G_FILE_TEST_EXISTS))
        string_replace(word, g_steal_pointer(&absolute));
}

static void make_words_absolute(const Disguise *disguise, const char *cwd, GPtrArray *words) {
    for (guint i = 0; i < words->len; i++)
        make_word_absolute(disguise, cwd, (char **)&words->pdata[i]);
}

static void make_paths_absolute(const TempBundle *bundle, const Disguise *disguise,
                                const char *root) {
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (Step, step, steps)
        make_words_absolute(disguise, step->cwd, step->argv);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        Case *run = bundle_case->test_case;
        make_word_absolute(disguise, run->cwd, &run->program);
        make_words_absolute(disguise, run->cwd, run->argv);
        FOR_EACH (Input, input, run->inputs)
            if (input->target)
                make_target_absolute(root, input->path, &input->target);
    }
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        FOR_EACH (Link, link, recipe->links)
            make_target_absolute(root, link->path, &link->target);
}

static Suite *suite_without_responses(const Suite *original) {
    Suite *suite = record_copy(&suite_schema, original);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (BundleCase, bundle_case, bundle_cases)
        g_ptr_array_set_size(bundle_case->responses, 0);
    return suite;
}

static void dress_manifest(Dresser *dresser, Manifest *manifest) {
    const Manifest *original = dresser->draft->bundle->manifest;
    manifest->folder = g_strdup(original->folder);
    manifest->masked = true;
    manifest->signature = g_strdup(original->signature);
    manifest->resolution = original->resolution;
    manifest->anonymized = dresser->draft->anonymity != NULL;
    manifest->failure = record_copy(&failure_schema, original->failure);
    manifest->steadiness = record_copy(&steadiness_schema, original->steadiness);
    strings_add_all(manifest->notes, original->notes);
    FOR_EACH (const char, path, original->tests)
        if (g_hash_table_contains(dresser->draft->sources, path))
            g_ptr_array_add(manifest->tests, g_strdup(path));
    record_each_text(&manifest_schema, manifest, dress_text, dresser);
    mask_text(dresser->mask, MASK_INPUT, &manifest->signature);
    rename_expected(dresser, manifest->failure, &manifest->signature);
    manifest->environment = record_copy(&environment_schema, original->environment);
    FOR_EACH (Package, package, manifest->environment->packages)
        if (!package->name)
            record_each_text(&package_schema, package, dress_text, dresser);
    manifest->project = g_strdup(manifest->folder[1] ? path_name(manifest->folder) : "project");
    manifest->home = g_strdup(disguise_home(dresser->disguise));
}

bool dress_bundle(const Draft *draft, const Disguise *disguise, TempBundle *bundle,
                  GError **error) {
    g_autoptr(GHashTable) renamed = table_new(g_free);
    g_autoptr(Mask) mask = mask_of_commands(draft);
    Dresser dresser = {draft, disguise, mask, bundle, renamed, error};
    suite_free(bundle->suite);
    recipe_list_free(bundle->recipes);
    bundle->suite = suite_without_responses(draft->bundle->suite);
    bundle->recipes = record_copy(&recipe_list_schema, draft->bundle->recipes);
    make_paths_absolute(bundle, disguise, draft->plan->project->root);
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (Step, step, steps)
        mask_step(mask, step);
    suite_each_content(bundle->suite, dress_content, &dresser);
    recipe_list_each_content(bundle->recipes, dress_content, &dresser);
    record_each_text(&suite_schema, bundle->suite, dress_text, &dresser);
    record_each_text(&recipe_list_schema, bundle->recipes, dress_text, &dresser);
    dress_manifest(&dresser, bundle->manifest);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    FOR_EACH (BundleCase, bundle_case, bundle_cases)
        dress_bundle_case(&dresser, bundle_case);
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        for (guint i = recipe->links->len; i-- > 0;)
            if (leads_home(&dresser, ((const Link *)recipe->links->pdata[i])->path))
                g_ptr_array_remove_index(recipe->links, i);
    return !*error;
}
