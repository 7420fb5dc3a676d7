/* Reads an untrusted bundle: extracts it, checks its members against the manifest, and imports its
 * git objects. */
#include "share/bundle/bundle_parts.h"

static bool check_members(const Manifest *manifest, GHashTable *members, GError **error) {
    static const char *const needed[] = {BUNDLE_CASES, BUNDLE_RECIPE, BUNDLE_SOURCES, BUNDLE_FIX,
                                         BUNDLE_FULL_PATCH};
    g_autoptr(GHashTable) listed = table_new(NULL);
    set_add(listed, BUNDLE_MANIFEST);
    FOR_EACH (const Member, wanted, manifest->files) {
        const Member *found = g_hash_table_lookup(members, wanted->name);
        const char *content = str_after(wanted->name, BLOB_PREFIX);
        if (!found || !set_add(listed, wanted->name))
            return FAIL_DAMAGED(error, found ? "it lists %.200s twice" : "it lacks %.200s",
                                wanted->name);
        if (found->size != wanted->size || strcmp(found->sha256, wanted->sha256) != 0 ||
            (content && strcmp(found->sha256, content) != 0))
            return FAIL_DAMAGED(error, "its member %s does not match its hash", found->name);
    }
    FOR_EACH_ENTRY (name, void, member, members)
        if (!g_hash_table_contains(listed, name))
            return FAIL_DAMAGED(error, "its manifest does not list the member %s", name);
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (!g_hash_table_contains(members, needed[i]))
            return FAIL_DAMAGED(error, "it lacks %s", needed[i]);
    return true;
}

/* Parsed JSON can take a hundred times the size of its text, so only one thread at a time parses
 * the cases and the recipe. */
static bool read_members(Bundle *bundle, GHashTable *members, GError **error) {
    static GMutex turn;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn);
    g_clear_pointer(&bundle->suite, suite_free);
    g_clear_pointer(&bundle->recipes, recipe_list_free);
    return (bundle->manifest ||
            FAIL_DAMAGED(error, "it is no bundle: it has no " BUNDLE_MANIFEST)) &&
           check_members(bundle->manifest, members, error) &&
           (bundle->suite =
                bundle_read_record(bundle->folder, &suite_schema, BUNDLE_CASES, error)) &&
           (bundle->recipes =
                bundle_read_record(bundle->folder, &recipe_list_schema, BUNDLE_RECIPE, error)) &&
           check_bundle(bundle, members, error);
}

static bool read_sources(const Bundle *bundle, int64_t most, GError **error) {
    g_auto(Fd) fd = openat(bundle->folder, BUNDLE_SOURCES, O_RDONLY | O_CLOEXEC);
    g_autoptr(History) history = bundle_history(bundle, HISTORY_READ, error);
    if (!history || !history_import(history, fd, BUNDLE_BRANCHES, BUNDLE_COMMITS(bundle->manifest),
                                    most, error))
        return false;
    FOR_EACH (const TimelineEntry, entry, bundle->manifest->timeline)
        if (entry->revision && !history_has_revision(history, entry->revision, error))
            return FAIL_DAMAGED(error, "its timeline names a revision that it lacks");
    return true;
}

Bundle *bundle_unpack(int fd, const char *path, int64_t most, GError **error) {
    g_autoptr(Bundle) bundle = bundle_new(path, error);
    if (!bundle)
        return NULL;
    g_clear_pointer(&bundle->manifest, manifest_free);
    g_autoptr(GHashTable) members =
        extract_members(fd, bundle->folder, most, &bundle->manifest, error);
    if (!members || !read_members(bundle, members, error) || !read_sources(bundle, most, error))
        return NULL;
    const Member *manifest = g_hash_table_lookup(members, BUNDLE_MANIFEST);
    bundle->uid = g_strdup(manifest->sha256);
    return g_steal_pointer(&bundle);
}
