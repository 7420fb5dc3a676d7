#include "util/git.h"

GStrv git_command(const char *const *arguments) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* A repository's settings must not get to start a program of their choice. */
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c", "core.fsmonitor=false",
                            NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    return g_strv_builder_end(builder);
}

/* Older versions do not know GIT_NO_LAZY_FETCH. They start a fetch, which then finds that no
 * protocol is allowed, whatever the repository's settings say. */
static GStrv forbid_network(GStrv variables) {
    variables = g_environ_setenv(variables, "GIT_NO_LAZY_FETCH", "1", TRUE);
    return g_environ_setenv(variables, "GIT_ALLOW_PROTOCOL", "", TRUE);
}

GStrv git_variables(void) {
    /* These are set in a hook or an alias. They would name another repository than the one that is
     * asked about, or change what a path means. */
    static const char *const misleading[] = {"GIT_DIR",
                                             "GIT_WORK_TREE",
                                             "GIT_COMMON_DIR",
                                             "GIT_INDEX_FILE",
                                             "GIT_OBJECT_DIRECTORY",
                                             "GIT_LITERAL_PATHSPECS",
                                             "GIT_GLOB_PATHSPECS",
                                             "GIT_NOGLOB_PATHSPECS",
                                             "GIT_ICASE_PATHSPECS"};
    GStrv variables = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(misleading); i++)
        variables = g_environ_unsetenv(variables, misleading[i]);
    return forbid_network(variables);
}

GStrv git_variables_for(const char *git_dir) {
    GStrv variables = g_environ_setenv(NULL, "GIT_DIR", git_dir, TRUE);
    if (g_getenv("PATH"))
        variables = g_environ_setenv(variables, "PATH", g_getenv("PATH"), TRUE);
    return forbid_network(g_environ_setenv(variables, "GIT_CONFIG_NOSYSTEM", "1", TRUE));
}
