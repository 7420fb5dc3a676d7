/* The redirect engine: without namespaces, answers each call on a path so that the program finds
 * its files at their original paths.
 *
 * The program's real working directory lies in the scratch root, so most relative paths need no
 * help, and neither do paths of the environment. Such a call is allowed to continue if it changes
 * nothing: even if the program swaps the path after we have read it, Landlock confines it.
 *
 * Landlock leaves some changes open, so each call that changes something is made here, one at a
 * time, on the path that was resolved here.
 *
 * What only the program's own thread can do, like exec and chdir, afid-init has it do with the real
 * path, by ptrace. */
#include "run/replay/engine_parts.h"

#include "base/proc.h"
#include "base/program.h"
#include "lang/language.h"
#include "monitor/home/home.h"
#include "run/replay/thread_states.h"

enum {
    MAX_PATH_WITHOUT_ALIAS = 256
};

GStrv redirect_command(const Scratch *scratch) {
    char init[PATH_MAX] = "";
    home_helper("afid-init", init);
    return g_strdupv((char *[]){init, scratch ? NULL : SANDBOX_TRY_CONFINEMENT, NULL});
}

Redirect *redirect_new(Scratch *scratch, int log) {
    Redirect *redirect = g_new0(Redirect, 1);
    *redirect = (Redirect){
        .scratch = scratch, .log = log, .scripts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < KEPT_FOLDERS; i++)
        redirect->folders[i].fd = -1;
    scratch_add_mount_points(scratch);
    return redirect;
}

void redirect_free(Redirect *redirect) {
    for (size_t i = 0; i < KEPT_FOLDERS; i++)
        fd_clear(&redirect->folders[i].fd);
    g_hash_table_unref(redirect->scripts);
    g_free(redirect);
}

/* afid-init cannot ptrace a thread that a debugger traces already. But one that is about to exec
 * has no more use for its memory, so the path can be overwritten in place by a relative one, if
 * that fits. */
static bool shorten_in_place(const Request *request, const char *given, const char *real) {
    char folder[PATH_MAX];
    if (request->call->kind != SYSCALL_EXECUTE ||
        !request_descriptor_path(request, request_descriptor(request), folder))
        return false;
    g_autoptr(GString) relative = g_string_new("./");
    for (; !path_below(real, folder); g_string_append(relative, "../"))
        *MAX(strrchr(folder, '/'), folder + 1) = '\0';
    g_string_append(relative, path_below(real, folder));
    return relative->len <= strlen(given) &&
           request_write(request, request_argument(request, request->call->path), relative->str,
                         relative->len + 1);
}

/* Returns a short path that leads to `real`. A rewritten path is put below the thread's stack
 * pointer, where a goroutine has little space. */
static char *short_alias(Redirect *redirect, const char *real) {
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *link = g_strdup_printf("%s/.%u", redirect->scratch->path, ++redirect->aliases);
    g_autofree char *name = g_path_get_basename(real);
    return strlen(real) > MAX_PATH_WITHOUT_ALIAS && strcmp(folder, real) != 0 &&
                   symlink(folder, link) == 0
               ? g_build_filename(link, g_str_has_suffix(real, "/") ? "." : name, NULL)
               : g_strdup(real);
}

/* Has the program's thread make the call again, with `real` in place of its path. */
static void rewrite_path(Redirect *redirect, const Request *request, const char *given,
                         const char *real) {
    g_autofree char *alias = short_alias(redirect, real);
    SandboxRewrite rewrite = {.thread = request->thread,
                              .number = request->notification.data.nr,
                              .index = request->call->path,
                              .executes = request->call->kind == SYSCALL_EXECUTE,
                              .argument = request_argument(request, request->call->path)};
    bool is_taken = false;
    if (g_strlcpy(rewrite.path, alias, sizeof rewrite.path) >= sizeof rewrite.path)
        request_answer(request, -ENAMETOOLONG);
    else if (send(redirect->socket, &rewrite, sizeof rewrite, MSG_NOSIGNAL) > 0 &&
             TEMP_FAILURE_RETRY(recv(redirect->socket, &is_taken, sizeof is_taken, 0)) > 0 &&
             is_taken)
        request_restart(request);
    else if (shorten_in_place(request, given, real))
        request_continue(request);
    else if (request_is_waiting(request))
        redirect_give_up(redirect, request, " under a tracer, or where ptrace is denied");
}

