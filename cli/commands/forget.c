/* `afid forget`: erases a fault with its inputs, or all that afid has of a project. */
#include "command.h"

#include "faults/faults.h"
#include "print/progress.h"

static gboolean project;
static gboolean is_agreed;

static const GOptionEntry options[] = {
    CLI_FLAG("project", &project, "Erase all that afid has of this project, or of the one at DIR"),
    CLI_YES(&is_agreed),
    {0},
};

static Exit forget_fault(const char *id, GError **error) {
    g_autoptr(Faults) faults = faults_open(NULL, error);
    g_autoptr(GPtrArray) remaining = strings_new();
    if (!faults || !faults_forget(faults, id, remaining, error))
        return EXIT_TROUBLE;
    FOR_EACH (const char, path, remaining)
        text_complain(
            "%s is also in the project's revisions, which only `afid forget --project` erases",
            path);
    return EXIT_DONE;
}

/* `root` may be NULL. */
static Exit forget_project(const char *root, GError **error) {
    /* The project's first build may still be in the spool. */
    g_autoptr(Faults) faults =
        faults_wait(WAIT_FOR_SPOOL, 0, error) ? faults_open(NULL, error) : NULL;
    if (!faults || !faults_choose_project(faults, root, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) all = faults_list(faults, (FaultFilter){.with_dismissed = true}, error);
    if (*error)
        return EXIT_TROUBLE;
    g_autofree char *question =
        g_strdup_printf("Erase afid's history of %s, with %u fault%s?", faults->project->root,
                        all->len, text_plural(all->len));
    if (!is_agreed && isatty(STDIN_FILENO) && !progress_confirm(question))
        return EXIT_NO;
    return faults_forget_project(faults, error) ? EXIT_DONE : EXIT_TROUBLE;
}

static Exit run(char **arguments, GError **error) {
    return project        ? forget_project(arguments[0], error)
           : arguments[0] ? forget_fault(arguments[0], error)
                          : cli_usage_error(error);
}

const Command forget_command = {
    .name = "forget",
    .usage = "ID | --project [DIR]",
    .summary = "erase a fault with its inputs, or a whole project",
    .example = "afid forget 3",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
