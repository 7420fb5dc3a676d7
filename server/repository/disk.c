/* Keeps uploads from filling the disk, and keeps deletion possible when it is full all the same.
 *
 * Uploads stop while little is free. That does not help if another program fills the disk, and to
 * delete a fault, the database first has to write. So the folder `reserve` holds a file of
 * allocated blocks, and some empty files for their inodes. A deletion that finds the disk nearly
 * full frees them, and they are taken again afterwards. Deletions hold a shared lock on the folder,
 * and whoever fills it holds an exclusive one. */
#include "repository/repository_parts.h"

#include <sys/file.h>
#include <sys/statvfs.h>

#define BLOCKS_FILE "blocks"
#define UNKNOWN_SIZE (INT64_C(1) << 60)

enum {
    UNPACKED_SHARE_OF_FREE = 3,
    ARCHIVE_OVERHEAD = 128 << 10,
    MEGABYTE = 1 << 20,
    SHARE_OF_DISK = 4, /* on a small disk, each of the next three sizes is at most a quarter */
    BASE_RESERVE = 8 * MEGABYTE,
    MIN_FREE = 64 * MEGABYTE,
    DEFAULT_QUOTA = 1024 * MEGABYTE,
    LEAST_DEFAULT_QUOTA = 16 * MEGABYTE,
    UPLOAD_OVERHEAD = 256 << 10, /* its folders and small files, and the database's log */
    DELETION_BYTES = 2 * MEGABYTE,
    RESERVED_INODES = 2 * DELETION_BATCH,
    MIN_FREE_INODES = 64,
};

typedef struct {
    int64_t size;
    int64_t free;
} Disk;

/* The size is unknown for a bucket, whose path is NULL, and for some network file systems. */
static Disk disk_at(const char *path) {
    struct statvfs disk;
    if (!path || statvfs(path, &disk) < 0 || disk.f_blocks == 0)
        return (Disk){UNKNOWN_SIZE, UNKNOWN_SIZE};
    bool has_inodes = disk.f_files == 0 || disk.f_favail >= MIN_FREE_INODES;
    return (Disk){(int64_t)(disk.f_blocks * disk.f_frsize),
                  has_inodes ? (int64_t)(disk.f_bavail * disk.f_frsize) : 0};
}

/* Erasing a participant writes SQLite's search index anew, so the reserve grows with that. */
static int64_t wanted_reserve(const Repository *repository, Disk disk) {
    int64_t for_index = database_size_in(repository->folder) / 2 / MEGABYTE * MEGABYTE;
    return MIN(BASE_RESERVE + for_index, disk.size / SHARE_OF_DISK);
}

static int64_t missing_reserve(const Repository *repository, Disk disk) {
    g_autofree char *path = g_build_filename(repository->reserve, BLOCKS_FILE, NULL);
    return MAX(wanted_reserve(repository, disk) - stamp_of_path(AT_FDCWD, path, 0).size, 0);
}

/* The data folder's disk, without what the reserve has yet to take. */
static Disk data_disk(const Repository *repository) {
    Disk disk = disk_at(repository->folder);
    disk.free -= missing_reserve(repository, disk);
    return disk;
}

static bool has_room(Disk disk, int64_t bytes) {
    return disk.free >= MAX(MIN(MIN_FREE, disk.size / SHARE_OF_DISK), bytes + UPLOAD_OVERHEAD);
}

int64_t disk_free(const Repository *repository) {
    return data_disk(repository).free;
}

/* A small bundle can unpack to gigabytes, so it gets only a share of the free space. */
int64_t disk_room_to_unpack(const Repository *repository, int64_t size) {
    return MAX(disk_free(repository) / UNPACKED_SHARE_OF_FREE, size + ARCHIVE_OVERHEAD);
}

bool disk_is_exhausted(const Repository *repository) {
    return disk_at(repository->folder).free < UPLOAD_OVERHEAD;
}

bool disk_has_room(const Repository *repository, int64_t bytes, GError **error) {
    Disk data = data_disk(repository);
    Disk files = disk_at(file_store_folder(repository->files));
    /* A bundle is on the disk up to three times: as it came, unpacked, and in the file store. */
    if (has_room(data, 3 * bytes) && has_room(files, bytes))
        return true;
    g_set_error_literal(error, REPOSITORY_ERROR, REPOSITORY_ERROR_FULL,
                        has_room(data, 0) && has_room(files, 0)
                            ? "the server's disk is too full for an upload of this size"
                            : "the server's disk is full, so it takes no uploads for now");
    return false;
}

int64_t repository_default_quota(const Repository *repository) {
    int64_t share = disk_at(file_store_folder(repository->files)).size / SHARE_OF_DISK;
    return CLAMP(share / MEGABYTE * MEGABYTE, LEAST_DEFAULT_QUOTA, DEFAULT_QUOTA);
}

/* Takes as much space as there is. data_disk counts what is still missing as used. */
static void fill_reserve(const Repository *repository) {
    g_auto(Fd) folder = folder_open_locked(repository->reserve, LOCK_EX | LOCK_NB);
    g_auto(Fd) blocks = openat(folder, BLOCKS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    Disk disk = disk_at(repository->folder);
    for (int i = 0; blocks >= 0 && i < RESERVED_INODES; i++) {
        g_autofree char *name = g_strdup_printf("inode-%d", i);
        mknodat(folder, name, S_IFREG | 0600, 0);
    }
    int64_t size = MIN(missing_reserve(repository, disk), disk.free);
    while (blocks >= 0 && size > 0 && posix_fallocate(blocks, stamp_of_fd(blocks).size, size) != 0)
        size = MIN(size / 2, missing_reserve(repository, disk));
}

void repository_keep_reserve(const Repository *repository) {
    mkdir(repository->reserve, 0700);
    fill_reserve(repository);
}

void reserve_top_up(const Repository *repository) {
    if (missing_reserve(repository, disk_at(repository->folder)) > 0)
        fill_reserve(repository);
}

/* The file of blocks stays, so that it keeps its owner if root runs a command. */
static void free_reserve(int folder) {
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    g_auto(Fd) blocks = openat(folder, BLOCKS_FILE, O_WRONLY | O_TRUNC | O_CLOEXEC);
    FOR_EACH (const char, name, names)
        if (blocks < 0 || strcmp(name, BLOCKS_FILE) != 0)
            unlinkat(folder, name, 0);
}

/* statvfs does not show a disk quota of the server's user, so this tries. */
static bool can_allocate(int folder, int64_t bytes) {
    g_auto(Fd) trial = openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return trial >= 0 && posix_fallocate(trial, 0, bytes) == 0;
}

ReserveUse reserve_begin_use(Repository *repository) {
    Disk disk = data_disk(repository);
    int lock = folder_open_locked(repository->reserve, LOCK_SH);
    bool is_short = !has_room(disk, wanted_reserve(repository, disk)) ||
                    (lock >= 0 && !can_allocate(lock, DELETION_BYTES));
    if (is_short && lock >= 0)
        free_reserve(lock);
    return (ReserveUse){repository, lock, is_short};
}

void reserve_end_use(ReserveUse *use) {
    if (use->is_short && use->repository->database)
        database_upkeep(use->repository->database, "shrink", NULL);
    fd_clear(&use->lock);
    if (use->is_short)
        reserve_top_up(use->repository);
}
