#include "league.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct team *find_team(struct league *lg, const char *code) {
    for (int i = 0; i < lg->nteams; i++)
        if (strcmp(lg->teams[i]->code, code) == 0)
            return lg->teams[i];
    return NULL;
}

void add_team(struct league *lg, const char *code, const char *name) {
    if (lg->nteams == lg->cap) {
        lg->cap = lg->cap ? lg->cap * 2 : 8;
        lg->teams = realloc(lg->teams, lg->cap * sizeof *lg->teams);
    }
    struct team *t = calloc(1, sizeof *t);
    t->name = strdup(name);
    snprintf(t->code, sizeof t->code, "%s", code);
    lg->teams[lg->nteams++] = t;
}

void add_match(struct league *lg, int round, struct team *home, struct team *away, int hg, int ag) {
    struct match *m = malloc(sizeof *m);
    *m = (struct match){round, home, away, hg, ag, lg->matches};
    lg->matches = m;
    if (round > lg->last_round)
        lg->last_round = round;
}

void withdraw_team(struct league *lg, struct team *t) {
    struct match **link = &lg->matches;
    while (*link) {
        struct match *m = *link;
        if (m->home == t || m->away == t) {
            *link = m->next;
            free(m);
        } else {
            link = &m->next;
        }
    }
    int i = 0;
    while (lg->teams[i] != t)
        i++;
    lg->teams[i] = lg->teams[--lg->nteams];
    free(t->name);
    free(t);
}

static void credit(struct team *t, int scored, int conceded) {
    enum outcome o = scored > conceded ? WIN : scored == conceded ? DRAW : LOSS;
    t->played++;
    t->tally[o]++;
    t->scored += scored;
    t->conceded += conceded;
}

static void recount(struct league *lg) {
    for (int i = 0; i < lg->nteams; i++) {
        struct team *t = lg->teams[i];
        memset(t->tally, 0, sizeof t->tally);
        t->played = 0;
        t->scored = 0;
        t->conceded = 0;
    }
    for (struct match *m = lg->matches; m; m = m->next) {
        credit(m->home, m->home_goals, m->away_goals);
        credit(m->away, m->away_goals, m->home_goals);
    }
}

static int points(const struct team *t) {
    return 3 * t->tally[WIN] + t->tally[DRAW] - t->deducted;
}

static int by_rank(const void *pa, const void *pb) {
    const struct team *a = *(struct team *const *)pa;
    const struct team *b = *(struct team *const *)pb;
    if (points(a) != points(b))
        return points(b) - points(a);
    return (b->scored - b->conceded) - (a->scored - a->conceded);
}

static void print_row(int pos, const struct team *t) {
    assert(t->tally[WIN] + t->tally[DRAW] + t->tally[LOSS] == t->played);
    int rate = t->played ? 100 * t->tally[WIN] / t->played : 0;
    printf("%2d %-24s %2d %+3d %3d %3d%%\n", pos, t->name, t->played, t->scored - t->conceded,
           points(t), rate);
}

void print_table(struct league *lg) {
    recount(lg);
    qsort(lg->teams, lg->nteams, sizeof *lg->teams, by_rank);
    for (int i = 0; i < lg->nteams; i++)
        print_row(i + 1, lg->teams[i]);
}

static void print_match(const struct match *m) {
    printf("  %s %d-%d %s\n", m->home->name, m->home_goals, m->away_goals, m->away->name);
}

void print_rounds(struct league *lg) {
    for (int r = 1; r <= lg->last_round; r++) {
        printf("Round %d\n", r);
        for (struct match *m = lg->matches; m; m = m->next)
            if (m->round == r)
                print_match(m);
    }
}
