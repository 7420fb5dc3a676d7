/* `rake test`, for Ruby. */
#include "lang/framework.h"

static const KnownNames names = {
    .commands = "rake ",
};

const TestFramework rake_framework = {
    .names = &names,
    .task_runners = "rake ",
    .task_names = "test ",
};
