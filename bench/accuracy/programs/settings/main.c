/* Tells how many blocks each volume of a settings file holds. */
#include "settings.h"

#include <stdlib.h>
#include <string.h>

void die(const char *message, const char *subject) {
    fprintf(stderr, "settings: %s %s\n", message, subject);
    exit(1);
}

static long unit_size(char suffix) {
    switch (suffix) {
    case '\0':
        return 1;
    case 'K':
        return 1L << 10;
    case 'M':
        return 1L << 20;
    case 'G':
        return 1L << 30;
    }
    return 0;
}

static long get_size(const struct section *section, const char *key, long usual) {
    const char *text = get_value(section, key);
    if (!text)
        return usual;
    char *suffix;
    long number = strtol(text, &suffix, 10);
    if (number < 1 || number > 1000000 || !strchr("KMG", *suffix))
        die("bad size", text);
    return number * unit_size(*suffix);
}

static void print_volume(const struct section *section) {
    long quota = get_size(section, "quota", 1L << 20);
    long block = get_size(section, "block", 512);
    const char *owner = get_value(section, "owner");
    printf("%-20s %10ld %s\n", section->name, quota / block, owner ? owner : "-");
}

int main(int argc, char **argv) {
    FILE *file = argc >= 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        die("usage:", "settings FILE [SECTION]");
    struct section *newest = read_sections(file);
    fclose(file);
    for (const struct section *section = newest; section; section = section->older)
        if (argc == 2 || strcmp(section->name, argv[2]) == 0)
            print_volume(section);
    free_sections(newest);
    return 0;
}
