/* Confines a replay under the redirect engine with Landlock. The kernel enforces these rules
 * itself, whatever the seccomp listener answers. */
#include "init.h"

#include "base/sys.h"
#include "monitor/home/home.h"

#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>

/* Landlock's later versions are newer than many systems' headers. */
enum {
    FIRST_ACCESSES = (1 << 13) - 1,
    ACCESS_REFER = 1 << 13,    /* version 2 */
    ACCESS_TRUNCATE = 1 << 14, /* 3 */
    ALL_OF_TCP = 3,            /* 4 */
    ALL_SCOPES = 3,            /* 6: abstract sockets and signals */

    TO_READ =
        LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_EXECUTE,
    TO_WRITE = LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
};

/* Linux's struct landlock_ruleset_attr, as of version 6. */
typedef struct {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
} Handled;

typedef struct {
    int fd;
    Handled handled;
} Ruleset;

static void allow_descriptor(const Ruleset *rules, int fd, uint64_t access) {
    unsigned mode = stamp_of_fd(fd).mode;
    access &= rules->handled.files & ~(S_ISDIR(mode) ? 0 : LANDLOCK_ACCESS_FS_READ_DIR);
    struct landlock_path_beneath_attr rule = {access, fd};
    if (mode && !S_ISLNK(mode))
        sys_call(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static void allow(const Ruleset *rules, const char *path, uint64_t access) {
    g_auto(Fd) fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    allow_descriptor(rules, fd, access);
}

/* Allows reading the system's folders. Those in /usr are allowed one by one, because a project may
 * lie in /usr/src or /usr/local/app. */
static void allow_system(const Ruleset *rules, const char *folder) {
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, folder) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (strcmp(path, "/usr") == 0 || strcmp(path, "/usr/local") == 0)
            allow_system(rules, path);
        else if (path_is_system(path) && strcmp(path, "/dev") != 0)
            allow(rules, path, TO_READ);
    }
}

static void add_rules(const Ruleset *rules, const SandboxJob *job) {
    static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                          "/dev/random", "/dev/urandom", "/dev/tty"};
    allow_system(rules, "/");
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++)
        allow(rules, devices[i], TO_READ | TO_WRITE);
    char helpers[PATH_MAX] = "";
    home_helper(".", helpers);
    allow(rules, helpers, TO_READ);
    if (!job)
        return;
    FOR_EACH (const char, toolchain, job->command->toolchains)
        allow(rules, toolchain, TO_READ);
    /* Even in the scratch root the program may not create or move anything. The daemon does that
     * for it, so a path cannot change while the daemon resolves it. */
    allow(rules, job->root, TO_READ | TO_WRITE);
    allow_descriptor(rules, SANDBOX_TERMINAL_FD, TO_READ | TO_WRITE);
    allow_descriptor(rules, STDERR_FILENO, TO_READ | TO_WRITE);
}

bool landlock_enter(const SandboxJob *job) {
    long version = sys_call(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    Ruleset rules = {.handled = {FIRST_ACCESSES | (version >= 2 ? ACCESS_REFER : 0) |
                                     (version >= 3 ? ACCESS_TRUNCATE : 0),
                                 version >= 4 ? ALL_OF_TCP : 0, version >= 6 ? ALL_SCOPES : 0}};
    rules.fd = (int)(version < 0 ? version
                                 : sys_call(SYS_landlock_create_ruleset, &rules.handled,
                                            sizeof rules.handled, 0));
    errno = -rules.fd;
    if (rules.fd < 0)
        return false;
    add_rules(&rules, job);
    /* Drop all capabilities. With no_new_privs, even root does not regain them by exec. */
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    long result = sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    result = result < 0 ? result : sys_call(SYS_capset, &header, none);
    result = result < 0 ? result : sys_call(SYS_landlock_restrict_self, rules.fd, 0);
    sys_close(rules.fd);
    errno = (int)-result;
    return result == 0;
}
