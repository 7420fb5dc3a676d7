#include "gather.h"

enum {
    SILENCE_S = 60
};

void gathering_free(Gathering *gathering) {
    spool_join_free(gathering->join);
    g_free(gathering->system);
    g_free(gathering);
}

static bool takes(const Gathering *gathering, const char *name) {
    return g_strcmp0(gathering->system, spool_system_of(name)) == 0;
}

Gathering *gather_add(Daemon *daemon, const char *name, Entry *part) {
    Gathering *found = NULL;
    FOR_EACH (Gathering, gathering, daemon->gatherings)
        found = takes(gathering, name) ? gathering : found;
    if (!found) {
        found = g_new0(Gathering, 1);
        found->system = g_strdup(spool_system_of(name));
        found->join = spool_join_new(daemon->storage.home, part->system);
        g_ptr_array_add(daemon->gatherings, found);
    }
    spool_join_add(found->join, name, part);
    found->last_sign = clock_now(CLOCK_MONOTONIC);
    return found;
}

Gathering *gather_find_earlier(const Daemon *daemon, const char *name, const Entry *entry) {
    FOR_EACH (Gathering, gathering, daemon->gatherings)
        if (spool_join_is_outdated_by(gathering->join, entry) ||
            (!takes(gathering, name) && spool_join_feeds(gathering->join, entry)))
            return gathering;
    return NULL;
}

bool gather_has_stalled(const Daemon *daemon, Gathering *gathering) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (watcher_sees_build(daemon, 0))
        gathering->last_sign = now;
    return now - gathering->last_sign > SILENCE_S * NS_PER_S;
}

GHashTable *gather_names(const Daemon *daemon) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Gathering, gathering, daemon->gatherings)
        FOR_EACH (char, name, gathering->join->names)
            g_hash_table_add(names, name);
    return names;
}
