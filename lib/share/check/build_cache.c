/* Keeps a build of a bundle's buggy side, so that each candidate is built in a copy of that.
 *
 * HOME_BUILT has a folder for each such build, which is locked while it is in use. It holds a stage
 * that is named by the index of its recipe, and appears by one rename. The stage is not synced, so
 * it counts only if the checksum that is written after it fits. */
#include "share/check/checker_parts.h"

#include "monitor/home/home.h"

#include <poll.h>
#include <sys/file.h>

#define CHECKSUM_FILE "checksum"
#define BY_CHANCE_FILE "by-chance" /* is there if FixCheck.by_chance was found to be true */
#define PACKAGE_DATABASE "/var/lib/dpkg/status"

enum {
    MAX_BUILDS = 32,
    LOOK_AGAIN_MS = 50,
};

static uint64_t checksum_of_stages(int cache) {
    uint64_t sum = 1;
    FOR_EACH_IN_FOLDER (name, cache, ".")
        sum += strcmp(name, CHECKSUM_FILE) == 0 ? 0 : tree_checksum(cache, name);
    return sum;
}

static bool is_whole(int cache) {
    char stored[sizeof(uint64_t) + 1];
    return home_read_file(cache, CHECKSUM_FILE, stored, sizeof stored) == sizeof(uint64_t) &&
           memcmp(stored, &(uint64_t){checksum_of_stages(cache)}, sizeof(uint64_t)) == 0;
}

bool build_cache_is_damaged(int home, const char *home_path G_GNUC_UNUSED, const char *path) {
    g_auto(Fd) cache = openat(home, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return stamp_of_path(cache, CHECKSUM_FILE, 0).mode && !is_whole(cache);
}

static void discard_stages(const BundleChecker *checker, int cache) {
    g_autoptr(GPtrArray) names = folder_names(cache, ".");
    unlinkat(cache, CHECKSUM_FILE, 0);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(checker->cache, name, NULL);
        if (strcmp(name, CHECKSUM_FILE) != 0)
            replay_discard(checker->context.home_path, path);
    }
}

/* Hashes all that the build and its failure depend on. */
static char *cache_key(const BundleChecker *checker) {
    Stamp packages = stamp_of_path(AT_FDCWD, PACKAGE_DATABASE, 0);
    g_autofree char *version = stamp_version(&packages);
    g_autofree char *recipes = record_to_text(&recipe_list_schema, checker->bundle->recipes);
    g_autofree char *key = case_key(checker_first_case(checker));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s %s", version, recipes, key, checker->bundle->manifest->folder);
    g_autoptr(GPtrArray) paths = table_sorted_keys(checker->trees[SIDE_BUGGY]);
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(checker->trees[SIDE_BUGGY], path);
        g_string_append_printf(text, "\n%s %o %s", file->blob, file->mode, path);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

/* Drops the build that was used longest ago, if there are too many. A process that is still copying
 * it finds it gone, and builds from clean. */
static void drop_oldest(const BundleChecker *checker, const char *parent) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, parent);
    g_autofree char *oldest = NULL;
    int64_t used = INT64_MAX;
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int64_t mtime = stamp_of_path(AT_FDCWD, path, 0).mtime;
        if (mtime < used)
            string_replace(&oldest, g_steal_pointer(&path));
        used = MIN(used, mtime);
    }
    if (names->len > MAX_BUILDS && oldest && strcmp(oldest, checker->cache) != 0)
        replay_discard(checker->context.home_path, oldest);
}

static int lock_cache(const BundleChecker *checker, GError **error) {
    g_mkdir_with_parents(checker->cache, 0700);
    g_auto(Fd) fd = open(checker->cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK)
            error_set(error, AFID_ERROR_FAILED, errno, "cannot use %s", checker->cache);
        if (*error || !budget_remains(checker->budget, error))
            return -1;
        budget_report(checker->budget, "waiting for another build of the buggy side");
        poll(&(struct pollfd){checker->budget->over_fd, POLLIN, 0}, 1, LOOK_AGAIN_MS);
    }
    futimens(fd, NULL);
    return g_steal_fd(&fd);
}

static void save_build(const BundleChecker *checker, int cache) {
    const Runner *buggy = checker->sides[SIDE_BUGGY];
    g_autofree char *stage = checker_stage_path(checker, buggy->recipe);
    if (checker->by_chance)
        home_write_file(cache, BY_CHANCE_FILE, "", 0);
    if (builder_save(runner_builder(buggy), stage))
        home_write_file(cache, CHECKSUM_FILE, &(uint64_t){checksum_of_stages(cache)},
                        sizeof(uint64_t));
}

Report *checker_prepare(BundleChecker *checker, GError **error) {
    g_autoptr(Report) report = report_new();
    g_autofree char *parent = g_build_filename(checker->context.home_path, HOME_BUILT, NULL);
    g_autofree char *key = cache_key(checker);
    checker->cache = g_build_filename(parent, key, NULL);
    g_auto(Fd) lock = lock_cache(checker, error);
    report->reused = is_whole(lock);
    if (!report->reused)
        discard_stages(checker, lock);
    if (lock < 0 || (!report->reused && !checker_prove_failure(checker, report, error)))
        return NULL;
    g_ptr_array_set_size(report->lines, 0);
    if (report->result != REPORT_PASS)
        report->result = REPORT_MISSING_ENVIRONMENT;
    if (report->result == REPORT_PASS && !report->reused)
        save_build(checker, lock);
    checker->by_chance |= stamp_of_path(lock, BY_CHANCE_FILE, 0).mode != 0;
    drop_oldest(checker, parent);
    return g_steal_pointer(&report);
}
