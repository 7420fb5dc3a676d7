#include "fault_argument.h"

#include "store/blobs.h"

bool fault_argument_is_bundle(const char *word) {
    return word && word[strspn(word, G_CSET_DIGITS)] &&
           (g_file_test(word, G_FILE_TEST_EXISTS) || strpbrk(word, "./"));
}

/* Returns the fault if it is a mined one. Any error is left for the usual way to find again. */
static Fault *find_mined(const char *id, char **file) {
    g_autoptr(GError) ignored = NULL;
    g_autoptr(Faults) faults = faults_open(NULL, &ignored);
    g_autoptr(Fault) fault = faults ? faults_find(faults, id, &ignored) : NULL;
    if (!fault || !fault->mined)
        return NULL;
    *file = blobs_path(faults->home.path, fault->mined->bundle);
    return g_steal_pointer(&fault);
}

BundleArgument bundle_argument(const char *word) {
    if (fault_argument_is_bundle(word))
        return (BundleArgument){g_strdup(word), g_strdup(word), NULL};
    BundleArgument argument = {0};
    argument.mined = find_mined(word, &argument.file);
    argument.name =
        argument.mined ? g_strdup_printf("fault %" PRId64, argument.mined->number) : NULL;
    return argument;
}

void bundle_argument_clear(BundleArgument *argument) {
    g_free(argument->file);
    g_free(argument->name);
    fault_free(argument->mined);
}

bool fault_argument_open(FaultArgument *argument, const char *word, GError **error) {
    g_auto(BundleArgument) bundle = bundle_argument(word);
    if (!bundle.file) {
        argument->id = word;
        return (argument->faults = faults_open(NULL, error)) != NULL;
    }
    g_autofree char *name =
        bundle.mined ? g_strdup_printf("%" PRId64, bundle.mined->number) : g_strdup(word);
    g_auto(AfidHome) home = {0};
    return afid_home_open(&home, error) &&
           (argument->bundle = temp_bundle_open(home.path, bundle.file, error)) &&
           temp_bundle_add_store(argument->bundle, bundle.mined, error) &&
           (argument->faults =
                faults_open_unpacked(argument->bundle->path, BUNDLE_PROJECT, name, error));
}

void fault_argument_clear(FaultArgument *argument) {
    g_clear_pointer(&argument->faults, faults_free);
    g_clear_pointer(&argument->bundle, temp_bundle_free);
}
