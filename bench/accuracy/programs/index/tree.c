#include "tree.h"
#include <stdlib.h>
#include <string.h>

static int height(const struct node *n) {
    return n ? n->height : 0;
}

static void update(struct node *n) {
    int l = height(n->left);
    int r = height(n->right);
    n->height = 1 + (l > r ? l : r);
}

static struct node *rotate_right(struct node *n) {
    struct node *top = n->left;
    n->left = top->right;
    top->right = n;
    update(n);
    update(top);
    return top;
}

static struct node *rotate_left(struct node *n) {
    struct node *top = n->right;
    n->right = top->left;
    top->left = n;
    update(n);
    update(top);
    return top;
}

static struct node *rebalance(struct node *n) {
    update(n);
    int tilt = height(n->left) - height(n->right);
    if (tilt > 1) {
        if (height(n->left->left) < height(n->left->right))
            n->left = rotate_left(n->left);
        return rotate_right(n);
    }
    if (tilt < -1) {
        if (height(n->right->right) < height(n->right->left))
            n->right = rotate_right(n->right);
        return rotate_left(n);
    }
    return n;
}

static void add_page(struct node *n, int page) {
    if (n->npages > 0 && n->pages[n->npages - 1] == page)
        return;
    if (n->npages == n->cap) {
        n->cap = n->cap ? n->cap * 2 : 4;
        n->pages = realloc(n->pages, n->cap * sizeof(int));
    }
    n->pages[n->npages++] = page;
}

struct node *tree_insert(struct node *n, const char *term, int page) {
    if (!n) {
        n = calloc(1, sizeof *n);
        n->term = strdup(term);
    }
    int c = strcmp(term, n->term);
    if (c < 0)
        n->left = tree_insert(n->left, term, page);
    else if (c > 0)
        n->right = tree_insert(n->right, term, page);
    else
        add_page(n, page);
    return rebalance(n);
}

static struct node *detach_min(struct node *n, struct node **min) {
    if (!n->left) {
        *min = n;
        return n->right;
    }
    n->left = detach_min(n->left, min);
    return rebalance(n);
}

static void node_free(struct node *n) {
    free(n->term);
    free(n->pages);
    free(n);
}

struct node *tree_remove(struct node *n, const char *term) {
    if (!n)
        return NULL;
    int c = strcmp(term, n->term);
    if (c < 0) {
        n->left = tree_remove(n->left, term);
    } else if (c > 0) {
        n->right = tree_remove(n->right, term);
    } else {
        struct node *heir = n->left;
        if (n->right) {
            struct node *rest = detach_min(n->right, &heir);
            heir->left = n->left;
            heir->right = rest;
        }
        node_free(n);
        n = heir;
    }
    return n ? rebalance(n) : NULL;
}

struct node *tree_find(struct node *n, const char *term) {
    while (n && strcmp(term, n->term) != 0)
        n = strcmp(term, n->term) < 0 ? n->left : n->right;
    return n;
}

void tree_walk(struct node *n, void (*visit)(const struct node *)) {
    if (!n)
        return;
    tree_walk(n->left, visit);
    visit(n);
    tree_walk(n->right, visit);
}

void tree_free(struct node *n) {
    if (!n)
        return;
    tree_free(n->left);
    tree_free(n->right);
    node_free(n);
}
