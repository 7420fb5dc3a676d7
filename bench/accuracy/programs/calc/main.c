#include "calc.h"

#include <stdio.h>

int main(void) {
    char line[200];
    while (fgets(line, sizeof line, stdin))
        printf("%ld\n", evaluate(line));
    return 0;
}
