#include "daemon_log.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "util/log.h"

enum {
    DEBUG_S = 3600
};

static bool wants_debug_lines(int home) {
    Stamp request = stamp_of_path(home, HOME_DEBUG, 0);
    return log_is_debug() ||
           (request.mode && clock_now(CLOCK_REALTIME) - request.mtime < DEBUG_S * NS_PER_S);
}

static void write_line(int home, bool is_debug, const char *message) {
    static GMutex mutex;
    g_autofree char *printable = text_printable(message);
    g_autofree char *time = text_time(clock_now(CLOCK_REALTIME));
    g_autofree char *line =
        g_strdup_printf("%s %s%s\n", time, is_debug ? "debug: " : "", printable);
    g_mutex_lock(&mutex);
    g_auto(Fd) log = control_open_log(home); /* which keeps the file within its limit */
    file_write_all(is_debug ? log : STDERR_FILENO, line, strlen(line));
    g_mutex_unlock(&mutex);
}

static void on_message(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                       gpointer data) {
    int home = GPOINTER_TO_INT(data);
    int callers_errno = errno;
    bool is_debug = level & G_LOG_LEVEL_DEBUG;
    if (!is_debug || wants_debug_lines(home))
        write_line(home, is_debug, message);
    errno = callers_errno;
}

void daemon_log_start(int home) {
    log_start();
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE | G_LOG_LEVEL_DEBUG, on_message,
                      GINT_TO_POINTER(MAX(home, -1)));
}

bool daemon_log_has_debug_lines(int home) {
    return log_is_debug() || faccessat(home, HOME_DEBUG, F_OK, 0) == 0;
}

void daemon_log_erase(int home) {
    close(openat(home, CONTROL_LOG_FILE, O_WRONLY | O_TRUNC | O_CLOEXEC));
}
