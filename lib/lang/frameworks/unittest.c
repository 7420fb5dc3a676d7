/* unittest, of Python's standard library. */
#include "lang/framework.h"

const TestFramework unittest_framework = {
    .task_names = "unittest ",
    .summary_mark = "\nRan ",
};
