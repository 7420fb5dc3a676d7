/* Errors, loops and containers, as all code on GLib uses them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define AFID_ERROR afid_error_quark()
GQuark afid_error_quark(void);

/* Only outcomes that a caller branches on have a code. */
typedef enum {
    AFID_ERROR_FAILED,
    AFID_ERROR_NO_RESULT, /* nothing is broken, but a fault has no fix, or a search ran out of time
                           */
    AFID_ERROR_DAMAGED,   /* stored data makes no sense; trying again will not help */
    AFID_ERROR_NEWER,     /* stored by a later version of afid; to be left untouched */
    AFID_ERROR_TOO_LARGE,
    AFID_ERROR_FLAKY, /* a case has turned out to be */
    AFID_ERROR_TIMED_OUT,
} AfidError;

void error_set(GError **error, AfidError code, int cause, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Whether a full or failing disk has caused an error in this thread since the last call, even one
 * that was taken for a mere result. */
bool error_take_disk_trouble(void);

/* A stored file that is there, but does not hold what was written, is noted for the thread that has
 * read it, so that no conclusion is drawn from the failure that follows. error_take_damage returns
 * the first description since its last call, for the caller to free, or NULL. */
void error_note_damage(const char *description);
char *error_take_damage(void);

/* Each sets `error` and gives false. FAIL_ERRNO adds the text of errno. */
#define FAIL(error, ...) (error_set(error, AFID_ERROR_FAILED, 0, __VA_ARGS__), false)
#define FAIL_ERRNO(error, ...) (error_set(error, AFID_ERROR_FAILED, errno, __VA_ARGS__), false)
#define FAIL_DAMAGED(error, ...) (error_set(error, AFID_ERROR_DAMAGED, 0, __VA_ARGS__), false)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */

/* Over a GPtrArray that holds no NULL. The array may grow meanwhile. */
#define FOR_EACH(type, item, array)                                                                \
    for (type * item, *item##_once = (type *)1; item##_once; item##_once = NULL)                   \
        for (guint item##_index = 0;                                                               \
             item##_index < (array)->len && (item = (array)->pdata[item##_index]); item##_index++)

/* Over a GHashTable with string keys. */
#define FOR_EACH_ENTRY(key, type, value, table)                                                    \
    for (GHashTableIter key##_at,                                                                  \
         *key##_once = (g_hash_table_iter_init(&key##_at, table), &key##_at);                      \
         key##_once; key##_once = NULL)                                                            \
        for (const char *key = ""; key; key = NULL)                                                \
            for (type *value = NULL;                                                               \
                 g_hash_table_iter_next(&key##_at, (gpointer *)&key, (gpointer *)&value);)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Owns its keys, which are strings. `free_value` may be NULL. */
GHashTable *table_new(GDestroyNotify free_value);

/* Adds a copy of `text` to a set from table_new; false if it was there. */
bool set_add(GHashTable *set, const char *text);

/* The table's keys, in order. The array does not own them. */
GPtrArray *table_sorted_keys(GHashTable *table);

/* An array that owns its strings. */
GPtrArray *strings_new(void);
bool strings_contain(const GPtrArray *strings, const char *text);
void strings_add_once(GPtrArray *strings, const char *text);

/* For g_ptr_array_sort. */
int strings_compare(gconstpointer a, gconstpointer b);

/* A NULL-terminated view, to be freed with g_free alone. */
char **strings_as_vector(const GPtrArray *strings);

/* Frees *slot and puts `text`, which it takes, in its place. */
void string_replace(char **slot, char *text);

/* Closes on leaving the scope: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_clear(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_clear)

/* `bytes` may be NULL. */
bool bytes_contain(GBytes *bytes, const char *text);

/* A copy up to the first NUL, which may be empty. NULL only if `bytes` is. */
char *bytes_as_string(GBytes *bytes);

/* Appends copies. */
void strings_add_all(GPtrArray *strings, const GPtrArray *others);
