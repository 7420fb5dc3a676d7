/* Lists the commits to mine, and skips those that need no build to be ruled out. */
#include "share/mine/mine_parts.h"

#include "base/failure_words.h"
#include "lang/lang.h"
#include "lang/test_parts.h"

enum {
    SHARD_DIGITS = 12 /* of a commit's id */
};

static bool is_test_folder(const char *name) {
    return word_list_has("t spec specs __tests__ __mocks__ __snapshots__ fixtures ", name,
                         strlen(name)) ||
           path_is_named_like_test(name);
}

bool commits_is_test_file(const Settings *settings, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; name[1]; name++)
        if (is_test_folder(*name))
            return true;
    return settings_is_test_path(settings, path) || framework_is_test_file(NULL, path) ||
           (framework_is_config(NULL, path) && !test_parts_are_marked(path));
}

/* A source that can hold both tests and code counts as both, until sides.c has read it. */
static MineOutcome outcome_of(const Settings *settings, const VcsChange *change) {
    if (change->parents != 1)
        return change->parents == 0 ? MINE_NO_PARENT : MINE_MERGE;
    bool has_tests = false;
    bool has_code = false;
    FOR_EACH (const char, path, change->paths) {
        bool is_test = commits_is_test_file(settings, path);
        has_tests |= is_test || (language_of_file(path) && test_parts_are_marked(path));
        has_code |= !is_test && !path_has_extension(path, "md rst txt adoc ");
    }
    return !has_tests ? MINE_NO_TESTS : !has_code ? MINE_NO_CODE : MINE_OUTCOMES;
}

/* Going by the id, all machines agree on the shards even if they have other ranges. */
static bool is_in_shard(const MineOptions *options, const char *commit) {
    g_autofree char *digits = g_strndup(commit, SHARD_DIGITS);
    return g_ascii_strtoull(digits, NULL, 16) % options->shards == options->shard % options->shards;
}

GPtrArray *commits_list(const Settings *settings, const MineOptions *options, GError **error) {
    g_autoptr(GPtrArray) changes =
        vcs_changes(settings->root, options->range, MINE_MAX_COMMITS + 1);
    if (!changes)
        return FAIL_WITH(NULL, error,
                         "git knows no commits by the name \"%s\" here; a range looks like "
                         "HEAD~100..HEAD",
                         options->range);
    if (changes->len > MINE_MAX_COMMITS)
        return FAIL_WITH(NULL, error, "a range can have at most %d commits", MINE_MAX_COMMITS);
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)mine_result_free);
    FOR_EACH (const VcsChange, change, changes) {
        if (!is_in_shard(options, change->commit))
            continue;
        MineResult *result = mine_result_new();
        result->commit = g_strdup(change->commit);
        result->subject = g_strdup(change->subject);
        result->outcome = outcome_of(settings, change);
        g_ptr_array_add(results, result);
    }
    return results;
}
