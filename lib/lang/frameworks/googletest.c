/* GoogleTest, for C++. */
#include "lang/framework.h"

const TestFramework googletest_framework = {
    .failed_test = PATTERN("[  FAILED  ] ", "^\\[  FAILED  \\] ([^\\s,]+).*$"),
    .test_definition = PATTERN("TEST", "^\\s*TEST(?:_\\w+)?\\s*\\("),
};
