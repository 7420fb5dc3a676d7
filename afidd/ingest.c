#include "intake.h"

#include "passes.h"

enum {
    RETRY_MS = 5000
};

static void take_entry(Daemon *daemon, const SpoolReader *reader, const char *name,
                       GError **error) {
    const Entry *entry = reader->entry;
    g_auto(Intake) intake = {.daemon = daemon, .reader = reader, .error = error};
    if (entry->build)
        intake_build(&intake);
    if (entry->fallback)
        intake_case(daemon, reader, name, entry->fallback, CASE_RESERVE, error);
    FOR_EACH (Case, test, entry->cases)
        intake_case(daemon, reader, name, test, CASE_PENDING, error);
    g_autofree char **words = strings_as_vector(entry->argv);
    const Case *first = entry->cases->len > 0 ? entry->cases->pdata[0] : NULL;
    const char *expected = first && first->expected_name ? first->expected_name : "";
    store_note_command(daemon->court.store, name,
                       (int64_t)passes_command_key(entry->cwd, words, expected));
    if (entry->fallback)
        faults_settle_run(daemon, name, entry->started);
}

static bool ingest_entry(Daemon *daemon, const char *name, GError **error) {
    Store *store = daemon->court.store;
    g_autoptr(SpoolReader) reader = spool_open(daemon->court.home, name, error);
    if (!reader)
        return false;
    store_begin(store);
    if (store_note_ingested(store, name))
        take_entry(daemon, reader, name, error);
    return store_commit(store, error);
}

void ingest_spool(Daemon *daemon) {
    g_autoptr(GPtrArray) names = spool_list(daemon->court.home);
    string_replace(&daemon->trouble, NULL);
    FOR_EACH (const char, name, names) {
        g_autoptr(GError) error = NULL;
        if (g_hash_table_contains(daemon->skipped, name))
            continue;
        if (ingest_entry(daemon, name, &error)) {
            spool_remove(daemon->court.home, name);
            daemon->last_busy = clock_now(CLOCK_MONOTONIC);
            daemon->places_changed = true; /* a build may have made their folders anew */
            continue;
        }
        daemon_log("spool entry %s: %s", name, error->message);
        if (error->code == AFID_ERROR_DAMAGED)
            spool_set_aside(daemon->court.home, name);
        if (error->code != AFID_ERROR_FAILED) {
            set_add(daemon->skipped, name);
            continue;
        }
        /* Builds must be taken in order, so on a full disk the rest wait too. */
        daemon->trouble = g_strdup(error->message);
        daemon_advance_later(daemon, RETRY_MS);
        return;
    }
}
