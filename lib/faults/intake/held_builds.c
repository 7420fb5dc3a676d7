#include "faults/intake/held_builds.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/running.h"

enum {
    STALL_S = 60
};

bool intake_sees_build(int home, int64_t since) {
    FOR_EACH_IN_FOLDER (run, home, RUNS_FOLDER) {
        g_autofree char *mark = g_build_filename(RUNS_FOLDER, run, RUN_BUILD_MARK, NULL);
        int64_t started = g_ascii_strtoll(run, NULL, 10);
        if (started >= since && faccessat(home, mark, F_OK, 0) == 0 &&
            running_any(home, started, 1))
            return true;
    }
    return false;
}

void held_build_free(HeldBuild *build) {
    spool_join_free(build->join);
    g_free(build->system);
    g_free(build);
}

static bool is_part_of(const HeldBuild *build, const char *name) {
    return g_strcmp0(build->system, spool_system_of(name)) == 0;
}

HeldBuild *held_builds_add(Intake *intake, const char *name, Entry *part) {
    HeldBuild *found = NULL;
    FOR_EACH (HeldBuild, build, intake->held_builds)
        found = is_part_of(build, name) ? build : found;
    if (!found) {
        found = g_new0(HeldBuild, 1);
        found->system = g_strdup(spool_system_of(name));
        found->join = spool_join_new(intake->life->storage.home, part->system);
        g_ptr_array_add(intake->held_builds, found);
    }
    spool_join_add(found->join, name, part);
    found->last_activity = clock_now(CLOCK_MONOTONIC);
    return found;
}

HeldBuild *held_builds_find_earlier(const Intake *intake, const char *name, const Entry *entry) {
    FOR_EACH (HeldBuild, build, intake->held_builds)
        if (spool_join_is_outdated_by(build->join, entry) ||
            (!is_part_of(build, name) && spool_join_feeds(build->join, entry)))
            return build;
    return NULL;
}

bool held_build_has_stalled(const Intake *intake, HeldBuild *build) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (intake_sees_build(intake->life->storage.home, 0))
        build->last_activity = now;
    return now - build->last_activity > STALL_S * NS_PER_S;
}

GHashTable *held_builds_names(const Intake *intake) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const HeldBuild, build, intake->held_builds)
        FOR_EACH (char, name, build->join->names)
            g_hash_table_add(names, name);
    return names;
}
