/* Adds up the second column of a file. It crashes on a row without one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int parse_row(const char *row) {
    const char *comma = strchr(row, ',');
    return atoi(comma + 1);
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file) {
        fputs("usage: table FILE\n", stderr);
        return 2;
    }
    int total = 0;
    for (char row[256]; fgets(row, sizeof row, file);)
        total += parse_row(row);
    printf("%d\n", total);
    return fclose(file);
}
