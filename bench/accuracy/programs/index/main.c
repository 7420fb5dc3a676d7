#include "tree.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static struct node *root;

static void print_entry(const struct node *n) {
    printf("%s:", n->term);
    for (int i = 0; i < n->npages; i++)
        printf(" %d", n->pages[i]);
    putchar('\n');
}

static void index_text(char *text, int page) {
    for (char *w = strtok(text, " ,.;\n"); w; w = strtok(NULL, " ,.;\n")) {
        for (char *p = w; *p; p++)
            *p = tolower((unsigned char)*p);
        if (strlen(w) > 3)
            root = tree_insert(root, w, page);
    }
}

static void start_volume(const char *title) {
    tree_walk(root, print_entry);
    tree_free(root);
    root = NULL;
    printf("== %s ==\n", title);
}

int main(int argc, char **argv) {
    char line[256], arg[64];
    int page = 1;
    FILE *in = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!in)
        return 2;
    while (fgets(line, sizeof line, in)) {
        if (sscanf(line, ".volume %63[^\n]", arg) == 1) {
            start_volume(arg);
        } else if (sscanf(line, ".drop %63s", arg) == 1) {
            root = tree_remove(root, arg);
        } else if (sscanf(line, ".find %63s", arg) == 1) {
            struct node *n = tree_find(root, arg);
            if (n)
                print_entry(n);
        } else if (sscanf(line, ".page %d", &page) != 1) {
            index_text(line, page);
        }
    }
    tree_walk(root, print_entry);
    tree_free(root);
    fclose(in);
    return 0;
}
