/* The util group: helpers on GLib and jansson that know nothing about faults or builds.
 *
 *   util.h           errors, loops and containers; most files include it through another header
 *   log.h            the debug log
 *   record.h         structs that are copied, freed and stored by a table of their fields
 *   fields.h         reading and setting members of JSON objects
 *   shown.h, text.h  JSON and text for users, made from bytes that need not be UTF-8
 *   files.h, sync.h  files and folders, and making them survive a power cut
 *   budget.h         time limits and cancelling for long work
 *   search/search.h  bisection and delta debugging
 *   git.h, sha256.h, access_token.h
 *
 * Includes. This header includes those that most files need, such as errno.h and util/files.h. Do
 * not repeat them in a file that has util.h, directly or through another header.
 *
 * Errors. From this group upwards, a function that can fail takes `GError **error` last, and
 * returns false, NULL or -1. Set the error with FAIL or error_set. These keep an error that is set
 * already, so the first cause is the one that the user sees, and several steps can share one check.
 * A message names the thing and the cause, and then what to do. It is printed once, by the program
 * at the top.
 *
 * Ownership. A returned pointer belongs to the caller unless it is const. Hold it in g_autoptr or
 * g_autofree, and pass it on with g_steal_pointer. A comment says where a function takes over an
 * argument. */
#pragma once

#include "base/paths.h"
#include "base/str.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AFID_ERROR afid_error_quark()
GQuark afid_error_quark(void);

/* Only outcomes that a caller branches on have a code. */
typedef enum {
    AFID_ERROR_FAILED,
    AFID_ERROR_NO_RESULT, /* nothing is broken, but there is no fix, or a search timed out */
    AFID_ERROR_DAMAGED,   /* stored data makes no sense; trying again will not help */
    AFID_ERROR_NEWER,     /* stored by a later version of afid; to be left untouched */
    AFID_ERROR_TOO_LARGE,
    AFID_ERROR_FLAKY, /* a case has turned out to fail only some of the time */
    AFID_ERROR_TIMED_OUT,
    AFID_ERROR_GONE, /* the fault has been forgotten meanwhile */
} AfidError;

/* Many errors end up as results, such as "this fix cannot be verified". An error of this domain
 * never does: afid's own disk, store, blobs or history have failed, which tells nothing about the
 * user's code. It goes to the top, where a command ends with it, and the daemon puts the work off.
 */
#define STORAGE_ERROR storage_error_quark()
GQuark storage_error_quark(void);

typedef enum {
    STORAGE_ERROR_UNAVAILABLE, /* a read or write has failed, and may work later */
    STORAGE_ERROR_DAMAGED,     /* a file does not hold what was written, and needs `afid fsck` */
} StorageError;

/* Does nothing if `error` is NULL or set. `cause` is an errno, whose text is added, or 0.
 * AFID_ERROR_FAILED becomes STORAGE_ERROR_UNAVAILABLE if the cause is ENOSPC, EDQUOT or EIO. */
