/* A spool entry: what one wrapped command built, and how it failed. docs/formats.md has the JSON.
 *
 * Each `content` names one of the entry's `files`, or is NULL if the bytes could not be kept. */
#pragma once

#include "model/case.h"

#define ENTRY_VERSION 1

/* A file that a build read or made. */
typedef struct {
    char *path;    /* without symlinks */
    char *version; /* stamp_version; NULL for an output that was gone at the end */
    int64_t mode;
    char *content;
    char *target;   /* of a symlink on the way to a source */
    bool generated; /* this command wrote it, but not with a build tool */
    bool compiled;  /* a build tool read it, as opposed to make or a generator */
    bool secret;    /* by its own name, or by that of a symlink which led to it */
    int64_t call;   /* 1 + the index of the call that made it, or 0 */
    GArray *inputs; /* of an output: the indices of the files that it was made from, all earlier */
    char *written_as; /* of an output: where its call wrote it, if that was elsewhere */
    bool updated;     /* of an output: its first input is its own earlier version */
    bool runnable;    /* of an output: it is code of `kind`, and its content is kept */
    CodeKind kind;
} BuildFile;
DECLARE_RECORD(BuildFile, build_file)

typedef struct {
    GPtrArray *variables;
    GPtrArray *withheld;
    GPtrArray *fingerprints; /* in the store, for the command's own variables: those of all builds
                                so far */
} Variables;
DECLARE_RECORD(Variables, variables)

/* One call of a compiler, assembler, linker or archiver. */
typedef struct {
    GPtrArray *argv;
    char *cwd;
    char *tool;        /* the executable, behind any compiler cache */
    int64_t variables; /* an index into Build.variables */
    bool ok;
} Call;
DECLARE_RECORD(Call, call)

typedef struct {
    GPtrArray *calls; /* none: the command was no build, and only tells what it generated */
    GPtrArray *variables;
    GPtrArray *files;
    int64_t own_variables;   /* an index into `variables`, for the command itself */
    GPtrArray *fingerprints; /* of its secret values, which its outputs may hold (mask.h) */
    GPtrArray *toolchains;
    char *branch; /* of the developer's repository */
    char *head;
} Build;
DECLARE_RECORD(Build, build)

/* A file in the entry's folder. It may be a hard link to the developer's file, so it counts as
 * missing once its size or mtime has changed. */
typedef struct {
    char *name;
    int64_t size;
    int64_t mtime;
    int64_t checksum; /* bytes_checksum, which then counts in place of the mtime; or 0 */
} KeptFile;
DECLARE_RECORD(KeptFile, kept_file)

/* The make or ninja that started a wrapped compiler, and is not wrapped itself. */
typedef struct {
    int64_t pid;
    int64_t started; /* as in a ProcStat */
    GPtrArray *argv;
    char *cwd;
} BuildSystem;
DECLARE_RECORD(BuildSystem, build_system)

typedef struct {
    int64_t version;
    GPtrArray *argv;
    char *cwd;
    int64_t started; /* nanoseconds since the epoch */
    bool ok;
    Build *build;
    BuildSystem *system; /* set if the entry is only one part of that system's build */
    char *commit;        /* a commit that the developer has just made in `cwd` */
    GPtrArray *cases;
    Case *fallback; /* the whole command, in case none of `cases` fails on its own */
    GPtrArray *files;
} Entry;
DECLARE_RECORD(Entry, entry)

/* Fails with AFID_ERROR_DAMAGED if an index is out of range or a case is not valid. */
bool entry_check(const Entry *entry, GError **error);
