/* What a test program's bytes and its last stack tell, where its output does not. */
#pragma once

#include "lang/test_results.h"

/* Returns the source that a line number without a file refers to: the script, or the one source of
 * a C or C++ program that is named like a test. NULL if there is no such source, or several. */
char *test_program_source(const TestOutput *output);

/* Returns the part of an executable that is loaded. It has the strings of the code, but not the
 * names of symbols or the debugging information. Returns NULL if `program` is NULL. */
GBytes *test_program_loaded_part(GBytes *program);

/* `stack` is that of a call to exit(0). Sets Tally.exit_caller in the report and in its failures,
 * unless the call is the suite's own. */
void test_program_note_exit(TestReport *report, const GPtrArray *stack);