void error_set(GError **error, AfidError code, int cause, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Each sets `error` and is false, as in `return is_done || FAIL(...)`. FAIL_ERRNO adds the text of
 * errno. */
#define FAIL(error, ...) (error_set(error, AFID_ERROR_FAILED, 0, __VA_ARGS__), false)
#define FAIL_ERRNO(error, ...) (error_set(error, AFID_ERROR_FAILED, errno, __VA_ARGS__), false)
#define FAIL_DAMAGED(error, ...) (error_set(error, AFID_ERROR_DAMAGED, 0, __VA_ARGS__), false)
/* For a function that fails with another value, as in `return FAIL_WITH(NULL, error, ...)`. */
#define FAIL_WITH(value, error, ...) (error_set(error, AFID_ERROR_FAILED, 0, __VA_ARGS__), value)
#define FAIL_ERRNO_WITH(value, error, ...)                                                         \
    (error_set(error, AFID_ERROR_FAILED, errno, __VA_ARGS__), value)

/* As error_set, for a STORAGE_ERROR. Returns false. */
bool storage_fails(GError **error, StorageError code, int cause, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* In the rest, the `const GError *` may be NULL. */

/* Copies `cause` with its domain and code, unless `error` is set. */
void error_pass(GError **error, const GError *cause);
/* Call this before an error is dropped or made a result. It passes only a STORAGE_ERROR on, and
 * returns whether `cause` is one. */
bool error_pass_storage(GError **error, const GError *cause);

bool error_is_storage(const GError *error);
bool error_is_damaged_storage(const GError *error);
bool error_is(const GError *error, AfidError code);
/* Whether the data that was given is at fault, such as a bundle or a spool entry, and not afid or
 * the machine. */
bool error_blames_data(const GError *error);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */

/* Loops over a GPtrArray that holds no NULL, and may grow meanwhile. ITEM_index is the index. */
#define FOR_EACH(type, item, array)                                                                \
    for (type * item, *item##_once = (type *)1; item##_once; item##_once = NULL)                   \
        for (guint item##_index = 0;                                                               \
             item##_index < (array)->len && (item = (array)->pdata[item##_index]); item##_index++)

/* Loops over folder_names(dir, path). The names are freed when the loop ends. */
#define FOR_EACH_IN_FOLDER(name, dir, path)                                                        \
    for (g_autoptr(GPtrArray) name##_all = folder_names(dir, path); name##_all;                    \
         g_ptr_array_unref(g_steal_pointer(&name##_all)))                                          \
        FOR_EACH (const char, name, name##_all)

/* Loops over a GHashTable with string keys. */
#define FOR_EACH_ENTRY(key, type, value, table)                                                    \
    for (GHashTableIter key##_at,                                                                  \
         *key##_once = (g_hash_table_iter_init(&key##_at, table), &key##_at);                      \
         key##_once; key##_once = NULL)                                                            \
        for (const char *key = ""; key; key = NULL)                                                \
            for (type *value = NULL;                                                               \
                 g_hash_table_iter_next(&key##_at, (gpointer *)&key, (gpointer *)&value);)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns a table that owns its keys, which are strings. `free_value` may be NULL. */
GHashTable *table_new(GDestroyNotify free_value);

/* Adds a copy of `text` to a set from table_new. Returns false if it was there already. */
bool set_add(GHashTable *set, const char *text);

/* set_add for each key of a table, and for each string of an array. */
void set_add_keys(GHashTable *set, GHashTable *table);
void set_add_all(GHashTable *set, const GPtrArray *strings);

/* Returns the table's keys, sorted. The array does not own them. */
GPtrArray *table_sorted_keys(GHashTable *table);

/* Returns an array that owns its strings. */
GPtrArray *strings_new(void);
bool strings_contain(const GPtrArray *strings, const char *text);
/* Returns the string after the first that equals `text`, such as an option's value, or NULL. */
const char *strings_after(const GPtrArray *strings, const char *text);
/* These two append copies. The first does nothing if the text is there already. */
void strings_add_once(GPtrArray *strings, const char *text);
void strings_add_all(GPtrArray *strings, const GPtrArray *others);
/* strings_add_once for each of the others, in linear time. */
void strings_add_missing(GPtrArray *strings, const GPtrArray *others);

/* For g_ptr_array_sort. */
int strings_compare(gconstpointer a, gconstpointer b);

/* Returns a NULL-terminated vector that borrows the strings. Free it with g_free. */
char **strings_as_vector(const GPtrArray *strings);

/* Frees *slot and puts `text`, which it takes, in its place. */
void string_replace(char **slot, char *text);

/* A descriptor that is closed at the end of its scope: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_clear(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_clear)

/* `bytes` may be NULL. */
bool bytes_contain(GBytes *bytes, const char *text);

/* Returns a copy up to the first NUL. It is NULL only if `bytes` is NULL. */
char *bytes_as_string(GBytes *bytes);
