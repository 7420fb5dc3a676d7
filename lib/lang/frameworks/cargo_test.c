/* `cargo test`, and the test harness of Rust. */
#include "lang/framework.h"
#include "lang/language.h"

/* The harness catches a test's panic, and prints its report on stdout. */
static bool read_report(const char *output, Failure *failure) {
    return rust_language.read_report(output, failure);
}

const TestFramework cargo_test_framework = {
    .task_runners = "cargo ",
    .task_names = "test ",
    .read_report = read_report,
};
