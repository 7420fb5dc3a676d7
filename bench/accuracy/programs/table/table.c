/* Sums up a file of "name,amount" rows under a title line. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE 256
#define MAX_ROWS 64

struct row {
    char *name;
    int amount;
};

struct table {
    struct row *rows;
    int count;
};

static char *copy_text(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    strcpy(copy, text);
    return copy;
}

static void add_row(struct table *table, char *line) {
    char *name = strtok(line, ",\n");
    char *amount = strtok(NULL, ",\n");
    if (!name || table->count == MAX_ROWS)
        return;
    struct row *row = &table->rows[table->count++];
    row->name = copy_text(name);
    row->amount = amount ? atoi(amount) : 0;
}

static void print_rows(const struct table *table) {
    for (int i = 0; i < table->count; i++)
        printf("%-10s %5d\n", table->rows[i].name, table->rows[i].amount);
}

static int mean(const struct table *table) {
    int sum = 0;
    for (int i = 0; i < table->count; i++)
        sum += table->rows[i].amount;
    return table->count ? sum / table->count : 0;
}

static int largest(const struct table *table) {
    int best = 0;
    for (int i = 1; i < table->count; i++)
        if (table->rows[i].amount > table->rows[best].amount)
            best = i;
    for (int i = 0; i < table->count; i++)
        assert(table->rows[i].amount <= table->rows[best].amount);
    return best;
}

static void print_totals(const struct table *table) {
    printf("mean %d\n", mean(table));
    if (table->count > 0)
        printf("top %s\n", table->rows[largest(table)].name);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: table FILE\n");
        return 2;
    }
    char line[MAX_LINE];
    FILE *file = fopen(argv[1], "r");
    if (!file || !fgets(line, sizeof line, file)) {
        fprintf(stderr, "table: cannot read %s\n", argv[1]);
        return 1;
    }
    static char *title;
    title = malloc(strlen(line) + 1);
    struct table *table = calloc(1, sizeof *table);
    table->rows = calloc(MAX_ROWS, sizeof *table->rows);
    strcpy(title, line);
    while (fgets(line, sizeof line, file))
        add_row(table, line);
    fclose(file);

    fputs(title, stdout);
    print_rows(table);
    print_totals(table);
    for (int i = 0; i < table->count; i++)
        free(table->rows[i].name);
    free(table->rows);
    free(table);
    return 0;
}
