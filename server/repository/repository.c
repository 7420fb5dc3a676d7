/* Opens the database and the file store of a repository. */
#include "repository/repository_parts.h"

Repository *repository_open(const Location *location, GError **error) {
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    g_autofree char *bundles = g_build_filename(location->data, "bundles", NULL);
    repository->incoming = g_build_filename(location->data, "incoming", NULL);
    repository->reserve = g_build_filename(location->data, "reserve", NULL);
    repository->folder = g_strdup(location->data);
    repository->uploaders = uploaders_new();
    g_mutex_init(&repository->trial_lock);
    g_mutex_init(&repository->renewal_lock);
    /* SQLite needs some disk space even to read. */
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    bool is_open =
        (g_mkdir_with_parents(repository->incoming, 0700) == 0 ||
         FAIL_ERRNO(error, "cannot use the folder %s", location->data)) &&
        (repository->database = database_open(location->data, location->database, error)) &&
        database_migrate(repository->database, error) &&
        (repository->files = file_store_open(location->blobs ? location->blobs : bundles, error));
    return is_open ? g_steal_pointer(&repository) : NULL;
}

Repository *repository_open_existing(const Location *location, GError **error) {
    if (location->database || database_is_in(location->data))
        return repository_open(location, error);
    return FAIL_WITH(NULL, error, "there is no repository in %s", location->data);
}

void repository_close(Repository *repository) {
    g_clear_pointer(&repository->database, database_close);
    g_clear_pointer(&repository->files, file_store_close);
    uploaders_free(repository->uploaders);
    g_mutex_clear(&repository->trial_lock);
    g_mutex_clear(&repository->renewal_lock);
    g_free(repository->folder);
    g_free(repository->reserve);
    g_free(repository->incoming);
    g_free(repository);
}

bool repository_has_its_files(Repository *repository, GError **error) {
    g_autoptr(json_t) faults =
        database_ask(repository->database, SQL_READ, "newest_stems", NULL, error);
    g_autoptr(GError) cause = NULL;
    FOR_EACH_JSON (fault, faults) {
        g_autofree char *name = file_name(field_text(fault, "stem"), FILE_BUNDLE);
        g_autoptr(FileStoreReader) reader = file_store_read(repository->files, name, 0, &cause);
        if (reader)
            return true;
    }
    return faults &&
           (!cause || FAIL(error, "the bundles are elsewhere; check --blobs: %s", cause->message));
}
