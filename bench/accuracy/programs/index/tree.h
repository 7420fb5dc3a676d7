#ifndef TREE_H
#define TREE_H
struct node {
    char *term;
    int *pages;
    int npages;
    int cap;
    int height;
    struct node *left;
    struct node *right;
};

struct node *tree_insert(struct node *n, const char *term, int page);
struct node *tree_remove(struct node *n, const char *term);
struct node *tree_find(struct node *n, const char *term);
void tree_walk(struct node *n, void (*visit)(const struct node *));
void tree_free(struct node *n);

#endif
