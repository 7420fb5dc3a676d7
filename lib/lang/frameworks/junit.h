/* What the rows for JUnit's console launcher and for Maven share. */
#pragma once

#include "lang/framework.h"

enum {
    JUNIT_MAX_CLASSES = 200 /* that are selected by name; past that, all tests are run */
};

/* For TestFramework.test_files. A frame's path starts at its package. */
#define JUNIT_TEST_FILES                                                                           \
    PATTERN("", "\\A(?!.*\\bsrc/main/)(?:.*/)?(?:src/test/.*|Test[A-Z]\\w*|"                       \
                "\\w*(?:Tests?|TestCase|[a-z\\d]IT))\\.(?:java|kt|scala|groovy)\\z")

/* junit_xml_read for the files TEST-*.xml. Takes each test to be in the source named for its class.
 */
bool junit_read_reports(const TestOutput *output, TestReport *report);

/* The top-level classes of the tests in TestCommand.only, each with `suffix`, and with `separator`
 * between them. NULL if all tests are to run, or if a name does not show its class. */
char *junit_wanted_classes(const TestCommand *command, const char *suffix, const char *separator);

/* Whether an argument starts with `prefix`. */
bool junit_has_option(const GPtrArray *argv, const char *prefix);

/* junit_progress.c: reads the console launcher's verbose output. Returns whether it has a test. */
bool junit_read_progress(const char *output, TestReport *report);

/* maven_pom.c: TestFramework.mix_config for pom.xml. */
GBytes *maven_pom_mix(GBytes *code, GBytes *tests);
