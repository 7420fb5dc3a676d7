/* Draws a winner among its arguments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void announce(const char *name) {
    size_t width = strlen(name);
    printf("The winner is\n%s\n", name);
    for (size_t i = 0; i < width; i++)
        putchar('-');
    putchar('\n');
}

static const char *draw(char **names, int count) {
    return names[rand() % count];
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: raffle NAME...\n");
        return 2;
    }
    srand(time(NULL) ^ getpid());
    announce(draw(argv + 1, argc - 1));
    return 0;
}
