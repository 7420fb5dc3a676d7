#include "server.h"

#include "print/output.h"
#include "print/progress.h"

enum {
    PATIENCE_S = 120 /* see Remote.patience */
};

Remote *server_connect(GError **error) {
    Remote *remote = remote_new(NULL, error);
    if (remote) {
        remote->cancel_fd = progress_catch_signals();
        remote->patience = PATIENCE_S;
    }
    return remote;
}

bool server_withdraw_due(const Faults *faults, GError **error) {
    g_autoptr(GPtrArray) uploads = transfer_due_withdrawals(faults, error);
    FOR_EACH (Upload, upload, uploads) {
        g_autoptr(GError) failure = NULL;
        if (transfer_withdraw(upload, &failure))
            output_line("%.12s is withdrawn from %s", upload->uid, upload->server);
        else
            text_complain("%.12s is not withdrawn yet: %s; the daemon and `afid push` try again",
                          upload->uid, failure->message);
    }
    return !*error;
}
