#include "project/quota.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"

#include <sys/file.h>
#include <sys/statvfs.h>

#define TALLY_FILE "tally"

enum {
    NEARLY_FULL = 1 << 20
};

typedef struct {
    DiskUsage tally;
    int64_t claimant;
} TallyFile;

/* Reads the tally, and returns a descriptor that holds a lock on it. A file that is missing or
 * short reads as zeros. */
static int open_tally(int home, TallyFile *file) {
    int fd = openat(home, TALLY_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    flock(fd, LOCK_EX);
    if (read(fd, file, sizeof *file) != sizeof *file)
        *file = (TallyFile){0};
    return fd;
}

static void save_tally(int fd, const TallyFile *file) {
    lseek(fd, 0, SEEK_SET);
    file_write_all(fd, file, sizeof *file);
}

DiskUsage quota_usage(int home) {
    TallyFile file = {0};
    g_auto(Fd) fd = openat(home, TALLY_FILE, O_RDONLY | O_CLOEXEC);
    return read(fd, &file, sizeof file) == sizeof file ? file.tally : (DiskUsage){0};
}

int64_t quota_measure(int home) {
    int64_t size = 0;
    FOR_EACH_IN_FOLDER (name, home, ".")
        if (strcmp(name, HOME_SCRATCH) != 0 && strcmp(name, RUNS_FOLDER) != 0)
            size += tree_size(home, name);
    return size;
}

DiskUsage quota_recount(int home) {
    int64_t before = quota_usage(home).used;
    int64_t measured = quota_measure(home);
    TallyFile file;
    g_auto(Fd) fd = open_tally(home, &file);
    /* What was claimed while we measured may not have been seen. */
    file.tally.used = measured + MAX(file.tally.used - before, 0);
    save_tally(fd, &file);
    return file.tally;
}

static int64_t free_bytes(int home) {
    struct statvfs disk;
    return fstatvfs(home, &disk) < 0 || disk.f_blocks == 0
               ? INT64_MAX
               : (int64_t)(disk.f_bavail * disk.f_frsize);
}

bool quota_is_exhausted(int home) {
    return free_bytes(home) < NEARLY_FULL;
}

char *quota_shortage(int home, const Settings *settings, DiskUsage tally) {
    int64_t left = free_bytes(home);
    bool is_disk = left < settings->min_free;
    if (!is_disk && tally.used < settings->quota - tally.refused)
        return NULL;
    g_autofree char *size = text_size(is_disk ? left : tally.used);
    g_autofree char *limit = text_size(is_disk ? settings->min_free : settings->quota);
    g_autofree char *wanted = text_size(tally.refused);
    if (is_disk)
        return g_strdup_printf("the disk has only %s free, under storage.min-free = %s", size,
                               limit);
    g_autofree char *more = tally.used < settings->quota
                                ? g_strdup_printf(", and has no room for %s more", wanted)
                                : NULL;
    return g_strdup_printf("afid holds %s of storage.quota = %s%s; see `afid gc` and `afid forget`",
                           size, limit, more ? more : "");
}

bool quota_claim(int home, const Settings *settings, int64_t size, int64_t claimant,
                 GError **error) {
    TallyFile file;
    g_auto(Fd) fd = open_tally(home, &file);
    if (file.tally.used <= 0)
        file.tally.used = quota_measure(home);
    file.tally.refused = size;
    g_autofree char *shortage = quota_shortage(home, settings, file.tally);
    if (!shortage)
        file.tally = (DiskUsage){file.tally.used + size, 0};
    else if (!claimant || claimant != file.claimant)
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "capture is paused: %s", shortage);
    if (shortage)
        g_debug("a run is not stored: %s", shortage);
    file.claimant = shortage ? claimant : 0;
    save_tally(fd, &file);
    return !shortage;
}

void quota_drop_sources(int home) {
    folder_empty(home, SOURCES_FOLDER);
}
