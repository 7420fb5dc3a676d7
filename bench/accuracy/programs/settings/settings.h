/* INI files in which "[name : parent]" inherits the keys of an earlier section. */
#pragma once

#include <stdio.h>

struct entry {
    char *key, *value;
    struct entry *next;
};

struct section {
    char *name;
    struct entry *entries;
    const struct section *parent;
    struct section *older;
};

struct section *read_sections(FILE *file);
struct section *add_section(struct section *newest, const char *name);
struct section *find_section(struct section *newest, const char *name);
void set_value(struct section *section, const char *key, char *value);
const char *get_value(const struct section *section, const char *key);
void free_sections(struct section *newest);
_Noreturn void die(const char *message, const char *subject);
