/* Prints the commonest words of a text, but for those of a list. */
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORD 64
#define SHOWN 10

struct entry {
    char *word;
    long uses;
    struct entry *next;
};

struct table {
    struct entry **buckets;
    size_t size, count;
    long uses;
    const struct entry *longest;
};

static size_t hash(const char *word) {
    size_t sum = 5381;
    while (*word)
        sum = sum * 33 + (unsigned char)*word++;
    return sum;
}

static struct entry **find(const struct table *table, const char *word) {
    struct entry **link = &table->buckets[hash(word) % table->size];
    while (*link && strcmp((*link)->word, word) != 0)
        link = &(*link)->next;
    return link;
}

static void grow(struct table *table) {
    struct entry **old = table->buckets;
    size_t last = table->size - 1;
    table->size *= 2;
    table->buckets = calloc(table->size, sizeof *table->buckets);
    for (size_t i = 0; i <= last; i++) {
        for (struct entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = NULL;
            *find(table, entry->word) = entry;
        }
    }
    free(old);
}

static void note_length(struct table *table, const struct entry *entry) {
    if (!table->longest || strlen(entry->word) > strlen(table->longest->word))
        table->longest = entry;
}

static void find_longest(struct table *table) {
    table->longest = NULL;
    for (size_t i = 0; i < table->size; i++)
        for (const struct entry *entry = table->buckets[i]; entry; entry = entry->next)
            note_length(table, entry);
}

static void count_word(struct table *table, const char *word) {
    if (table->count == 2 * table->size)
        grow(table);
    struct entry **link = find(table, word);
    if (!*link) {
        *link = calloc(1, sizeof **link);
        (*link)->word = strdup(word);
        table->count++;
        note_length(table, *link);
    }
    (*link)->uses++;
    table->uses++;
}

static void forget_word(struct table *table, const char *word) {
    struct entry **link = find(table, word), *entry = *link;
    if (!entry)
        return;
    *link = entry->next;
    table->uses -= entry->uses;
    table->count--;
    if (table->longest == entry)
        find_longest(table);
    free(entry->word);
    free(entry);
}

static void read_words(const char *path, struct table *table,
                       void (*take)(struct table *, const char *)) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file) {
        perror(path);
        exit(1);
    }
    char word[MAX_WORD];
    int length = 0, letter;
    do {
        letter = getc(file);
        if (isalpha(letter)) {
            if (length < MAX_WORD - 1)
                word[length++] = tolower(letter);
        } else if (length > 0) {
            word[length] = '\0';
            take(table, word);
            length = 0;
        }
    } while (letter != EOF);
    fclose(file);
}

static int by_uses(const void *a, const void *b) {
    const struct entry *left = *(struct entry *const *)a, *right = *(struct entry *const *)b;
    if (left->uses != right->uses)
        return left->uses > right->uses ? -1 : 1;
    return strcmp(left->word, right->word);
}

static struct entry **sorted_entries(const struct table *table) {
    struct entry **list = calloc(table->count + 1, sizeof *list), **end = list;
    long uses = 0;
    for (size_t i = 0; i < table->size; i++) {
        for (struct entry *entry = table->buckets[i]; entry; entry = entry->next) {
            *end++ = entry;
            uses += entry->uses;
        }
    }
    assert(uses == table->uses);
    qsort(list, table->count, sizeof *list, by_uses);
    return list;
}

static void print_report(const struct table *table) {
    int width = table->longest ? strlen(table->longest->word) : 0;
    struct entry **list = sorted_entries(table);
    for (size_t i = 0; i < table->count && i < SHOWN; i++)
        printf("%-*s %5ld\n", width, list[i]->word, list[i]->uses);
    printf("%ld words, %zu different\n", table->uses, table->count);
    free(list);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: words TEXT [IGNORED]\n");
        return 2;
    }
    struct table table = {.size = 64};
    table.buckets = calloc(table.size, sizeof *table.buckets);
    read_words(argv[1], &table, count_word);
    if (argc == 3)
        read_words(argv[2], &table, forget_word);
    print_report(&table);
    return 0;
}
