/* Checks the blobs. A lost one is restored from the file that it was copied from, if that still has
 * the same bytes. Otherwise the rows that name it are made to do without it. */
#include "store/fsck/checker.h"

#include "monitor/home/home.h"
#include "store/blobs.h"
#include "util/sha256.h"

typedef struct {
    const Checker *checker;
    GHashTable *wanted; /* the set of named blobs that are missing or damaged */
    CaseRow *row;
    char *loss; /* the first thing that the row's case cannot do without, and has lost */
} BlobSearch;

static bool has_hash(GBytes *bytes, const char *hash) {
    g_autofree char *actual = bytes ? bytes_sha256(bytes) : NULL;
    return g_strcmp0(actual, hash) == 0;
}

static bool restore(const BlobSearch *search, const char *hash, const char *path) {
    const Checker *checker = search->checker;
    g_autoptr(GBytes) bytes =
        path && checker->repairs ? file_read_steady(AT_FDCWD, path, &(Stamp){0}) : NULL;
    g_autofree char *stored =
        has_hash(bytes, hash) ? blobs_put(checker->home, bytes, checker->error) : NULL;
    if (stored) {
        checker_report(checker, DAMAGE_REPAIRED, "the stored copy of %s was missing or damaged",
                       path);
        g_hash_table_remove(search->wanted, stored);
    }
    return stored != NULL;
}

/* Tries to restore the blob first. */
static bool is_lost(const BlobSearch *search, const char *hash, const char *path) {
    return hash && g_hash_table_contains(search->wanted, hash) && !restore(search, hash, path);
}

static void restore_content(const Content *content, void *context) {
    BlobSearch *search = context;
    if (!is_lost(search, *content->slot, case_content_origin(search->row->body, content)))
        return;
    string_replace(content->slot, NULL);
    if (!search->loss && (!content->input || content->input->use != USE_NEARBY))
        search->loss = g_strdup_printf("the stored copy of %s is lost", content->what);
}

/* Gives up a case that has lost an input. Its fault keeps a fix that was found. If it was the last
 * case, the fault gives up its signature, so that the next such failure becomes a new fault. */
static void write_off(const BlobSearch *search, const Project *project, CaseRow *row) {
    const Checker *checker = search->checker;
    g_autoptr(Fault) fault = store_fault(checker->store, row->fault, checker->error);
    if (!fault)
        return;
    checker_report(checker, DAMAGE_WRITTEN_OFF, "a case of fault %" PRId64 " in %s: %s",
                   fault->number, project->root, search->loss);
    row->status = CASE_UNREPRODUCED;
    string_replace(&row->run_key, NULL);
    store_save_case(checker->store, row, checker->error);
    g_autoptr(GPtrArray) cases = store_cases(checker->store, row->fault, checker->error);
    FOR_EACH (const CaseRow, other, cases)
        if (other->status != CASE_UNREPRODUCED && other->status != CASE_RETIRED) {
            if (!fault_has_triple_of(fault, row->id))
                store_delete_case(checker->store, row->id, checker->error);
            return;
        }
    if (fault->state != STATE_FIXED && fault->state != STATE_DISMISSED)
        fault->state = STATE_UNREPRODUCED;
    fault->awaits_proof = false;
    string_replace(&fault->signature, g_strconcat(SIGNATURE_UNREPRODUCED, search->loss, NULL));
    string_replace(&fault->reason, g_strdup(search->loss));
    store_save_fault(checker->store, fault, checker->error);
}

static void restore_case(BlobSearch *search, const Project *project, CaseRow *row) {
    const Checker *checker = search->checker;
    search->row = row;
    case_each_content(row->body, restore_content, search);
    FOR_EACH (Code, code, row->body->code)
        if (is_lost(search, code->content, code->path))
            string_replace(&code->content, NULL);
    if (search->loss)
        string_replace(&row->body->refusal, g_strdup(search->loss));
    store_save_case(checker->store, row, checker->error);
    if (search->loss) {
        write_off(search, project, row);
        g_autoptr(GPtrArray) members = store_suite_members(checker->store, row->id, checker->error);
        FOR_EACH (CaseRow, member, members)
            write_off(search, project, member);
    }
    string_replace(&search->loss, NULL);
}

static void restore_all(BlobSearch *search) {
    Store *store = search->checker->store;
    g_autoptr(GPtrArray) projects = store_projects(store, search->checker->error);
    FOR_EACH (const Project, project, projects) {
        g_autoptr(GPtrArray) cases =
            store_project_cases(store, project->id, search->checker->error);
        FOR_EACH (CaseRow, row, cases)
            if (!row->suite) /* a member's files are those of its suite */
                restore_case(search, project, row);
    }
    g_autoptr(GPtrArray) keys = table_sorted_keys(search->wanted);
    g_autoptr(GPtrArray) hashes = strings_new();
    strings_add_all(hashes, keys);
    FOR_EACH (const char, hash, hashes) {
        g_autoptr(GPtrArray) places = store_places_of_blob(store, hash, search->checker->error);
        bool is_back = false;
        FOR_EACH (const char, place, places)
            is_back = is_back || restore(search, hash, place);
        if (is_back || *search->checker->error)
            continue;
        store_unname_blob(store, hash, search->checker->error);
        checker_report(search->checker, DAMAGE_WRITTEN_OFF,
                       "the stored file %.12s%s%s is missing or damaged", hash,
                       places->len ? ", a version of " : "",
                       places->len ? (char *)places->pdata[0] : "");
    }
}

void check_blobs(const Checker *checker) {
    g_autoptr(GHashTable) wanted = store_named_blobs(checker->store, checker->error);
    if (*checker->error)
        return;
    FOR_EACH_IN_FOLDER (hash, checker->home, HOME_BLOBS) {
        g_autoptr(GBytes) bytes = blobs_read(checker->home, hash, NULL);
        if (has_hash(bytes, hash)) {
            g_hash_table_remove(wanted, hash);
            continue;
        }
        if (!g_hash_table_contains(wanted, hash))
            checker_report(checker, DAMAGE_REPAIRED,
                           "the stored file %.12s, which nothing needs, is damaged", hash);
        if (checker->repairs)
            blobs_remove(checker->home, hash);
    }
    if (g_hash_table_size(wanted) > 0 && checker->repairs)
        restore_all(&(BlobSearch){.checker = checker, .wanted = wanted});
    else if (g_hash_table_size(wanted) > 0)
        checker_report(checker, DAMAGE_REMAINS, "stored files are missing or damaged");
}
