#include "site/throttle.h"

enum {
    MAX_CLIENTS = 50000
};

/* The tables map each client to the time at which its bucket will be full again. */
struct Throttle {
    int64_t interval; /* microseconds, like the next */
    int64_t burst;
    GMutex lock;
    GHashTable *recent;
    GHashTable *earlier; /* dropped when `recent` is full, which bounds the memory */
};

Throttle *throttle_new(int per_second, int burst_seconds) {
    Throttle *throttle = g_new0(Throttle, 1);
    throttle->interval = per_second ? G_USEC_PER_SEC / per_second : 0;
    throttle->burst = (int64_t)burst_seconds * G_USEC_PER_SEC;
    throttle->recent = table_new(g_free);
    throttle->earlier = table_new(g_free);
    g_mutex_init(&throttle->lock);
    return throttle;
}

void throttle_free(Throttle *throttle) {
    g_hash_table_unref(throttle->recent);
    g_hash_table_unref(throttle->earlier);
    g_mutex_clear(&throttle->lock);
    g_free(throttle);
}

static int64_t *bucket_of(Throttle *throttle, const char *client) {
    int64_t *full_at = g_hash_table_lookup(throttle->recent, client);
    if (full_at)
        return full_at;
    const int64_t *known = g_hash_table_lookup(throttle->earlier, client);
    full_at = g_memdup2(known ? known : &(int64_t){0}, sizeof *full_at);
    if (g_hash_table_size(throttle->recent) == MAX_CLIENTS) {
        g_hash_table_unref(throttle->earlier);
        throttle->earlier = throttle->recent;
        throttle->recent = table_new(g_free);
    }
    g_hash_table_insert(throttle->recent, g_strdup(client), full_at);
    return full_at;
}

int throttle_take(Throttle *throttle, const char *client) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&throttle->lock);
    int64_t now = g_get_monotonic_time();
    int64_t *full_at = bucket_of(throttle, client);
    int64_t next = MAX(*full_at, now) + throttle->interval;
    int64_t wait = next - now - throttle->burst;
    if (wait > 0)
        return (int)((wait + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC);
    *full_at = next;
    return 0;
}
