/* The tests inside a source that has other code too, such as a #[cfg(test)] module.
 *
 * A part starts where a framework's test_definition matches outside comments and strings, and ends
 * with its block. In C and C++, an #ifdef of a self-test is a part too. A part takes in the
 * comments and blank lines before it. The path only chooses the language and the frameworks. A
 * source may be NULL, which stands for an empty one.
 *
 * In a file such as package.json, the parts are the settings for tests (TestFramework.mix_config).
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the language or the format marks tests, so that any such source may be searched for them.
 * In other languages, a function that is named like a test is one only if a suite has run it. */
bool test_parts_are_marked(const char *path);

bool test_parts_exist(const char *path, GBytes *source);

/* What an edit has changed. */
typedef struct {
    bool tests;
    bool code;
} TestEdit;

TestEdit test_parts_compare(const char *path, GBytes *before, GBytes *after);

/* Returns the source `code`, with the parts of `tests` in place of its own. Both are versions of
 * one file. */
GBytes *test_parts_mix(const char *path, GBytes *code, GBytes *tests);
