/* Reads what afid's own reporters write. A reporter is a plug-in for a test framework, in the
 * framework's language (shims/reporters), which a replay makes the framework load.
 *
 * It finds a folder in the variable AFID_TEST_FOLDER. If that holds only.json, a list of names, it
 * runs only those tests. It appends to results.jsonl, one JSON object on each line, at once:
 *
 *     {"event": "begin"}                     the suite starts
 *     {"event": "start", "name", "file"}     a test starts. This line is optional
 *     {"event": "result", "name", "file", "status": "passed" | "failed" | "skipped"}
 *     {"event": "end"}                       all tests were loaded, and none is left to run
 *
 * A result may have "setup": true (TestResult.is_setup). That of a failed test has:
 *
 *     "report"   the exception, as the runtime would print it if nobody caught it
 *     "check"    true if it is a failed check, such as an assertion
 *     "message"  optional: what the framework says of it
 *     "source"   optional: the check's expression, which must hold none of the run's values
 *     "frames"   optional, in place of the report's: {"function", "file", "line"}, innermost first
 */
#pragma once

#include "base/sandbox_paths.h"
#include "lang/language.h"
#include "lang/test_results.h"

/* Where the reporters are in a replay. */
#define REPORTERS_FOLDER SANDBOX_HELPERS "/reporters"

/* For ask_for_results: tells the reporter of its folder, and of the tests to run. */
void result_lines_ask(TestCommand *command);

/* For read_results. `language` reads each "report". */
bool result_lines_read(const TestOutput *output, const Language *language, TestReport *report);
