/* Jest, for JavaScript. */
#include "lang/framework.h"

const TestFramework jest_framework = {
    .runners = "jest ",
};
