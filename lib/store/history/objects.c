/* The back end through which libgit2 reads and writes a history's objects.
 *
 * Unlike libgit2's own, it tells a damaged object from a missing one, and writes a damaged object
 * again when it is next offered its bytes. New objects go through stage.c. */
#include "store/history/pack_check.h"

#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>

enum {
    FILES_PRIORITY = 1,
    MEMORY_PRIORITY, /* higher, so it gets all writes */
};

typedef struct {
    git_odb_backend base;
    History *history;
    git_odb_backend *packs;
} Backend;

static int read_loose(const Backend *backend, const git_oid *id, LoosePart part,
                      LooseObject *object) {
    const History *history = backend->history;
    const char *name = git_oid_tostr_s(id);
    const LooseObject *staged = g_hash_table_lookup(history->staged, name);
    if (staged && part == LOOSE_HEADER) {
        *object = *staged;
        return 0;
    }
    g_autofree char *path = staged ? g_strconcat(HISTORY_STAGE "/", name, NULL) : loose_path(name);
    return loose_read(history->folder, path, part, object);
}

static int read_packed(const Backend *backend, const git_oid *id, LoosePart part,
                       LooseObject *object) {
    git_odb_backend *packs = backend->packs;
    return part == LOOSE_WHOLE ? packs->read(&object->data, &object->size, &object->type, packs, id)
                               : packs->read_header(&object->size, &object->type, packs, id);
}

static int fail_with(int cause) {

    git_error_set_str(GIT_ERROR_OS, g_strerror(cause));
    return GIT_ERROR;
}

static bool has_damaged_pack(const History *history) {
    g_autoptr(GPtrArray) damaged = packs_find_damaged(history->folder, PACK_ENDS);
    return damaged->len > 0;
}

static int find(const Backend *backend, const git_oid *id, LoosePart part, LooseObject *object) {
    int result = read_packed(backend, id, part, object);
    int cause = result == 0 ? 0 : read_loose(backend, id, part, object);
    /* It may have been packed, or its pack replaced, since the history was opened. */
    if (cause && backend->packs->refresh(backend->packs) == 0)
        result = read_packed(backend, id, part, object);
    if (!cause || result == 0)
        return 0;
    if (cause != ENOENT && cause != EBADMSG)
        return fail_with(cause);
    if (cause == ENOENT && result == GIT_ENOTFOUND && !has_damaged_pack(backend->history))
        return GIT_ENOTFOUND;
    g_autofree char *damage =
        g_strdup_printf("the git object %.10s is damaged", git_oid_tostr_s(id));
    git_error_set_str(HISTORY_CLASS_DAMAGED, damage);
    return GIT_EMISMATCH;
}

static int on_read(void **data, size_t *size, git_object_t *type, git_odb_backend *backend,
                   const git_oid *id) {
    LooseObject object = {0};
    int result = find((Backend *)backend, id, LOOSE_WHOLE, &object);
    *data = object.data;
    *size = object.size;
    *type = object.type;
    return result;
}

static int on_read_header(size_t *size, git_object_t *type, git_odb_backend *backend,
                          const git_oid *id) {
    LooseObject object = {0};
    int result = find((Backend *)backend, id, LOOSE_HEADER, &object);
    *size = object.size;
    *type = object.type;
    return result;
}

static int on_exists(git_odb_backend *backend, const git_oid *id) {
    return find((Backend *)backend, id, LOOSE_HEADER, &(LooseObject){0}) == 0;
}

/* libgit2 asks this before a write, which it leaves out if the answer is 0. */
static int on_freshen(git_odb_backend *backend, const git_oid *id) {
    LooseObject object = {0};
    bool is_sound = read_packed((Backend *)backend, id, LOOSE_WHOLE, &object) == 0 ||
                    read_loose((Backend *)backend, id, LOOSE_WHOLE, &object) == 0;
    g_free(object.data);
    return is_sound ? 0 : GIT_ENOTFOUND;
}

static int on_write(git_odb_backend *backend, const git_oid *id, const void *data, size_t size,
                    git_object_t type) {
    g_autofree char *name = g_strdup(git_oid_tostr_s(id));
    return stage_object(((Backend *)backend)->history, name,
                        &(LooseObject){type, size, (void *)data})
               ? 0
               : fail_with(errno);
}

static void on_free(git_odb_backend *base) {
    Backend *backend = (Backend *)base;
    backend->packs->free(backend->packs);
    g_free(backend);
}

int objects_open(History *history) {
    g_autofree char *path = g_build_filename(history->path, "objects", NULL);
    git_odb_backend *packs = NULL;
    int result = git_odb_new(&history->objects);
    result = result < 0 ? result : git_odb_backend_pack(&packs, path);
    if (result < 0)
        return result;
    Backend *backend = g_new0(Backend, 1);
    *backend = (Backend){.base = {.version = GIT_ODB_BACKEND_VERSION,
                                  .read = on_read,
                                  .read_header = on_read_header,
                                  .exists = on_exists,
                                  .freshen = on_freshen,
                                  .write = history->access == HISTORY_READ ? NULL : on_write,
                                  .free = on_free},
                         .history = history,
                         .packs = packs};
    result = git_odb_add_backend(history->objects, &backend->base, FILES_PRIORITY);
    if (result < 0 || history->access != HISTORY_READ)
        return result;
    git_odb_backend *memory = NULL;
    result = git_mempack_new(&memory);
    return result < 0 ? result : git_odb_add_backend(history->objects, memory, MEMORY_PRIORITY);
}