/* Has the kernel make the call, with the real path if the given one would not lead there. */
static void let_through(Redirect *redirect, const Request *request, const CallPaths *paths) {
    if (paths->first.is_direct || !paths->given[0])
        request_continue(request);
    else
        rewrite_path(redirect, request, paths->given, paths->first.real);
}

/* The kernel would look for a script's interpreter outside the scratch root, so the helper
 * afid-script is run in the script's place. */
static void answer_execute(Redirect *redirect, const Request *request, const CallPaths *paths) {
    const Location *program = &paths->first;
    ScriptLine line;
    if (!S_ISREG(stamp_of_path(AT_FDCWD, program->real, 0).mode) ||
        access(program->real, X_OK) < 0) {
        request_answer(request, access(program->real, F_OK) < 0 ? -errno : -EACCES);
    } else if (!paths->given[0] || !program_read_script_line(program->real, &line) ||
               (program->is_direct &&
                scratch_is_environment(redirect->scratch, line.interpreter))) {
        let_through(redirect, request, paths);
    } else {
        g_autofree char *helper = g_build_filename(redirect->scratch->helpers, "afid-script", NULL);
        char *script = request_descriptor(request) == AT_FDCWD
                           ? g_strdup(paths->given)
                           : walk_seen_path(redirect->scratch, program->real);
        g_hash_table_replace(redirect->scripts, GINT_TO_POINTER(process_of_thread(request->thread)),
                             script);
        rewrite_path(redirect, request, paths->given, helper);
    }
}

/* Answers an open with `fd`, which it takes, or with the error if that is negative. */
static void hand_over(Redirect *redirect, const Request *request, int fd) {
    int number = fd < 0 ? fd : request_answer_with(request, fd, -1, request_flags(request));
    if (number < 0)
        request_answer(request, number);
    /* Only what opendir opens is kept. Any other descriptor may hold a lock, which must end when
     * the program closes it. */
    int for_listing = O_DIRECTORY | O_NONBLOCK;
    if (number >= 0 && (request_flags(request) & for_listing) == for_listing) {
        typeof(&redirect->folders[0]) kept =
            &redirect->folders[redirect->next_folder++ % KEPT_FOLDERS];
        fd_clear(&kept->fd);
        *kept = (typeof(*kept)){process_of_thread(request->thread), number, fd};
    } else if (fd >= 0) {
        close(fd);
    }
}

static int kept_folder(const Redirect *redirect, const Request *request) {
    int pid = process_of_thread(request->thread);
    Stamp theirs =
        stamp_of_path(AT_FDCWD, proc_fd_path(request->thread, request_descriptor(request)).text, 0);
    for (unsigned age = 1; age <= MIN(KEPT_FOLDERS, redirect->next_folder); age++) {
        const typeof(redirect->folders[0]) *kept =
            &redirect->folders[(redirect->next_folder - age) % KEPT_FOLDERS];
        Stamp ours = kept->pid == pid && kept->number == request_descriptor(request)
                         ? stamp_of_fd(kept->fd)
                         : (Stamp){0};
        if (stamp_same_file(&ours, &theirs))
            return kept->fd;
    }
    return -1;
}

/* The preload library opens the event log by afid-init's link in /proc, which Landlock denies. */
static bool is_log(const Redirect *redirect, const CallPaths *paths) {
    return strcmp(paths->given, proc_fd_path(redirect->init, SANDBOX_LOG_FD).text) == 0;
}

/* Whether it is one of afid's own files. Each program loads afid's library, also under a debugger,
 * where no path can be rewritten; so those are opened here. */
static bool is_helper(const Redirect *redirect, const Location *file) {
    return path_below(file->real, redirect->scratch->helpers);
}

/* Files in the scratch root are opened here, except for a FIFO, which would block. So are three
 * system folders that Landlock could not allow without all that is below them. */
