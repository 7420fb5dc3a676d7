#include "run/machine.h"

#include "base/sys.h"
#include "monitor/calls/filter.h"
#include "monitor/home/home.h"
#include "run/replay/replay.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/wait.h>

#define SECCOMP_REMEDY "allow the seccomp call in the container's or service's profile"

Feature machine_try_preload(void) {
    char path[PATH_MAX] = "";
    home_helper("libafid-preload.so", path);
    return (Feature){access(path, R_OK) < 0 ? g_strdup_printf("%s: %s", path, g_strerror(errno))
                                            : NULL,
                     "install afid again"};
}

/* A seccomp filter cannot be removed again, so a child process tries to install one. */
Feature machine_try_seccomp(void) {
    pid_t child = fork();
    if (child == 0) {
        bool holds_calls = false;
        int listener = filter_install(0, &holds_calls);
        sys_call(SYS_exit_group, listener < 0 ? -listener : 0);
    }
    int status = 0;
    int cause = child < 0 || waitpid(child, &status, 0) < 0 ? errno
                : WIFEXITED(status)                         ? WEXITSTATUS(status)
                                                            : EPERM;
    return (Feature){cause ? g_strdup_printf("seccomp: %s", g_strerror(cause)) : NULL,
                     SECCOMP_REMEDY};
}

static int64_t kernel_setting(const char *path, int64_t absent) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : absent;
}

bool machine_is_container(void) {
    return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
           g_getenv("container") || g_getenv("KUBERNETES_SERVICE_HOST");
}

static const char *namespace_remedy(const char *obstacle) {
    if (g_str_has_prefix(obstacle, "seccomp: "))
        return SECCOMP_REMEDY;
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap)
        return "install bubblewrap";
    if (machine_is_container())
        return "start the container with --security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined";
    if (kernel_setting("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 0) != 0)
        return "give /usr/bin/bwrap an AppArmor profile that allows userns";
    if (kernel_setting("/proc/sys/kernel/unprivileged_userns_clone", 1) == 0)
        return "sysctl kernel.unprivileged_userns_clone=1";
    return "allow user namespaces, as by sysctl user.max_user_namespaces=15000";
}

static Feature try_engine(EngineKind engine, const char *home) {
    const char *obstacle = engine_obstacle(engine);
    if (obstacle)
        return (Feature){g_strdup(obstacle),
                         engine == ENGINE_NAMESPACE
                             ? namespace_remedy(obstacle)
                             : "use Linux 5.14 or later with landlock in its lsm= list, and allow "
                               "the landlock, seccomp and ptrace calls"};
    g_autoptr(GError) error = NULL;
    return (Feature){
        replay_test_engine(engine, home, &error)
            ? NULL
            : g_strconcat("a trial replay fails: ", error->message, NULL),
        "set AFID_HOME to a folder where programs may be written and run, and allow the "
        "pidfd_open and process_vm_readv calls"};
}

const char *machine_try_engines(const char *home, Feature engines[ENGINES], GError **error) {
    sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN);
    for (EngineKind kind = 0; kind < ENGINES; kind++)
        engines[kind] = try_engine(kind, home);
    (void)signal(SIGPIPE, on_broken_pipe);
    EngineKind chosen = ENGINE_NAMESPACE;
    if (!engine_choose(&chosen, error))
        return NULL;
    return engines[chosen].obstacle
               ? FAIL_WITH(NULL, error,
                           "replays would use the %s engine, and fail; AFID_ENGINE chooses another",
                           engine_names[chosen])
               : engine_names[chosen];
}

static uint64_t mount_of(const char *path) {
    struct statx found = {0};
    statx(AT_FDCWD, path, 0, STATX_MNT_ID, &found);
    return found.stx_mnt_id;
}

char *machine_home_warning(const char *home) {
    g_autofree char *existing = g_strdup(home);
    while (access(existing, F_OK) < 0 && existing[1])
        string_replace(&existing, g_path_get_dirname(existing));
    struct statfs system = {0};
    bool is_in_memory = statfs(existing, &system) == 0 && system.f_type == TMPFS_MAGIC;
    return access(existing, W_OK) < 0
               ? g_strdup_printf("%s cannot be written to: %s", home, g_strerror(errno))
           : machine_is_container() && (is_in_memory || mount_of(existing) == mount_of("/"))
               ? g_strdup_printf(
                     "%s will not survive this container; set AFID_HOME to a folder on a volume",
                     home)
           : is_in_memory ? g_strdup_printf("%s is in memory, and will not survive a restart", home)
                          : NULL;
}
