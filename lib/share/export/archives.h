/* Looks inside compressed files and archives, also nested ones, so that the leak check can search
 * their members. */
#pragma once

#include "util/util.h"

enum {
    ARCHIVES_MAX_DEPTH = 8,
    ARCHIVES_MAX_MEMBERS = 100000,
    ARCHIVES_MAX_BYTES = 512 << 20, /* unpacked, of one file */
};

/* How completely a file could be read. Of several results, the greatest counts. */
typedef enum {
    ARCHIVE_FULLY_READ, /* also if it is no archive */
    ARCHIVE_UNREADABLE, /* in part: it is damaged or encrypted */
    ARCHIVE_OVER_LIMIT,
} ArchiveReading;

/* `name` is the member's name in the innermost archive, or NULL if the data was only compressed. */
typedef void (*MemberVisit)(const char *name, GBytes *bytes, void *context);

/* Visits each member that can be unpacked from `bytes`, but not `bytes` itself. */
ArchiveReading archives_visit(GBytes *bytes, MemberVisit visit, void *context);
