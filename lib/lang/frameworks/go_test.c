/* `go test`. */
#include "lang/framework.h"

const TestFramework go_test_framework = {
    .task_runners = "go ",
    .task_names = "test ",
    .failed_test = PATTERN("--- FAIL: ", "^--- FAIL: (\\S+) .*(?:\\n +(\\S+\\.go:\\d+: .*))?$"),
};
