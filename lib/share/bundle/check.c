/* Checks what the types of a bundle's JSON cannot say, such as that no path escapes. Code that
 * reads a bundle relies on all of this. */
#include "share/bundle/bundle_parts.h"

typedef struct {
    GHashTable *members;
    GError **error;
    bool is_valid;
} Check;

static void require(Check *check, bool holds, const char *what) {
    if (!holds)
        check->is_valid = FAIL_DAMAGED(check->error, "%s", what);
}

static void check_path(Check *check, const char *path) {
    if (path && !record_is_canonical_path(path))
        check->is_valid = FAIL_DAMAGED(
            check->error, "the path \"%.200s\" escapes, or is not plain and absolute", path);
}

static void check_paths(Check *check, const GPtrArray *paths) {
    FOR_EACH (const char, path, paths)
        check_path(check, path);
}

static void check_content(const Content *content, void *context) {
    Check *check = context;
    g_autofree char *name = g_strconcat(BLOB_PREFIX, *content->slot, NULL);
    const Member *member = g_hash_table_lookup(check->members, name);
    if (!member || (content->size && *content->size != member->size))
        check->is_valid = FAIL_DAMAGED(check->error, "it lacks the blob of %.200s", content->what);
}

static bool is_name(const char *name) {
    return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static void check_bundle_case(Check *check, const BundleCase *bundle_case) {
    const Case *test_case = bundle_case->test_case;
    require(check, test_case != NULL, "one of its cases has no run");
    if (!test_case || !(check->is_valid &= case_check(test_case, check->error)))
        return;
    check_paths(check, test_case->toolchains);
    FOR_EACH (const Code, code, test_case->code) {
        check_path(check, code->place);
        require(check, !code->content, "one of its cases brings code that is not built");
    }
    FOR_EACH (const Input, input, test_case->inputs)
        FOR_EACH (const char, name, input->entries)
            require(check, is_name(name), "an entry of one of its folders escapes from that");
}

/* Whether the text is safe to write into a Dockerfile unquoted. */
static bool is_word(const char *text) {
    return !text || (g_ascii_isalnum(*text) &&
                     !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.:_~")]);
}

static void check_environment(Check *check, const Environment *environment) {
    require(check,
            is_word(environment->system) && is_word(environment->release) &&
                is_word(environment->architecture),
            "the name of its system is not valid");
    FOR_EACH (const Package, package, environment->packages) {
        require(check, is_word(package->name) && is_word(package->version),
                "the name or version of one of its packages is not valid");
        check_paths(check, package->files);
    }
}

static bool is_like(GRegex **slot, const char *pattern, const char *text) {
    return !text || (g_str_is_ascii(text) && text_matches(slot, pattern, text));
}

/* A reader may put the URL and the commits into a link or a command. */
bool check_origin(const Origin *origin, GError **error) {
    static GRegex *url;
    static GRegex *commit;
    const char *commit_id = "\\A[0-9a-f]{40}(?:[0-9a-f]{24})?\\z";
    g_autofree char *subfolder =
        origin->subfolder ? g_strconcat("/", origin->subfolder, NULL) : NULL;
    if (!is_like(&url, "\\A(?:https?|git)://\\w[\\w.:-]{0,300}/[\\w.~+%/-]{1,1000}\\z",
                 origin->url))
        return FAIL_DAMAGED(error, "the URL of its origin is not valid, or has a credential");
    return (origin->base_commit && is_like(&commit, commit_id, origin->base_commit) &&
            is_like(&commit, commit_id, origin->fixed_commit) && origin->time >= 0 &&
            (!subfolder || record_is_canonical_path(subfolder))) ||
           FAIL_DAMAGED(error, "a commit, the time or the subfolder of its origin is not valid");
}

static void check_manifest(Check *check, const Manifest *manifest) {
    require(check, manifest->failure && manifest->environment,
            "its manifest has no failure or no environment");
    require(check, resolution_is_fix(manifest->resolution), "its resolution is no fix");
    require(check, strcmp(manifest->buggy, manifest->fixed) != 0, "its two sides are the same");
    require(check,
            is_name(manifest->project) && strlen(manifest->project) <= BUNDLE_MAX_NAME &&
                is_word(manifest->language) && strlen(manifest->language) <= BUNDLE_MAX_NAME,
            "the name of its project or language is not valid");
    require(check, !path_is_system(manifest->folder), "its project lies in a system folder");
    require(check, manifest->kept >= 0 && manifest->hunks >= manifest->kept,
            "its count of hunks is not valid");
    require(check,
            (manifest->licence != NULL) == g_hash_table_contains(check->members, BUNDLE_LICENCE) &&
                (!manifest->licence || is_name(manifest->licence)),
            "its licence does not match its manifest");
    const Steadiness *steadiness = manifest->steadiness;
    require(check,
            !steadiness || (steadiness->failures > 0 && steadiness->runs >= steadiness->failures &&
                            steadiness->runs <= G_MAXINT16),
            "its failure rate is not valid");
    FOR_EACH (const TimelineEntry, entry, manifest->timeline)
        require(check, entry->time >= 0, "a time in its timeline is not valid");
    if (manifest->environment)
        check_environment(check, manifest->environment);
    if (manifest->origin)
        check->is_valid &= check_origin(manifest->origin, check->error);
}

static void check_recipes(Check *check, const RecipeList *recipes) {
    require(check, recipes->items->len > 0, "it has no recipe");
    FOR_EACH (const Recipe, recipe, recipes->items) {
        check_paths(check, recipe->folders);
        check_paths(check, recipe->wanted);
        check_paths(check, recipe->toolchains);
    }
    g_autoptr(GPtrArray) steps = recipe_list_steps(recipes);
    FOR_EACH (const Step, step, steps) {
        require(check, step->argv->len > 0, "a command of its recipe is empty");
        check_paths(check, step->inputs);
        FOR_EACH (const StepOutput, output, step->outputs)
            check_path(check, output->written_as);
        FOR_EACH (const Link, link, step->moved)
            check_path(check, link->target);
    }
}

bool check_bundle(const Bundle *bundle, GHashTable *members, GError **error) {
    Check check = {members, error, true};
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    check_manifest(&check, bundle->manifest);
    check_recipes(&check, bundle->recipes);
    require(&check, bundle->suite->cases->len > 0, "it has no case");
    if (bundle_cases->len > BUNDLE_MAX_CASES)
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "it has more than %d cases and guards",
                  BUNDLE_MAX_CASES);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        check_bundle_case(&check, bundle_case);
    if (!check.is_valid || bundle_cases->len > BUNDLE_MAX_CASES)
        return false;
    suite_each_content(bundle->suite, check_content, &check);
    recipe_list_each_content(bundle->recipes, check_content, &check);
    return check.is_valid;
}
