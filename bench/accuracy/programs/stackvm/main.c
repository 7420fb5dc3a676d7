#include "vm.h"

#include <stdlib.h>

void die(const char *message) {
    fprintf(stderr, "stackvm: %s\n", message);
    exit(1);
}

int main(int argc, char **argv) {
    static struct image image;
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        die("usage: stackvm PROGRAM");
    assemble(file, &image);
    fclose(file);
    execute(&image);
    return 0;
}
