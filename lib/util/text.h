/* Turns bytes that came from users and their programs into text for people. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The content of a text file as a string, without a byte order mark. Fails if it has NUL bytes, as
 * a file in UTF-16 does; the caller puts the file's name before the message. */
char *text_from_file(GBytes *content, GError **error);

/* text_from_file of the file at `path`, which an error names. */
char *text_load(const char *path, GError **error);

/* `text`, which is valid UTF-8, with plain spaces and quotes in place of those that word processors
 * and web pages put in, and without their invisible characters. */
char *text_without_typography(const char *text);

/* Valid UTF-8 on one line, with control characters and stray bytes shown as escapes. */
char *text_printable(const char *bytes);

/* text_printable of a formatted message. */
char *text_printable_format(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* The words as one could type them in a shell. Printable. */
char *text_command(const GPtrArray *words);

/* Output as a terminal would leave it: valid UTF-8, no colour codes, no carriage returns. */
char *text_from_output(const char *bytes, size_t size);

/* Returns the text with each path below the folder `from` moved to below `to`. */
char *text_with_moved_paths(const char *text, const char *from, const char *to);

/* Returns a size such as "1.5 MB". */
char *text_size(int64_t bytes);

/* RFC 3339 in UTC, from nanoseconds since the epoch. */
char *text_time(int64_t time);

/* "s" unless the count is 1. */
const char *text_plural(int64_t count);

/* Prints "afid: " and the message, printable, as one line on stderr. */
void text_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Returns the pattern compiled. That is done on first use, and kept in *slot. ^ and $ match at each
 * line. */
GRegex *text_pattern(GRegex **slot, const char *pattern);
/* Whether that pattern matches anywhere in the text, which is valid UTF-8. */
bool text_matches(GRegex **slot, const char *pattern, const char *text);
