/* A Stamp is what stat says of a file, and identifies one version of it. The helpers for clocks are
 * here too, because a stamp's times are compared with them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

typedef struct {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    int64_t mtime; /* nanoseconds */
    int64_t ctime;
    uint32_t mode;    /* 0: there is no such file */
    uint32_t hole_mb; /* by how many whole MB its size exceeds its space on disk */
} Stamp;

static inline int64_t timespec_to_ns(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}

static inline struct timespec timespec_from_ns(int64_t ns) {
    int64_t rest = (ns % NS_PER_S + NS_PER_S) % NS_PER_S;
    return (struct timespec){.tv_sec = ns / NS_PER_S - (ns % NS_PER_S < 0), .tv_nsec = rest};
}

static inline Stamp stamp_from_stat(const struct stat *st) {
    int64_t hole_mb = (st->st_size - st->st_blocks * 512) / (1 << 20);
    return (Stamp){.device = st->st_dev,
                   .inode = st->st_ino,
                   .size = st->st_size,
                   .mtime = timespec_to_ns(st->st_mtim),
                   .ctime = timespec_to_ns(st->st_ctim),
                   .mode = st->st_mode,
                   .hole_mb = hole_mb < 0            ? 0
                              : hole_mb > UINT32_MAX ? UINT32_MAX
                                                     : (uint32_t)hole_mb};
}

/* About the bytes that the file holds, which in a sparse file are fewer than its size. */
static inline int64_t stamp_held_size(const Stamp *stamp) {
    return stamp->size - ((int64_t)stamp->hole_mb << 20);
}

static inline bool stamp_same_file(const Stamp *a, const Stamp *b) {
    return a->device == b->device && a->inode == b->inode;
}

/* Leaves ctime out: renaming a file or linking to it changes that, and not the content. */
static inline bool stamp_same_version(const Stamp *a, const Stamp *b) {
    return stamp_same_file(a, b) && a->size == b->size && a->mtime == b->mtime;
}

/* `flags` as for fstatat. The mode is 0 if the call fails. */
Stamp stamp_of_path(int dir, const char *path, int flags);
Stamp stamp_of_fd(int fd);

/* Returns nanoseconds. It makes the system call itself, so no wrapper sees it. */
int64_t clock_now(clockid_t clock);

/* Whether the file changed so recently that another write could leave its timestamps the same. */
bool stamp_is_racy(const Stamp *stamp);
