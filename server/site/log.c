/* The server's log on stderr: its own failures, and a line for each request.
 *
 * While it serves, a thread of its own does the writing. So a pipe that nobody reads, or a terminal
 * that is paused, holds up no request: lines are dropped then, and their count is logged later. */
#include "site/site_parts.h"

#include "util/access_token.h"

#include <pthread.h>

enum {
    MAX_PENDING = 1 << 20,      /* bytes */
    PAUSE_MICROSECONDS = 10000, /* after a write, so that a busy server writes many lines at once */
    STOP_SECONDS = 3,           /* to write the rest at the end */
    MAX_SHOWN = 200,            /* bytes of a method or a path */
};

/* A pipe is the queue. With a mutex, all requests would wait whenever its holder is preempted. */
static struct {
    int ends[2];
    pthread_t writer;
    atomic_long dropped; /* lines */
} queue = {.ends = {-1, -1}};

static void *write_lines(void *unused) {
    static char lines[MAX_PENDING];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(queue.ends[0], lines, sizeof lines))) > 0;) {
        file_write_all(STDERR_FILENO, lines, (size_t)size);
        long dropped = atomic_exchange(&queue.dropped, 0);
        if (dropped > 0) {
            size = g_snprintf(lines, sizeof lines,
                              "afid-server: %ld lines were dropped, as the log was not read\n",
                              dropped);
            file_write_all(STDERR_FILENO, lines, (size_t)size);
        }
        g_usleep(PAUSE_MICROSECONDS);
    }
    return unused;
}

bool server_log_start(GError **error) {
    if (pipe2(queue.ends, O_CLOEXEC) < 0 || fcntl(queue.ends[1], F_SETFL, O_NONBLOCK) < 0 ||
        (errno = pthread_create(&queue.writer, NULL, write_lines, NULL)) != 0) {
        error_set(error, AFID_ERROR_FAILED, errno, "cannot start the log");
        fd_clear(&queue.ends[1]);
        return false;
    }
    fcntl(queue.ends[1], F_SETPIPE_SZ, MAX_PENDING); /* or it keeps its usual size */
    return true;
}

void server_log_stop(void) {
    fd_clear(&queue.ends[1]);
    pthread_timedjoin_np(queue.writer, NULL,
                         &(struct timespec){.tv_sec = time(NULL) + STOP_SECONDS});
}

/* A pipe takes up to PIPE_BUF bytes whole or not at all. */
static void add_line(char *line) {
    size_t length = MIN(strlen(line), PIPE_BUF);
    line[length - 1] = '\n';
    if (write(queue.ends[1] >= 0 ? queue.ends[1] : STDERR_FILENO, line, length) < 0)
        queue.dropped++;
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

char *log_describe(const RequestContext *context) {
    /* The log must not keep the name of somebody who asked to be erased. */
    bool has_name = g_str_has_prefix(request_path(context->request), PARTICIPANTS_PATH);
    g_autofree char *client = request_client(context->request);
    g_autofree char *method = loggable(request_method(context->request));
    g_autofree char *path =
        loggable(has_name ? PARTICIPANTS_PATH "..." : request_path(context->request));
    return g_strjoin(" ", client, method, path, NULL);
}

void log_request(const RequestContext *context, unsigned status, int64_t microseconds) {
    g_autofree char *time = text_time(clock_now(CLOCK_REALTIME));
    g_autofree char *line = g_strdup_printf(
        "%s %s %u who=%s received=%" PRId64 " ms=%" PRId64 "\n", time, context->description, status,
        context->caller ? context->caller->pseudonym : "-", request_received(context->request),
        microseconds / 1000);
    add_line(line);
}
