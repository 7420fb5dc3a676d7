#include "../calc.h"

#include <assert.h>

int main(void) {
    assert(evaluate("1 + 2 * 3") == 7);
    assert(evaluate("(1 + 2) * 3") == 9);
    assert(evaluate("10 - 4 - 3") == 3);
    return 0;
}
