/* Judges a candidate fix. The buggy side is built once, and each candidate in a copy of that.
 *
 * HOME_BUILT has a folder for each such build, with a lock and a stage that appears by one rename.
 * The stage is not synced, so it counts only if the checksum that is written after it fits. */
#include "share/check/lab_parts.h"

#include "monitor/home/home.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#define CHECKSUM_FILE "checksum"
#define PACKAGE_DATABASE "/var/lib/dpkg/status"

enum {
    MAX_BUILDS = 32,
    LOOK_AGAIN_MS = 50,
};

char *attempt_cached_stage(const Lab *lab, guint way) {
    g_autofree char *path = lab->cache ? g_strdup_printf("%s/%u", lab->cache, way) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&path) : NULL;
}

static uint64_t checksum_of_stages(int cache) {
    uint64_t sum = 1;
    g_autoptr(GPtrArray) names = folder_names(cache, ".");
    FOR_EACH (const char, name, names)
        sum += strcmp(name, CHECKSUM_FILE) == 0 ? 0 : tree_checksum(cache, name);
    return sum;
}

static bool is_whole(int cache) {
    char stored[sizeof(uint64_t) + 1];
    return home_read_file(cache, CHECKSUM_FILE, stored, sizeof stored) == sizeof(uint64_t) &&
           memcmp(stored, &(uint64_t){checksum_of_stages(cache)}, sizeof(uint64_t)) == 0;
}

bool attempt_cache_is_damaged(int dir, const char *path) {
    g_auto(Fd) cache = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return stamp_of_path(cache, CHECKSUM_FILE, 0).mode && !is_whole(cache);
}

static void discard_stages(const Lab *lab, int cache) {
    g_autoptr(GPtrArray) names = folder_names(cache, ".");
    unlinkat(cache, CHECKSUM_FILE, 0);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(lab->cache, name, NULL);
        if (strcmp(name, CHECKSUM_FILE) != 0)
            replay_discard(lab->storage.home_path, path);
    }
}

/* All that the build and its failure depend on. */
static char *cache_key(const Lab *lab) {
    Stamp packages = stamp_of_path(AT_FDCWD, PACKAGE_DATABASE, 0);
    g_autofree char *version = stamp_version(&packages);
    g_autofree char *cookbook = record_to_text(&cookbook_schema, lab->bundle->cookbook);
    g_autofree char *run = case_key(lab_first_case(lab));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s %s", version, cookbook, run, lab->bundle->manifest->folder);
    g_autoptr(GPtrArray) paths = table_sorted_keys(lab->trees[SIDE_BUGGY]);
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(lab->trees[SIDE_BUGGY], path);
        g_string_append_printf(text, "\n%s %o %s", file->blob, file->mode, path);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

/* Whoever is still copying it finds it gone, and builds from clean. */
static void drop_oldest(const Lab *lab, const char *parent) {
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
    if (names->len > MAX_BUILDS && oldest && strcmp(oldest, lab->cache) != 0)
        replay_discard(lab->storage.home_path, oldest);
}

static int lock_cache(const Lab *lab, GError **error) {
    g_mkdir_with_parents(lab->cache, 0700);
    g_auto(Fd) fd = open(lab->cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK)
            error_set(error, AFID_ERROR_FAILED, errno, "cannot use %s", lab->cache);
        if (*error || !budget_remains(lab->budget, error))
            return -1;
        budget_report(lab->budget, "waiting for another build of the buggy side");
        poll(&(struct pollfd){lab->budget->over_fd, POLLIN, 0}, 1, LOOK_AGAIN_MS);
    }
    futimens(fd, NULL);
    return g_steal_fd(&fd);
}

Report *lab_prepare(Lab *lab, GError **error) {
    g_autoptr(Report) report = report_new();
    g_autofree char *parent = g_build_filename(lab->storage.home_path, HOME_BUILT, NULL);
    g_autofree char *key = cache_key(lab);
    lab->cache = g_build_filename(parent, key, NULL);
    g_auto(Fd) lock = lock_cache(lab, error);
    report->reused = is_whole(lock);
    if (!report->reused)
        discard_stages(lab, lock);
    if (lock < 0 || (!report->reused && !proof_of_failure(lab, report, error)))
        return NULL;
    g_ptr_array_set_size(report->lines, 0);
    if (report->ruling != RULING_PASS)
        report->ruling = RULING_MISSING_ENVIRONMENT;
    if (report->ruling == RULING_PASS && !report->reused) {
        const Assembly *buggy = lab->sides[SIDE_BUGGY];
        g_autofree char *stage = g_strdup_printf("%s/%u", lab->cache, buggy->way);
        if (builder_save(buggy->builders->pdata[buggy->way], stage))
            home_write_file(lock, CHECKSUM_FILE, &(uint64_t){checksum_of_stages(lock)},
                            sizeof(uint64_t));
    }
    drop_oldest(lab, parent);
    return g_steal_pointer(&report);
}

/* Tests are not the candidate's to edit, other than as the developer did. */
static void restore_tests(const Lab *lab, Tree *candidate) {
    Tree *fixed = lab->trees[SIDE_FIXED];
    FOR_EACH (const char, path, lab->bundle->manifest->tests)
        if (!fixed || tree_differs_at(candidate, fixed, path))
            tree_take(candidate, lab->trees[SIDE_BUGGY], path);
}

static Ruling ruling_of(const Take *take) {
    const Failure *failure = take->outcome->failure;
    if (failure && failure_is_compile_error(failure))
        return RULING_BUILD_FAILED;
    return take->outcome->report->ending == ENDING_TIME ? RULING_TIMEOUT : RULING_FAIL;
}

static bool run_suite(const Assembly *assembly, Report *report, GError **error) {
    const Lab *lab = assembly->lab;
    const Suite *suite = lab->bundle->suite;
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        g_autofree char *name = report_name(suite, bundle_case_index);
        budget_report(lab->budget, "running %s", name);
        g_autoptr(Take) take =
            assembly_run(assembly, bundle_case->test_case,
                         bundle_case_index < suite->cases->len ? AIM_PASS : AIM_ONCE, error);
        if (!take)
            return false;
        char *difference = take_difference(take, bundle_case, lab->bundle);
        if (difference && report->ruling == RULING_PASS) {
            report_rule(report, ruling_of(take), "%s %s", name, difference);
            if (take_is(take, RESULT_CHANGED) || take_is(take, RESULT_INCONCLUSIVE))
                report_blame_environment(report, lab, take->outcome->observation->errors, true);
        }
        report_add(report, g_steal_pointer(&name), bundle_case->test_case,
                   difference ? difference : g_strdup("passes"), !difference);
        /* The others might each take as long. */
        if (ruling_of(take) != RULING_FAIL)
            break;
    }
    return true;
}

bool lab_try(Lab *lab, Tree *candidate, Report *report, GError **error) {
    restore_tests(lab, candidate);
    budget_report(lab->budget, "building the candidate");
    g_autoptr(Assembly) assembly = assembly_new(lab, candidate, 0, error);
    if (assembly && assembly->complaint) {
        report_rule(report, RULING_BUILD_FAILED, "%s", assembly->complaint);
        report_blame_environment(report, lab, NULL, true);
    } else if (assembly) {
        run_suite(assembly, report, error);
    }
    if (*error && budget_has_run_out(lab->budget)) {
        report_rule(report, RULING_TIMEOUT, "its time budget ran out");
        g_clear_error(error);
    }
    return !*error;
}
