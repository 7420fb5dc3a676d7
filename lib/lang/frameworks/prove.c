/* prove, the test runner of Perl. */
#include "lang/framework.h"

static const KnownNames names = {
    .commands = "prove ",
};

const TestFramework prove_framework = {
    .names = &names,
    .runners = "prove ",
};
