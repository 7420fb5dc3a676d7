/* Tells apart the failures that lie in a test's own code. Both functions need a located failure. */
#pragma once

#include "model/failure.h"

/* A check in a helper below test/ or tests/ is one of the test that called it. Otherwise all tests
 * that share the helper would be one fault, whatever made each fail. */
void test_site_mark_helpers(Failure *failure);

/* Whether the failure is in a test, and its title does not tell which statement of that failed. */
bool test_site_needs_statement(const Failure *failure);

/* Returns the statement on that line, without blanks and comments, or NULL. It goes on over further
 * lines while a parenthesis is open, and ends after 10 lines or before it passes 2,000 bytes. */
char *test_site_statement(const char *path, GBytes *source, int64_t line);
