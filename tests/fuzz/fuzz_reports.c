/* Fuzzes the readers of what runtimes, sanitizers and valgrind print on stderr. The folder
 * `reports` has the seeds. */
#include "lang/lang.h"

#include <signal.h>
#include <sys/wait.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int statuses[] = {W_EXITCODE(9, 0), SIGABRT};
    const char *words[] = {"valgrind", "--error-exitcode=9", "./prog"};
    GPtrArray arguments = {(gpointer *)words, G_N_ELEMENTS(words)};
    Process process = {.given_path = words[0], .arguments = &arguments};
    g_autofree char *errors = text_from_output((const char *)data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        g_autoptr(Failure) failure =
            failure_classify(&(Trace){.events = &(GPtrArray){0}}, &process, statuses[i], errors);
        failure_read_with_stack(failure);
        FOR_EACH (Frame, frame, failure->frames)
            frame->own = true;
        g_free(failure_signature(failure, "prog", &arguments));
        g_autofree char *summary = failure_summary(failure, "prog");
        g_assert_true(g_utf8_validate(summary, -1, NULL));
    }
    return 0;
}
