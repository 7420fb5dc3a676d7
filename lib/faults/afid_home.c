#include "faults/afid_home.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"

#include <poll.h>

enum {
    MAX_DAEMON_DEATHS = 5
};

static bool locate(AfidHome *home, bool creates, GError **error) {
    char named[HOME_PATH_MAX] = "";
    int cause = home_find(named);
    int fd = cause ? -cause : creates ? home_open(named) : 0;
    if (fd < 0) {
        error_set(error, AFID_ERROR_FAILED, -fd, "cannot use AFID_HOME %s", named);
        return false;
    }
    *home = (AfidHome){path_resolve(named),
                       creates ? fd : open(named, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    return true;
}

bool afid_home_open(AfidHome *home, GError **error) {
    return locate(home, true, error);
}

bool afid_home_find(AfidHome *home, GError **error) {
    return locate(home, false, error);
}

void afid_home_clear(AfidHome *home) {
    if (home->path)
        fd_clear(&home->fd);
    g_clear_pointer(&home->path, g_free);
}

int afid_home_ask_and_listen(const char *request, int64_t deadline, GError **error) {
    g_auto(AfidHome) home = {0};
    if (!afid_home_open(&home, error))
        return -1;
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    for (int deaths = 0; deaths < MAX_DAEMON_DEATHS; deaths++) {
        g_auto(Fd) fd = control_connect(home.fd, home.path, deadline, error);
        if (fd < 0)
            return -1;
        send(fd, line, strlen(line), MSG_NOSIGNAL);
        int left = deadline ? (int)MAX((deadline - clock_now(CLOCK_MONOTONIC)) / NS_PER_MS, 0) : -1;
        if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, POLLIN, 0}, 1, left)) == 0) {
            error_set(error, AFID_ERROR_TIMED_OUT, 0,
                      "the daemon is still at work; see `afid status`");
            return -1;
        }
        g_autofree char *problem = NULL;
        if (!control_read_answer(fd, &problem))
            continue;
        if (!problem)
            return g_steal_fd(&fd);
        return FAIL_WITH(-1, error, "%s%s",
                         g_str_has_prefix(request, CONTROL_WAIT) ? "the daemon cannot go on: " : "",
                         problem);
    }
    return FAIL_WITH(-1, error, "the daemon keeps dying; see %s/" CONTROL_LOG_FILE, home.path);
}

bool afid_home_ask(const char *request, int64_t deadline, GError **error) {
    g_auto(Fd) fd = afid_home_ask_and_listen(request, deadline, error);
    return fd >= 0;
}

bool afid_home_update(const StoreUpdate *update, int64_t deadline, GError **error) {
    g_autofree char *text = record_to_text(&store_update_schema, update);
    g_autofree char *request = g_strconcat(CONTROL_UPDATE, text, NULL);
    return afid_home_ask(request, deadline, error);
}
