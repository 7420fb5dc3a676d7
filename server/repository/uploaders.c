/* Shares this process among those who upload, so that one participant's slow, large or costly
 * uploads do not keep the others waiting. */
#include "repository/repository_parts.h"

#include <semaphore.h>

enum {
    MAX_UPLOADS = 256, /* past that, only a participant who has none under way may start one */
    MAX_UPLOADS_OF_ONE = 32,
    MAX_CHECKS = 4, /* checking a bundle is what takes memory and processor time */
    MAX_CHECKS_OF_ONE = 2,
};

struct Uploaders {
    GMutex lock;
    GHashTable *by_pseudonym; /* of Uploader */
    int uploads;
    sem_t checks; /* how many more may start */
};

struct Uploader {
    Uploaders *all;
    const char *pseudonym;
    int uploads;
    int64_t bytes; /* of those uploads */
    sem_t checks;
};

static void uploader_free(void *pointer) {
    Uploader *uploader = pointer;
    sem_destroy(&uploader->checks);
    g_free(uploader);
}

Uploaders *uploaders_new(void) {
    Uploaders *all = g_new0(Uploaders, 1);
    g_mutex_init(&all->lock);
    all->by_pseudonym = table_new(uploader_free);
    sem_init(&all->checks, 0, MAX_CHECKS);
    return all;
}

void uploaders_free(Uploaders *all) {
    g_mutex_clear(&all->lock);
    g_hash_table_unref(all->by_pseudonym);
    sem_destroy(&all->checks);
    g_free(all);
}

int repository_uploads_under_way(Repository *repository) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repository->uploaders->lock);
    return repository->uploaders->uploads;
}

Uploader *uploader_enter(Uploaders *all, const char *pseudonym, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&all->lock);
    Uploader *uploader = g_hash_table_lookup(all->by_pseudonym, pseudonym);
    if (!uploader) {
        char *key = g_strdup(pseudonym);
        uploader = g_memdup2(&(Uploader){all, .pseudonym = key}, sizeof(Uploader));
        sem_init(&uploader->checks, 0, MAX_CHECKS_OF_ONE);
        g_hash_table_insert(all->by_pseudonym, key, uploader);
    } else if (uploader->uploads >= MAX_UPLOADS_OF_ONE || all->uploads >= MAX_UPLOADS) {
        g_set_error(error, REPOSITORY_ERROR, REPOSITORY_ERROR_BUSY,
                    "%d uploads are under way, %d of them yours; try again when one has ended",
                    all->uploads, uploader->uploads);
        return NULL;
    }
    uploader->uploads++;
    all->uploads++;
    return uploader;
}

void uploader_leave(Uploader *uploader, int64_t claimed) {
    Uploaders *all = uploader->all;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&all->lock);
    all->uploads--;
    uploader->bytes -= claimed;
    if (--uploader->uploads == 0)
        g_hash_table_remove(all->by_pseudonym, uploader->pseudonym);
}

bool uploader_claim(Uploader *uploader, int64_t bytes, int64_t most, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&uploader->all->lock);
    if (bytes > most - uploader->bytes) {
        g_set_error_literal(error, REPOSITORY_ERROR, REPOSITORY_ERROR_BUSY,
                            "your other uploads under way take the rest of your quota; try again "
                            "when they have ended");
        return false;
    }
    uploader->bytes += bytes;
    return true;
}

void uploader_begin_check(Uploader *uploader) {
    TEMP_FAILURE_RETRY(sem_wait(&uploader->checks));
    TEMP_FAILURE_RETRY(sem_wait(&uploader->all->checks));
}

void uploader_end_check(Uploader *uploader) {
    sem_post(&uploader->all->checks);
    sem_post(&uploader->checks);
}
