#include "cli.h"

#include "base/paths.h"
#include "faults/control/control.h"
#include "store/projects.h"
#include "util/files.h"
#include "util/text.h"

#include <unistd.h>

/* A tracked input is in the revisions too, which other faults need. */
static void note_tracked_inputs(const char *id, GPtrArray *tracked) {
    g_auto(Context) context = {0};
    g_autoptr(Fault) fault =
        context_open(&context, OPEN_PROJECT, NULL) ? context_fault(&context, id, NULL) : NULL;
    g_autoptr(GPtrArray) rows =
        fault ? store_cases(context.store, fault->id, store_pending(context.store))
              : g_ptr_array_new();
    g_autoptr(GHashTable) paths = table_new(NULL);
    FOR_EACH (const CaseRow, row, rows)
        FOR_EACH (const Input, input, row->body->inputs)
            if (input->content && path_below(input->path, context.project->root))
                set_add(paths, path_below(input->path, context.project->root));
    g_autoptr(History) history = fault ? context_history(&context, NULL) : NULL;
    g_autoptr(GPtrArray) builds =
        history ? store_builds(context.store, fault->project, store_pending(context.store))
                : g_ptr_array_new();
    FOR_EACH (const BuildRow, build, builds) {
        g_autoptr(Tree) tree = history_excerpt(history, build->revision, paths, NULL);
        g_autoptr(GPtrArray) found = tree ? table_sorted_keys(tree) : g_ptr_array_new();
        FOR_EACH (const char, path, found)
            strings_add_once(tracked, path);
    }
}

static Exit forget_fault(const char *id, GError **error) {
    g_autoptr(GPtrArray) tracked = strings_new();
    note_tracked_inputs(id, tracked);
    Exit result = ask_about_fault(id, UPDATE_FORGET, NULL, error);
    for (guint i = 0; result == EXIT_DONE && i < tracked->len; i++)
        text_complain(
            "%s is also in the project's revisions, which only `afid forget --project` erases",
            (const char *)tracked->pdata[i]);
    return result;
}

/* `named` may be NULL, and need not be there any more. */
static char *find_root(const char *named, guint *faults, GError **error) {
    g_auto(Context) context = {0};
    if (!context_open(&context, OPEN_PROJECT, error))
        return NULL;
    g_autofree char *here = context_folder();
    g_autofree char *given = g_canonicalize_filename(named ? named : ".", here);
    g_autofree char *folder = path_resolve(given);
    g_autoptr(Project) project =
        named ? store_project_at(context.store, folder, store_pending(context.store))
              : projects_find(context.store, folder, store_pending(context.store));
    if (!store_check(context.store, error) || !project) {
        error_set(error, AFID_ERROR_FAILED, 0,
                  "afid has no project at %s; `afid gc` lists those that are gone", folder);
        return NULL;
    }
    g_autoptr(GPtrArray) listed =
        store_faults(context.store, project->id, store_pending(context.store));
    *faults = listed->len;
    return g_strdup(project->root);
}

static Exit forget_project(const char *named, bool is_agreed, GError **error) {
    g_auto(Context) own = {0};
    guint faults = 0;
    /* Its first build may not have been taken in yet. */
    g_autofree char *root = context_open(&own, OPEN_HOME, error) &&
                                    ask_daemon(&own, CONTROL_INGEST "\n", 0, error) == EXIT_DONE
                                ? find_root(named, &faults, error)
                                : NULL;
    if (!root)
        return EXIT_TROUBLE;
    g_autofree char *question = g_strdup_printf("Erase afid's history of %s, with %u fault%s?",
                                                root, faults, text_plural(faults));
    if (!is_agreed && isatty(STDIN_FILENO) && !progress_confirm(question))
        return EXIT_NO;
    return ask_to_update(&(StoreUpdate){.kind = UPDATE_FORGET_PROJECT, .text = root}, error)
               ? EXIT_DONE
               : EXIT_TROUBLE;
}

static Exit run(char **arguments, GError **error) {
    gboolean project = FALSE;
    gboolean is_agreed = FALSE;
    const GOptionEntry options[] = {
        CLI_FLAG("project", &project,
                 "Erase all that afid has of this project, or of the one at DIR"),
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &is_agreed, "Do not ask", NULL},
        {0}};
    if (!cli_parse(&forget_command, arguments, options, 1, error))
        return EXIT_TROUBLE;
    return project        ? forget_project(arguments[1], is_agreed, error)
           : arguments[1] ? forget_fault(arguments[1], error)
                          : cli_misuse(&forget_command, error);
}

const Command forget_command = {"forget", "ID | --project [DIR]",
                                "erase a fault with its inputs, or a whole project",
                                "afid forget 3", run};
