#ifndef LEAGUE_H
#define LEAGUE_H

enum outcome {
    LOSS,
    DRAW,
    WIN
};

struct team {
    char *name;
    char code[4];
    int played;
    int tally[3];
    int scored;
    int conceded;
    int deducted;
};

struct match {
    int round;
    struct team *home;
    struct team *away;
    int home_goals;
    int away_goals;
    struct match *next;
};

struct league {
    struct team **teams;
    int nteams;
    int cap;
    struct match *matches;
    int last_round;
};

struct team *find_team(struct league *lg, const char *code);
void add_team(struct league *lg, const char *code, const char *name);
void add_match(struct league *lg, int round, struct team *home, struct team *away, int hg, int ag);
void withdraw_team(struct league *lg, struct team *t);
void print_table(struct league *lg);
void print_rounds(struct league *lg);

#endif
