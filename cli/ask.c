/* Requests to the daemon, which is the only one to change the store. */
#include "cli.h"

#include "base/str.h"
#include "faults/control/control.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_DAEMON_DEATHS = 5
};

Exit ask_daemon(const Context *context, const char *request, int64_t deadline, GError **error) {
    for (int deaths = 0; deaths < MAX_DAEMON_DEATHS; deaths++) {
        g_auto(Fd) fd = control_connect(context->home, context->home_path, deadline, error);
        if (fd < 0)
            return deadline && (*error)->code == AFID_ERROR_TIMED_OUT ? EXIT_NO : EXIT_TROUBLE;
        send(fd, request, strlen(request), MSG_NOSIGNAL);
        int left = deadline ? (int)MAX((deadline - clock_now(CLOCK_MONOTONIC)) / NS_PER_MS, 0) : -1;
        if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, POLLIN, 0}, 1, left)) == 0) {
            error_set(error, AFID_ERROR_TIMED_OUT, 0,
                      "the daemon is still at work; see `afid status`");
            return EXIT_NO;
        }
        char answer[1024] = "";
        if (read(fd, answer, sizeof answer - 1) <= 0)
            continue;
        const char *problem = str_after(g_strchomp(answer), "error ");
        if (problem)
            error_set(error, AFID_ERROR_FAILED, 0,
                      g_str_has_prefix(request, CONTROL_WAIT) ? "the daemon cannot go on: %s"
                                                              : "%s",
                      problem);
        return problem ? EXIT_TROUBLE : EXIT_DONE;
    }
    error_set(error, AFID_ERROR_FAILED, 0, "the daemon keeps dying; see %s/" CONTROL_LOG_FILE,
              context->home_path);
    return EXIT_TROUBLE;
}

Exit ask_to_update_until(const StoreUpdate *update, int64_t deadline, GError **error) {
    g_auto(Context) context = {0};
    g_autofree char *text = record_to_text(&store_update_schema, update);
    g_autofree char *request = g_strconcat(CONTROL_UPDATE, text, "\n", NULL);
    return context_open(&context, OPEN_HOME, error) ? ask_daemon(&context, request, deadline, error)
                                                    : EXIT_TROUBLE;
}

bool ask_to_update(const StoreUpdate *update, GError **error) {
    return ask_to_update_until(update, 0, error) == EXIT_DONE;
}

bool ask_to_note(const Upload *upload, GError **error) {
    g_autoptr(StoreUpdate) update = store_update_new();
    update->kind = UPDATE_UPLOAD;
    update->upload = record_copy(&upload_schema, upload);
    return ask_to_update(update, error);
}

Exit ask_about_fault(const char *id, UpdateKind kind, const char *text, GError **error) {
    g_autoptr(StoreUpdate) update = store_update_new();
    {
        g_auto(Context) context = {0};
        g_autoptr(Fault) fault =
            context_open(&context, OPEN_PROJECT, error) ? context_fault(&context, id, error) : NULL;
        if (!fault)
            return EXIT_TROUBLE;
        if (kind == UPDATE_REJECT &&
            !(update->basis = record_copy(&triple_schema, fault_triple(fault)))) {
            error_set(error, AFID_ERROR_FAILED, 0,
                      "fault %" G_GINT64_FORMAT " has no fix to reject: it is %s", fault->number,
                      state_names[fault->state]);
            return EXIT_NO;
        }
        update->fault = fault->id;
    }
    update->kind = kind;
    update->text = g_strdup(text);
    return ask_to_update(update, error) ? EXIT_DONE : EXIT_TROUBLE;
}
