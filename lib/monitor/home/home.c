#include "monitor/home/home.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/notices.h"
#include "monitor/home/passes.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the user's home folder. `env -i` leaves no HOME, and the wrapper is static, so
 * /etc/passwd is the only name service that it can ask. */
static const char *own_folder(void) {
    static char folder[HOME_PATH_MAX];
    const char *named = getenv("HOME");
    FILE *users = named || folder[0] ? NULL : fopen("/etc/passwd", "re");
    for (const struct passwd *user; users && !folder[0] && (user = fgetpwent(users));)
        if (user->pw_uid == geteuid())
            (void)snprintf(folder, sizeof folder, "%s", user->pw_dir);
    if (users)
        (void)fclose(users);
    return named ? named : folder;
}

/* Writes a path below an XDG base folder. The specification says to ignore a relative one. */
static int xdg_path(char *path, size_t size, const char *variable, const char *fallback,
                    const char *name) {
    const char *base = getenv(variable);
    if (base && base[0] == '/')
        fallback = "";
    else
        base = own_folder();
    if (base[0] != '/')
        return ENOENT;
    return (size_t)snprintf(path, size, "%s%s/%s", base, fallback, name) < size ? 0 : ENAMETOOLONG;
}

int home_find(char path[HOME_PATH_MAX]) {
    const char *chosen = getenv("AFID_HOME");
    if (!chosen || !*chosen)
        return xdg_path(path, HOME_PATH_MAX, "XDG_STATE_HOME", "/.local/state", "afid");
    char directory[PATH_MAX] = "";
    if (chosen[0] != '/' && !getcwd(directory, sizeof directory))
        return errno;
    int length = snprintf(path, HOME_PATH_MAX, "%s%s%s", directory, *directory ? "/" : "", chosen);
    return length < HOME_PATH_MAX ? 0 : ENAMETOOLONG;
}

bool home_settings_file(char path[PATH_MAX]) {
    return home_config_path("afid/config", path);
}

bool home_config_path(const char *name, char path[PATH_MAX]) {
    return xdg_path(path, PATH_MAX, "XDG_CONFIG_HOME", "/.config", name) == 0;
}

bool home_data_path(const char *name, char path[PATH_MAX]) {
    return xdg_path(path, PATH_MAX, "XDG_DATA_HOME", "/.local/share", name) == 0;
}

static int make_folders(const char *path) {
    char folder[HOME_PATH_MAX + 16];
    (void)snprintf(folder, sizeof folder, "%s/", path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, 0700) < 0 && errno != EEXIST && access(folder, F_OK) < 0)
            return mkdir(folder, 0700) < 0 ? errno : 0;
        *slash = '/';
    }
    /* The spool comes last, because home_open checks only for that. */
    static const char *const names[] = {RUNS_FOLDER, SOURCES_FOLDER, PASSES_FOLDER, NOTICES_FOLDER,
                                        HOME_SPOOL};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        (void)snprintf(folder, sizeof folder, "%s/%s", path, names[i]);
        if (mkdir(folder, 0700) < 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

int home_open(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && faccessat(fd, HOME_SPOOL, W_OK, 0) == 0)
        return fd;
    if (fd >= 0)
        close(fd);
    mode_t mask = umask(077);
    int error = make_folders(path);
    umask(mask);
    if (error)
        return -error;
    fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

bool home_helper(const char *name, char path[PATH_MAX]) {
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
    char *slash = length > 0 ? memrchr(self, '/', (size_t)length) : NULL;
    if (!slash)
        return false;
    *slash = '\0';
    /* The wrapper is in PREFIX/bin, and all the others are in PREFIX/libexec/afid. */
    slash = strrchr(self, '/');
    bool is_helper = slash && strcmp(slash, "/afid") == 0;
    if (slash && !is_helper)
        *slash = '\0';
    return snprintf(path, PATH_MAX, "%s%s/%s", self, is_helper ? "" : "/libexec/afid", name) <
           PATH_MAX;
}

DIR *home_open_folder(int dir, const char *name) {
    int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

int home_write_file(int dir, const char *name, const void *bytes, size_t length) {
    char temporary[48];
    (void)snprintf(temporary, sizeof temporary, ".new-%d", gettid());
    int fd = openat(dir, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    errno = ENOSPC; /* what a short write means */
    int error = write(fd, bytes, length) == (ssize_t)length ? 0 : errno;
    close(fd);
    if (!error && renameat(dir, temporary, dir, name) < 0)
        error = errno;
    if (error)
        unlinkat(dir, temporary, 0);
    return error;
}

size_t home_read_file(int dir, const char *name, char *bytes, size_t size) {
    int fd = openat(dir, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = fd < 0 ? 0 : read(fd, bytes, size - 1);
    if (fd >= 0)
        close(fd);
    size_t length = count > 0 ? (size_t)count : 0;
    bytes[length] = '\0';
    return length;
}
