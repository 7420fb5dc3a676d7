#include "repository_parts.h"

#include "share/bundle/bundle.h"

#include <errno.h>
#include <sys/random.h>

G_DEFINE_QUARK(repository_error, repository_error)

int64_t seconds_now(void) {
    return g_get_real_time() / G_USEC_PER_SEC;
}

char *random_hex(size_t size) {
    g_autofree unsigned char *bytes = g_malloc(size);
    if (getentropy(bytes, size) < 0)
        g_error("the kernel gives no random bytes: %s", g_strerror(errno));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

char *file_name(const char *stem, FaultFile which) {
    return g_strconcat(stem, which == FILE_BUNDLE ? BUNDLE_EXTENSION : ".patch", NULL);
}

json_t *repository_find(Repository *repository, const char *name, json_t *values, GError **error) {
    g_autoptr(json_t) rows = database_ask(repository->database, SQL_READ, name, values, error);
    return json_incref(json_array_get(rows, 0));
}

Repository *repository_open(const Location *location, GError **error) {
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    g_autofree char *bundles = g_build_filename(location->data, "bundles", NULL);
    repository->incoming = g_build_filename(location->data, "incoming", NULL);
    repository->reserve = g_build_filename(location->data, "reserve", NULL);
    repository->folder = g_strdup(location->data);
    repository->uploaders = uploaders_new();
    g_mutex_init(&repository->trial_lock);
    /* SQLite makes files even to read. */
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    bool is_open =
        (g_mkdir_with_parents(repository->incoming, 0700) == 0 ||
         FAIL_ERRNO(error, "cannot use the folder %s", location->data)) &&
        (repository->database = database_open(location->data, location->database, error)) &&
        (repository->shelf = shelf_open(location->blobs ? location->blobs : bundles, error));
    return is_open ? g_steal_pointer(&repository) : NULL;
}

Repository *repository_open_existing(const Location *location, GError **error) {
    if (location->database || database_is_in(location->data))
        return repository_open(location, error);
    error_set(error, AFID_ERROR_FAILED, 0, "there is no repository in %s", location->data);
    return NULL;
}

void repository_close(Repository *repository) {
    g_clear_pointer(&repository->database, database_close);
    g_clear_pointer(&repository->shelf, shelf_close);
    uploaders_free(repository->uploaders);
    g_mutex_clear(&repository->trial_lock);
    g_free(repository->folder);
    g_free(repository->reserve);
    g_free(repository->incoming);
    g_free(repository);
}

bool repository_has_its_shelf(Repository *repository, GError **error) {
    g_autoptr(json_t) faults =
        database_ask(repository->database, SQL_READ, "newest_stems", NULL, error);
    g_autoptr(GError) cause = NULL;
    FOR_EACH_JSON (fault, faults) {
        g_autofree char *name = file_name(field_text(fault, "stem"), FILE_BUNDLE);
        g_autoptr(ShelfReader) reader = shelf_read(repository->shelf, name, 0, &cause);
        if (reader)
            return true;
    }
    return faults &&
           (!cause || FAIL(error, "the bundles are elsewhere; check --blobs: %s", cause->message));
}
