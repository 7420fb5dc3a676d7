/* Reads the lines in which the daemon reports changed faults: see CONTROL_SUBSCRIBE. */
#include "faults/faults.h"

#include "faults/control/control.h"

struct Subscription {
    int fd;
    int64_t project; /* 0 for all */
    GString *unread; /* the start of a line whose end has not arrived */
};

Subscription *faults_subscribe(const Faults *faults, GError **error) {
    int fd = afid_home_ask_and_listen(CONTROL_SUBSCRIBE, 0, error);
    if (fd < 0)
        return NULL;
    Subscription *subscription = g_new(Subscription, 1);
    *subscription = (Subscription){fd, faults_project_id(faults), g_string_new(NULL)};
    return subscription;
}

void subscription_free(Subscription *subscription) {
    fd_clear(&subscription->fd);
    g_string_free(subscription->unread, TRUE);
    g_free(subscription);
}

int subscription_fd(const Subscription *subscription) {
    return subscription->fd;
}

/* Other kinds of line are skipped, so that a later daemon may add some. */
static void add_change(const Subscription *subscription, const char *line, GArray *changed) {
    const char *numbers = str_after(line, CONTROL_CHANGED);
    if (!numbers)
        return;
    char *rest = NULL;
    int64_t project = g_ascii_strtoll(numbers, &rest, 10);
    int64_t fault = g_ascii_strtoll(rest, NULL, 10);
    if (!subscription->project || project == subscription->project)
        g_array_append_val(changed, fault);
}

GArray *subscription_read(Subscription *subscription, GError **error) {
    char bytes[1 << 16];
    ssize_t count = recv(subscription->fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
        error_set(error, AFID_ERROR_FAILED, count ? errno : 0,
                  "the daemon has ended the subscription");
        return NULL;
    }
    GString *unread = g_string_append_len(subscription->unread, bytes, MAX(count, 0));
    GArray *changed = g_array_new(FALSE, FALSE, sizeof(int64_t));
    const char *line = unread->str;
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
        add_change(subscription, line, changed);
    g_string_erase(unread, 0, line - unread->str);
    return changed;
}
