/* Looks inside compressed files and archives, at any depth up to a limit. */
#pragma once

#include "util/util.h"

enum {
    ARCHIVES_MAX_DEPTH = 8,
    ARCHIVES_MAX_MEMBERS = 100000,
    ARCHIVES_MAX_BYTES = 512 << 20, /* unpacked, of one file */
};

/* In the order of how much they matter. */
typedef enum {
    ARCHIVE_FULLY_READ, /* or it is none */
    ARCHIVE_UNREADABLE, /* in part: it is damaged or encrypted */
    ARCHIVE_OVER_LIMIT,
} ArchiveReading;

/* `name` is that of the member in the innermost archive, or NULL if that is only compressed. */
typedef void (*MemberVisit)(const char *name, GBytes *bytes, void *context);

/* Visits all that can be unpacked from the bytes, but not those themselves. */
ArchiveReading archives_visit(GBytes *bytes, MemberVisit visit, void *context);
