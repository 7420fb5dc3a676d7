/* The server's log on stderr: its own failures, and a line for each request.
 *
 * While it serves, a thread of its own does the writing. So a pipe that nobody reads, or a terminal
 * that is paused, holds up no request: lines are dropped then, and their count is logged later. */
#include "site_parts.h"

#include "access_token.h"
#include "files.h"
#include "text.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MAX_PENDING = 1 << 20, /* bytes */
    STOP_SECONDS = 2,      /* to write them at the end */
    MAX_SHOWN = 200,       /* bytes of a method or a path */
};

static struct {
    GMutex lock;
    GCond changed;
    GString *pending; /* NULL unless the thread runs */
    int64_t dropped;  /* lines */
    bool is_stopping;
} queue;

static void *write_lines(void *unused) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&queue.lock);
    while (queue.pending->len > 0 || !queue.is_stopping) {
        if (queue.pending->len == 0) {
            g_cond_wait(&queue.changed, &queue.lock);
            continue;
        }
        g_autoptr(GString) lines = queue.pending;
        if (queue.dropped > 0)
            g_string_append_printf(
                lines, "afid-server: %" PRId64 " lines were dropped, as the log was not read\n",
                queue.dropped);
        queue.pending = g_string_new(NULL);
        queue.dropped = 0;
        g_mutex_unlock(&queue.lock);
        file_write_all(STDERR_FILENO, lines->str, lines->len);
        g_mutex_lock(&queue.lock);
    }
    g_string_free(g_steal_pointer(&queue.pending), TRUE);
    g_cond_broadcast(&queue.changed);
    return unused;
}

void log_start(void) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&queue.lock);
    queue.pending = g_string_new(NULL);
    g_thread_unref(g_thread_new("log", write_lines, NULL));
}

void log_stop(void) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)STOP_SECONDS * G_USEC_PER_SEC;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&queue.lock);
    queue.is_stopping = true;
    g_cond_broadcast(&queue.changed);
    while (queue.pending && g_cond_wait_until(&queue.changed, &queue.lock, deadline)) {
    }
}

static void add_line(const char *line) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&queue.lock);
    if (!queue.pending)
        file_write_all(STDERR_FILENO, line, strlen(line));
    else if (queue.pending->len < MAX_PENDING)
        g_string_append(queue.pending, line);
    else
        queue.dropped++;
    g_cond_broadcast(&queue.changed);
}

void log_failure(const char *message) {
    g_autofree char *printable = text_printable(message);
    g_autofree char *line = g_strconcat("afid-server: ", printable, "\n", NULL);
    add_line(line);
}

/* A client's text as one word of plain ASCII. A token may have been put there by mistake, with or
 * without its prefix, so a long run of hex digits is cut. Its start still tells a fault's uid. */
static char *loggable(const char *text) {
    static GRegex *secret;
    g_autofree char *start = g_strndup(text, MAX_SHOWN);
    g_autofree char *escaped = g_uri_escape_string(start, "/", FALSE);
    return g_regex_replace(
        text_pattern(&secret, "(?i)" TOKEN_PREFIX "\\w+|([0-9a-f]{8})[0-9a-f]{8,}"), escaped, -1, 0,
        "\\1...", 0, NULL);
}

char *log_describe(const Visit *visit) {
    /* The log must not keep the name of somebody who asked to be erased. */
    bool has_name = g_str_has_prefix(request_path(visit->request), PARTICIPANTS_PATH);
    g_autofree char *client = request_client(visit->request);
    g_autofree char *method = loggable(request_method(visit->request));
    g_autofree char *path =
        loggable(has_name ? PARTICIPANTS_PATH "..." : request_path(visit->request));
    return g_strjoin(" ", client, method, path, NULL);
}

void log_request(const Visit *visit, unsigned status, int64_t microseconds) {
    g_autofree char *time = text_time(clock_now(CLOCK_REALTIME));
    g_autofree char *line =
        g_strdup_printf("%s %s %u who=%s received=%" PRId64 " ms=%" PRId64 "\n", time,
                        visit->description, status, visit->caller ? visit->caller->pseudonym : "-",
                        request_received(visit->request), microseconds / 1000);
    add_line(line);
}
