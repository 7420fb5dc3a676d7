/* RSpec, for Ruby. */
#include "lang/framework.h"

static const KnownNames names = {
    .commands = "rspec ",
};

const TestFramework rspec_framework = {
    .names = &names,
    .runners = "rspec ",
};
