#include "sharing.h"

#include <fcntl.h>

bool subject_is_bundle(const char *word) {
    return word && word[strspn(word, G_CSET_DIGITS)] &&
           (g_file_test(word, G_FILE_TEST_EXISTS) || strpbrk(word, "./"));
}

static bool open_bundle(Subject *subject, const char *file, GError **error) {
    g_auto(Context) own = {0};
    if (!context_open(&own, OPEN_HOME, error) ||
        !(subject->crate = crate_open(own.home_path, file, error)) ||
        !crate_shelve(subject->crate, error))
        return false;
    Context *context = &subject->context;
    *context = (Context){.home_path = g_strdup(subject->crate->path),
                         .home = fcntl(subject->crate->folder, F_DUPFD_CLOEXEC, 0),
                         .store = store_open(subject->crate->path, STORE_READ, error),
                         .bundle = file};
    context->project = context->store ? store_project(context->store, BUNDLE_PROJECT,
                                                      store_pending(context->store))
                                      : NULL;
    return context->store != NULL;
}

bool subject_open(Subject *subject, const char *word, GError **error) {
    bool is_bundle = subject_is_bundle(word);
    return (is_bundle ? open_bundle(subject, word, error)
                      : context_open(&subject->context, OPEN_PROJECT, error)) &&
           (subject->fault = context_fault(&subject->context, is_bundle ? NULL : word, error));
}

void subject_clear(Subject *subject) {
    fault_free(subject->fault);
    context_clear(&subject->context);
    g_clear_pointer(&subject->crate, crate_free);
}