static bool must_open_here(const Location *file, int flags, unsigned mode) {
    size_t length = strlen(file->real) - g_str_has_suffix(file->real, "/");
    return !(flags & O_PATH) &&
           (file->zone == ZONE_SCRATCH
                ? !S_ISFIFO(mode)
                : (flags & O_ACCMODE) == O_RDONLY &&
                      word_list_has("/usr /usr/local /dev ", file->real, length));
}

/* The devices that the namespace engine would offer. */
static bool is_allowed_device(const char *path) {
    return path_below(path, "/dev/pts") ||
           word_list_has("dev null zero full random urandom tty ptmx ", path_name(path),
                         strlen(path_name(path)));
}

/* An open that has to wait, as for a lease, is left to the program, or it would hold up all other
 * calls. */
static void open_in_place(Redirect *redirect, const Request *request, const CallPaths *paths) {
    int fd = (int)redirect_perform(request, paths);
    if (fd == -EWOULDBLOCK)
        let_through(redirect, request, paths);
    else
        hand_over(redirect, request, fd);
}

/* A runtime does without its caches, so that refusal explains no failure. */
static void refuse_write(const Redirect *redirect, const Request *request, const CallPaths *paths) {
    if (language_is_runtime_file(paths->first.real))
        request_answer(request, -EROFS);
    else
        redirect_refuse(redirect, request, EROFS);
}

static void answer_open(Redirect *redirect, const Request *request, const CallPaths *paths) {
    const Location *file = &paths->first;
    int flags = request_flags(request);
    unsigned mode = stamp_of_path(AT_FDCWD, file->real, AT_SYMLINK_NOFOLLOW).mode;
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    if (is_log(redirect, paths))
        hand_over(redirect, request, fcntl(redirect->log, F_DUPFD_CLOEXEC, 0));
    else if (must_open_here(file, flags, mode) ||
             (is_helper(redirect, file) && (flags & ~O_CLOEXEC) == O_RDONLY))
        open_in_place(redirect, request, paths);
    else if (path_below(file->real, "/dev") && !is_allowed_device(file->real))
        request_answer(request, -ENOENT);
    else if (path_below(file->real, "/dev") && strcmp(path_name(file->real), "ptmx") == 0)
        redirect_give_up(redirect, request, " for a new terminal");
    /* Landlock stops truncation only from its third version on, and openat2 has its flags in
     * memory, where the program could change them after our check. */
    else if (request->call->kind == SYSCALL_OPEN_HOW)
        redirect_refuse(redirect, request, ENOSYS);
    else if (((flags & O_TRUNC) && !writes) || (file->zone == ZONE_ENVIRONMENT && !S_ISCHR(mode) &&
                                                (writes || (!mode && (flags & O_CREAT)))))
        refuse_write(redirect, request, paths);
    else
        let_through(redirect, request, paths);
}

/* The target that readlink is to give where that differs from the real one, or NULL. */
static char *seen_target(const Redirect *redirect, const Request *request, const CallPaths *paths) {
    if (strcmp(paths->given, SANDBOX_SCRIPT) == 0)
        return g_strdup(g_hash_table_lookup(redirect->scripts,
                                            GINT_TO_POINTER(process_of_thread(request->thread))));
    g_autofree char *target =
        path_below(paths->first.real, "/proc") ? g_file_read_link(paths->first.real, NULL) : NULL;
    return target && (is_log(redirect, paths) || path_below(target, redirect->scratch->path))
               ? walk_seen_path(redirect->scratch, target)
               : NULL;
}

static bool answer_link(Redirect *redirect, const Request *request, const CallPaths *paths) {
    g_autofree char *target = seen_target(redirect, request, paths);
    if (target)
        path_calls_answer_readlink(request, target);
    return target != NULL;
}

/* Answers getcwd. */
static void answer_directory(const Redirect *redirect, const Request *request) {
    char real[PATH_MAX];
    bool exists = request_descriptor_path(request, AT_FDCWD, real) && !walk_is_deleted(real);
    g_autofree char *seen = walk_seen_path(redirect->scratch, real);
    size_t size = strlen(seen) + 1;
    request_answer(request, !exists                               ? -ENOENT
                            : size > request_argument(request, 1) ? -ERANGE
                            : request_write(request, request_argument(request, 0), seen, size)
                                ? (long)size
                                : -EFAULT);
}

