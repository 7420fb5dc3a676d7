/* pytest, for Python. */
#include "lang/framework.h"

static const KnownNames names = {
    .commands = "pytest py.test ",
};

const TestFramework pytest_framework = {
    .names = &names,
    .runners = "pytest py.test ",
    .task_names = "pytest ",
    .failed_test = PATTERN("FAILED ", "^FAILED (\\S+::\\S+)(?: - (.*))?.*$"),
};
