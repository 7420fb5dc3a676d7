/* A lost blob may still lie where it was taken from. */
#include "store/fsck/fsck_parts.h"

#include "monitor/home/home.h"
#include "store/blobs.h"
#include "util/files.h"
#include "util/sha256.h"

#include <fcntl.h>
#include <inttypes.h>

typedef struct {
    const Audit *audit;
    GHashTable *wanted; /* the set of named blobs that are missing or damaged */
    CaseRow *row;
    char *loss; /* the first thing that the row's case cannot do without, and has lost */
} Search;

static bool has_hash(GBytes *bytes, const char *hash) {
    g_autofree char *actual = bytes ? bytes_sha256(bytes) : NULL;
    return g_strcmp0(actual, hash) == 0;
}

static bool restore(const Search *search, const char *hash, const char *path) {
    const Audit *audit = search->audit;
    g_autoptr(GBytes) bytes =
        path && audit->repairs ? file_read_steady(AT_FDCWD, path, &(Stamp){0}) : NULL;
    g_autofree char *stored = has_hash(bytes, hash) ? blobs_put(audit->home, bytes, NULL) : NULL;
    if (stored) {
        audit_report(audit, DAMAGE_REPAIRED, "the stored copy of %s was missing or damaged", path);
        g_hash_table_remove(search->wanted, stored);
    }
    return stored != NULL;
}

static bool is_lost(const Search *search, const char *hash, const char *path) {
    return hash && g_hash_table_contains(search->wanted, hash) && !restore(search, hash, path);
}

static void look_for_content(const Content *content, void *context) {
    Search *search = context;
    if (!is_lost(search, *content->slot, case_content_origin(search->row->body, content)))
        return;
    string_replace(content->slot, NULL);
    if (!search->loss && (!content->input || content->input->use != USE_NEARBY))
        search->loss = g_strdup_printf("the stored copy of %s is lost", content->what);
}

/* A fix that was found stays, and the next failure of the kind starts anew. */
static void write_off(const Search *search) {
    Store *store = search->audit->store;
    CaseRow *row = search->row;
    row->status = CASE_UNREPRODUCED;
    string_replace(&row->run_key, NULL);
    string_replace(&row->body->refusal, g_strdup(search->loss));
    store_save_case(store, row, store_pending(store));
    g_autoptr(GPtrArray) cases = store_cases(store, row->fault, store_pending(store));
    FOR_EACH (const CaseRow, other, cases)
        if (other->status != CASE_UNREPRODUCED) {
            g_autoptr(Fault) fault = store_fault(store, row->fault, store_pending(store));
            if (fault && !fault_has_triple_of(fault, row->id))
                store_delete_case(store, row->id, store_pending(store));
            return;
        }
    g_autoptr(Fault) fault = store_fault(store, row->fault, store_pending(store));
    if (!fault)
        return;
    if (fault->state != STATE_FIXED && fault->state != STATE_DISMISSED)
        fault->state = STATE_UNREPRODUCED;
    fault->awaits_proof = false;
    string_replace(&fault->signature, g_strconcat("unreproduced ", search->loss, NULL));
    string_replace(&fault->reason, g_strdup(search->loss));
    store_save_fault(store, fault, store_pending(store));
}

static void look_for_case(Search *search, const Project *project, CaseRow *row) {
    const Audit *audit = search->audit;
    search->row = row;
    case_each_content(row->body, look_for_content, search);
    FOR_EACH (Code, code, row->body->code)
        if (is_lost(search, code->content, code->path))
            string_replace(&code->content, NULL);
    store_save_case(audit->store, row, store_pending(audit->store));
    g_autoptr(Fault) fault =
        search->loss ? store_fault(audit->store, row->fault, store_pending(audit->store)) : NULL;
    if (fault) {
        audit_report(audit, DAMAGE_WRITTEN_OFF, "a case of fault %" PRId64 " in %s: %s",
                     fault->number, project->root, search->loss);
        write_off(search);
    }
    string_replace(&search->loss, NULL);
}

static void look_for_all(Search *search) {
    Store *store = search->audit->store;
    g_autoptr(GPtrArray) projects = store_projects(store, store_pending(store));
    FOR_EACH (const Project, project, projects) {
        g_autoptr(GPtrArray) cases = store_project_cases(store, project->id, store_pending(store));
        FOR_EACH (CaseRow, row, cases)
            look_for_case(search, project, row);
    }
    g_autoptr(GPtrArray) keys = table_sorted_keys(search->wanted);
    g_autoptr(GPtrArray) hashes = strings_new();
    strings_add_all(hashes, keys);
    FOR_EACH (const char, hash, hashes) {
        g_autoptr(GPtrArray) places = store_places_of_blob(store, hash, store_pending(store));
        bool is_back = false;
        FOR_EACH (const char, place, places)
            is_back = is_back || restore(search, hash, place);
        if (is_back)
            continue;
        store_unname_blob(store, hash, store_pending(store));
        audit_report(search->audit, DAMAGE_WRITTEN_OFF,
                     "the stored file %.12s%s%s is missing or damaged", hash,
                     places->len ? ", a version of " : "",
                     places->len ? (char *)places->pdata[0] : "");
    }
}

void audit_blobs(const Audit *audit) {
    g_autoptr(GHashTable) wanted = store_named_blobs(audit->store, store_pending(audit->store));
    g_autoptr(GPtrArray) names = folder_names(audit->home, HOME_BLOBS);
    FOR_EACH (const char, hash, names) {
        g_autoptr(GBytes) bytes = blobs_get(audit->home, hash);
        if (has_hash(bytes, hash)) {
            g_hash_table_remove(wanted, hash);
            continue;
        }
        if (!g_hash_table_contains(wanted, hash))
            audit_report(audit, DAMAGE_REPAIRED,
                         "the stored file %.12s, which nothing needs, is damaged", hash);
        if (audit->repairs)
            blobs_remove(audit->home, hash);
    }
    if (g_hash_table_size(wanted) > 0 && audit->repairs)
        look_for_all(&(Search){.audit = audit, .wanted = wanted});
    else if (g_hash_table_size(wanted) > 0)
        audit_report(audit, DAMAGE_REMAINS, "stored files are missing or damaged");
}
