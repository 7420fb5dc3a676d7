#include "fault_argument.h"

bool fault_argument_is_bundle(const char *word) {
    return word && word[strspn(word, G_CSET_DIGITS)] &&
           (g_file_test(word, G_FILE_TEST_EXISTS) || strpbrk(word, "./"));
}

bool fault_argument_open(FaultArgument *argument, const char *word, GError **error) {
    if (!fault_argument_is_bundle(word)) {
        argument->id = word;
        return (argument->faults = faults_open(NULL, error)) != NULL;
    }
    g_auto(AfidHome) home = {0};
    return afid_home_open(&home, error) &&
           (argument->bundle = temp_bundle_open(home.path, word, error)) &&
           temp_bundle_add_store(argument->bundle, error) &&
           (argument->faults =
                faults_open_unpacked(argument->bundle->path, BUNDLE_PROJECT, word, error));
}

void fault_argument_clear(FaultArgument *argument) {
    g_clear_pointer(&argument->faults, faults_free);
    g_clear_pointer(&argument->bundle, temp_bundle_free);
}
