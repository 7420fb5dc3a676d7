/* Adds up expenses by category. This is the program of docs/tutorial.md, and it has a bug. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    long total;
} Category;

static Category *categories;
static int category_count;

static bool is_known(const char *name) {
    for (int i = 0; i < category_count; i++)
        if (strcasecmp(categories[i].name, name) == 0)
            return true;
    return false;
}

static void add_category(const char *name) {
    categories = realloc(categories, (category_count + 1) * sizeof *categories);
    categories[category_count++] = (Category){.name = strdup(name)};
}

static Category *find_category(const char *name) {
    for (int i = 0; i < category_count; i++)
        if (strcmp(categories[i].name, name) == 0)
            return &categories[i];
    return NULL;
}

static void add_expense(const char *name, long amount) {
    if (!is_known(name))
        add_category(name);
    Category *category = find_category(name);
    category->total += amount;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fputs("usage: expenses FILE\n", stderr);
        return 2;
    }
    char line[256], name[64];
    long amount;
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "%63[^,],%ld", name, &amount) == 2)
            add_expense(name, amount);
    for (int i = 0; i < category_count; i++)
        printf("%s %ld\n", categories[i].name, categories[i].total);
    return fclose(file);
}
