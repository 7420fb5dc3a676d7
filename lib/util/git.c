#include "util/git.h"

#include <sys/mman.h>
#include <sys/wait.h>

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

GBytes *git_run(const char *folder, GStrv variables, const char *const *arguments,
                const GString *input, int highest_status) {
    g_auto(GStrv) command = git_command(arguments);
    g_auto(Fd) in = memfd_create("git-input", MFD_CLOEXEC);
    g_auto(Fd) out = memfd_create("git-output", MFD_CLOEXEC);
    if (input && (!file_write_all(in, input->str, input->len) || lseek(in, 0, SEEK_SET) < 0))
        return NULL;
    GPid pid = 0;
    int status = 0;
    if (!g_spawn_async_with_fds(folder, command, variables,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &pid, in, out, -1, NULL) ||
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid || !WIFEXITED(status) ||
        WEXITSTATUS(status) > highest_status)
        return NULL;
    return file_map(out);
}
