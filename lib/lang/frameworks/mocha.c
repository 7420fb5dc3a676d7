/* Mocha, for JavaScript. */
#include "lang/framework.h"

const TestFramework mocha_framework = {
    .runners = "mocha ",
};
