#include "cli.h"

#include "project/workspace.h"
#include "store/projects.h"
#include "util/files.h"

#include <fcntl.h>

/* Has the daemon follow a project that was moved here first. */
static bool open_store(Context *context, const char *folder, GError **error) {
    context->store = store_open_home(context->home_path, STORE_READ, error);
    g_autoptr(Move) move =
        context->store ? projects_find_move(context->store, folder, store_pending(context->store))
                       : NULL;
    if (!move)
        return context->store != NULL;
    g_clear_pointer(&context->store, store_close);
    Exit result = ask_to_update_until(&(StoreUpdate){.kind = UPDATE_MOVE, .text = (char *)folder},
                                      context->deadline, error);
    if (result == EXIT_NO)
        g_clear_error(error);
    return result != EXIT_TROUBLE &&
           (context->store = store_open_home(context->home_path, STORE_READ, error));
}

bool context_open(Context *context, Opening opening, GError **error) {
    char named[HOME_PATH_MAX] = "";
    int cause = home_find(named);
    int home = cause ? -cause : opening == OPEN_HOME ? home_open(named) : 0;
    if (home < 0) {
        error_set(error, AFID_ERROR_FAILED, -home, "cannot use AFID_HOME %s", named);
        return false;
    }
    context->home_path = path_resolve(named);
    context->home = opening == OPEN_HOME ? home : open(named, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opening == OPEN_HOME)
        return true;
    g_autofree char *folder = context_folder();
    if (!open_store(context, folder, error))
        return false;
    context->project = projects_find(context->store, folder, store_pending(context->store));
    return store_check(context->store, error);
}

char *context_folder(void) {
    char *folder = g_file_read_link("/proc/self/cwd", NULL);
    return folder ? folder : g_strdup("/");
}

char *context_likely_root(void) {
    g_auto(Context) context = {0};
    g_autofree char *folder = context_folder();
    char *root = workspace_marked_root(folder);
    if (!root && context_open(&context, OPEN_PROJECT, NULL) && context.project)
        return g_strdup(context.project->root);
    return root || workspace_is_wide(folder) ? root : g_steal_pointer(&folder);
}

void context_clear(Context *context) {
    if (context->home_path)
        fd_clear(&context->home);
    g_clear_pointer(&context->store, store_close);
    project_free(context->project);
    g_free(context->home_path);
}

int64_t context_project(const Context *context) {
    return context->project ? context->project->id : 0;
}

Fault *context_fault(const Context *context, const char *id, GError **error) {
    gint64 number = 0;
    if (id && !g_ascii_string_to_signed(id, 10, 1, G_MAXINT64, &number, NULL)) {
        error_set(error, AFID_ERROR_FAILED, 0,
                  "\"%s\" is not a fault's ID, which is a number from `afid list`", id);
        return NULL;
    }
    Fault *fault = store_fault_numbered(context->store, context_project(context), number,
                                        store_pending(context->store));
    if (fault || !store_check(context->store, error))
        return fault;
    if (!context->project)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "there are no faults here: this folder is in no project that afid has seen");
    else if (id)
        error_set(error, AFID_ERROR_FAILED, 0, "there is no fault %s; see `afid list`", id);
    else
        error_set(error, AFID_ERROR_FAILED, 0, "this project has no faults");
    return NULL;
}

char *context_name(const Context *context, const Fault *fault) {
    return context->bundle ? g_strdup(context->bundle)
                           : g_strdup_printf("%" G_GINT64_FORMAT, fault->number);
}

char *context_revision(const Context *context, int64_t build) {
    g_autoptr(BuildRow) row = store_build(context->store, build, store_pending(context->store));
    return row ? g_steal_pointer(&row->revision) : NULL;
}
