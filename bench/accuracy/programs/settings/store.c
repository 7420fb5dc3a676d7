#include "settings.h"

#include <stdlib.h>
#include <string.h>

struct section *add_section(struct section *newest, const char *name) {
    struct section *section = calloc(1, sizeof *section);
    section->name = strdup(name);
    section->older = newest;
    return section;
}

struct section *find_section(struct section *newest, const char *name) {
    for (struct section *section = newest; section; section = section->older)
        if (strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

static struct entry *find_entry(const struct section *section, const char *key) {
    struct entry *entry = section->entries;
    while (entry && strcmp(entry->key, key) != 0)
        entry = entry->next;
    return entry;
}

void set_value(struct section *section, const char *key, char *value) {
    struct entry *entry = find_entry(section, key);
    if (entry) {
        free(entry->value);
        entry->value = strdup(value);
        return;
    }
    entry = malloc(sizeof *entry);
    *entry = (struct entry){strdup(key), strdup(value), section->entries};
    section->entries = entry;
}

const char *get_value(const struct section *section, const char *key) {
    const struct entry *entry = find_entry(section, key);
    if (entry)
        return entry->value;
    return section->parent ? get_value(section->parent, key) : NULL;
}

void free_sections(struct section *newest) {
    for (struct section *older; newest; newest = older) {
        for (struct entry *entry = newest->entries, *next; entry; entry = next) {
            next = entry->next;
            free(entry->key);
            free(entry->value);
            free(entry);
        }
        older = newest->older;
        free(newest->name);
        free(newest);
    }
}