/* Changes a file that the program names by a descriptor. That is allowed only for a file of the
 * replay's own. Our handle keeps the program from putting another file behind that number after the
 * check. */
static long change_unnamed(const Redirect *redirect, const Request *request, CallPaths *paths) {
    g_autofree char *own = g_strdup_printf("/proc/%d", process_of_thread(request->thread));
    if (!path_below(paths->first.real, own))
        return -EACCES;
    g_auto(Fd) handle = open(paths->first.real, O_PATH | O_CLOEXEC);
    string_replace(&paths->first.real, g_strdup(proc_fd_path(0, handle).text));
    g_autofree char *target = g_file_read_link(paths->first.real, NULL);
    bool is_own = target && (path_below(target, redirect->scratch->path) ||
                             g_str_has_prefix(target, "/memfd:") || target[0] != '/');
    return is_own ? redirect_perform(request, paths) : -EROFS;
}

static long change(const Redirect *redirect, const Request *request, CallPaths *paths) {
    const Location *second = &paths->second;
    bool is_live = paths->first.zone == ZONE_ENVIRONMENT;
    bool exists = stamp_of_path(AT_FDCWD, paths->first.real, AT_SYMLINK_NOFOLLOW).mode != 0;
    if (second->error)
        return -second->error;
    if (is_live && exists == (request->call->kind == SYSCALL_MAKE))
        return exists ? -EEXIST : -ENOENT;
    if (is_live || (second->real && second->zone != ZONE_SCRATCH))
        return second->real && second->zone != paths->first.zone ? -EXDEV : -EROFS;
    return paths->first.zone == ZONE_NAMELESS ? change_unnamed(redirect, request, paths)
                                              : redirect_perform(request, paths);
}

static void answer_change(const Redirect *redirect, const Request *request, CallPaths *paths) {
    long result = change(redirect, request, paths);
    if (result == -EROFS)
        refuse_write(redirect, request, paths);
    else
        request_answer(request, result);
}

static void answer_path(Redirect *redirect, const Request *request, CallPaths *paths) {
    SyscallAction action = request->call->action;
    const Location *first = &paths->first;
    if (action == ACTION_READ_LINK && !first->error && answer_link(redirect, request, paths))
        return;
    if (first->error)
        request_answer(request, -first->error);
    else if (action == ACTION_OPEN)
        answer_open(redirect, request, paths);
    else if (request->call->kind == SYSCALL_EXECUTE)
        answer_execute(redirect, request, paths);
    else if (action >= ACTION_FIRST_CHANGE)
        answer_change(redirect, request, paths);
    else if (first->is_direct || (first->zone != ZONE_SCRATCH && !is_helper(redirect, first)) ||
             action == ACTION_IN_THREAD)
        let_through(redirect, request, paths);
    else
        request_answer(request, redirect_perform(request, paths));
}

/* glibc makes fstat as a call on an empty path, which needs no help. */
static bool only_looks_at_descriptor(const Request *request) {
    const SystemCall *call = request->call;
    uint64_t address = request_argument(request, call->path);
    char first = 0;
    return call->action != ACTION_OPEN && call->action < ACTION_FIRST_CHANGE &&
           call->kind != SYSCALL_EXECUTE &&
           (!address || (request_read(request, address, &first, 1) == 1 && !first));
}

void redirect_answer(Redirect *redirect, const Request *request) {
    const SystemCall *call = request->call;
    g_auto(CallPaths) paths = {0};
    if (call->kind == SYSCALL_LIST)
        listing_answer(redirect->scratch, request, kept_folder(redirect, request));
    else if (call->action == ACTION_DIRECTORY)
        answer_directory(redirect, request);
    else if (call->kind == SYSCALL_CONFINED)
        redirect_answer_confined(redirect, request);
    else if (only_looks_at_descriptor(request))
        request_continue(request);
    else if (path_calls_provide(redirect->scratch, request, request->thread, &paths))
        answer_path(redirect, request, &paths);
    else if (errno == EPERM)
        redirect_give_up(redirect, request, " with its memory closed to others");
    else
        request_answer(request, -errno);
}
