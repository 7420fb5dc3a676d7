/* `npm test`, which starts the framework that the package names. */
#include "lang/framework.h"

static const KnownNames names = {
    .commands = "npm npx ",
};

const TestFramework npm_framework = {
    .names = &names,
    .task_runners = "npm npm-cli.js ",
    .task_names = "test ",
};
