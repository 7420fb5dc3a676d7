/* `afid doctor`: finds out by trying what this machine allows, and says how to get the rest. */
#include "command.h"

#include "base/sys.h"
#include "monitor/calls/filter.h"
#include "monitor/home/home.h"
#include "overhead/perf/counters.h"
#include "print/output.h"
#include "run/replay/replay.h"
#include "util/fields.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/wait.h>

#define SECCOMP_REMEDY "allow the seccomp call in the container's or service's profile"

/* Takes `obstacle`, the reason why the feature does not work, or NULL if it does. */
static json_t *check_result(char *obstacle, const char *remedy) {
    g_autofree char *owned = obstacle;
    return json_pack("{sbsoso}", "available", !owned, "reason", shown_text(owned), "remedy",
                     shown_text(owned ? remedy : NULL));
}

static json_t *check_preload(void) {
    char path[PATH_MAX] = "";
    home_helper("libafid-preload.so", path);
    return check_result(access(path, R_OK) < 0 ? g_strdup_printf("%s: %s", path, g_strerror(errno))
                                               : NULL,
                        "install afid again");
}

/* A seccomp filter cannot be removed again, so a child process tries to install one. */
static json_t *check_seccomp(void) {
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
    return check_result(cause ? g_strdup_printf("seccomp: %s", g_strerror(cause)) : NULL,
                        SECCOMP_REMEDY);
}

static int64_t kernel_setting(const char *path, int64_t absent) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : absent;
}

static bool is_in_container(void) {
    return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
           g_getenv("container") || g_getenv("KUBERNETES_SERVICE_HOST");
}

static const char *namespace_remedy(const char *obstacle) {
    if (g_str_has_prefix(obstacle, "seccomp: "))
        return SECCOMP_REMEDY;
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    if (!bwrap)
        return "install bubblewrap";
    if (is_in_container())
        return "start the container with --security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined";
    if (kernel_setting("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 0) != 0)
        return "give /usr/bin/bwrap an AppArmor profile that allows userns";
    if (kernel_setting("/proc/sys/kernel/unprivileged_userns_clone", 1) == 0)
        return "sysctl kernel.unprivileged_userns_clone=1";
    return "allow user namespaces, as by sysctl user.max_user_namespaces=15000";
}

static json_t *check_engine(EngineKind engine, const char *home) {
    const char *obstacle = engine_obstacle(engine);
    if (obstacle)
        return check_result(
            g_strdup(obstacle),
            engine == ENGINE_NAMESPACE
                ? namespace_remedy(obstacle)
                : "use Linux 5.14 or later with landlock in its lsm= list, and allow "
                  "the landlock, seccomp and ptrace calls");
    g_autoptr(GError) error = NULL;
    return check_result(
        replay_test_engine(engine, home, &error)
            ? NULL
            : g_strconcat("a trial replay fails: ", error->message, NULL),
        "set AFID_HOME to a folder where programs may be written and run, and allow the "
        "pidfd_open and process_vm_readv calls");
}

/* Returns the name of the engine that replays would use, or NULL if that does not work. */
static const char *engine_in_use(const json_t *engines, json_t *warnings) {
    EngineKind engine = ENGINE_NAMESPACE;
    g_autoptr(GError) problem = NULL;
    if (engine_choose(&engine, &problem) &&
        field_text(json_object_get(engines, engine_names[engine]), "reason"))
        error_set(&problem, AFID_ERROR_FAILED, 0,
                  "replays would use the %s engine, and fail; AFID_ENGINE chooses another",
                  engine_names[engine]);
    if (problem)
        json_array_append_new(warnings, shown_text(problem->message));
    return problem ? NULL : engine_names[engine];
}

static json_t *check_counter(CounterKind kind) {
    Counter counter = counter_probe(kind);
    return check_result(counter.obstacle ? counter_explain(&counter) : NULL,
                        !counter_is_denied(&counter)
                            ? "use a machine, or a virtual one, that has a PMU"
                        : is_in_container() ? "start the container with --cap-add PERFMON"
                                            : "sysctl kernel.perf_event_paranoid=2");
}

static uint64_t mount_of(const char *path) {
    struct statx found = {0};
    statx(AT_FDCWD, path, 0, STATX_MNT_ID, &found);
    return found.stx_mnt_id;
}

static void add_home_warning(json_t *warnings, const char *home) {
    g_autofree char *existing = g_strdup(home);
    while (access(existing, F_OK) < 0 && existing[1])
        string_replace(&existing, g_path_get_dirname(existing));
    struct statfs system = {0};
    bool is_in_memory = statfs(existing, &system) == 0 && system.f_type == TMPFS_MAGIC;
    g_autofree char *warning =
        access(existing, W_OK) < 0
            ? g_strdup_printf("%s cannot be written to: %s", home, g_strerror(errno))
        : is_in_container() && (is_in_memory || mount_of(existing) == mount_of("/"))
            ? g_strdup_printf(
                  "%s will not survive this container; set AFID_HOME to a folder on a volume", home)
        : is_in_memory ? g_strdup_printf("%s is in memory, and will not survive a restart", home)
                       : NULL;
    if (warning)
        json_array_append_new(warnings, shown_text(warning));
}

static void print_group(const json_t *report, const char *key, const char *title) {
    const char *name;
    json_t *found;
    json_object_foreach (json_object_get(report, key), name, found) {
        const char *reason = field_text(found, "reason");
        bool is_chosen = g_strcmp0(name, field_text(report, "engine")) == 0;
        output_line("%-9s %-10s %s%s", title, name,
                    reason      ? "no: "
                    : is_chosen ? "yes, in use"
                                : "yes",
                    reason ? reason : "");
        if (reason)
            output_line("%-20s to get it: %s", "", field_text(found, "remedy"));
    }
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    char home[HOME_PATH_MAX];
    int cause = home_find(home);
    if (cause) {
        error_set(error, AFID_ERROR_FAILED, cause, "cannot find AFID_HOME");
        return EXIT_TROUBLE;
    }
    json_t *warnings = json_array();
    add_home_warning(warnings, home);
    json_t *engines = json_object();
    sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN);
    for (EngineKind kind = 0; kind < ENGINES; kind++)
        json_object_set_new(engines, engine_names[kind], check_engine(kind, home));
    (void)signal(SIGPIPE, on_broken_pipe);
    const char *engine = engine_in_use(engines, warnings);
    json_t *report =
        json_pack("{s{soso} so so s{soso} so}", "monitors", "preload", check_preload(), "seccomp",
                  check_seccomp(), "engines", engines, "engine", shown_text(engine), "counters",
                  "hardware", check_counter(COUNTER_INSTRUCTIONS), "software",
                  check_counter(COUNTER_TASK_CLOCK), "warnings", warnings);
    if (cli_wants_json) {
        output_json(report);
        return engine ? EXIT_DONE : EXIT_NO;
    }
    print_group(report, "monitors", "monitor");
    print_group(report, "engines", "engine");
    print_group(report, "counters", "counters");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        output_line("warning   %s", json_string_value(json_array_get(warnings, i)));
    json_decref(report);
    return engine ? EXIT_DONE : EXIT_NO;
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "tell what this machine allows, and how to get the rest",
    .example = "afid doctor",
    .options = cli_json_options,
    .run = run,
};
