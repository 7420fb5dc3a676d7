#include "league.h"
#include <stdio.h>
#include <string.h>

static void read_result(struct league *lg, const char *line) {
    char h[8], a[8];
    int round, hg, ag;
    if (sscanf(line, "result %d %7s %7s %d-%d", &round, h, a, &hg, &ag) != 5)
        return;
    struct team *home = find_team(lg, h);
    struct team *away = find_team(lg, a);
    if (!home || !away) {
        fprintf(stderr, "unknown team in: %s", line);
        return;
    }
    add_match(lg, round, home, away, hg, ag);
}

int main(int argc, char **argv) {
    struct league lg = {0};
    char line[128], code[8], name[64];
    int n;
    FILE *in = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!in)
        return 2;
    while (fgets(line, sizeof line, in)) {
        if (sscanf(line, "team %7s %63[^\n]", code, name) == 2) {
            add_team(&lg, code, name);
        } else if (sscanf(line, "deduct %7s %d", code, &n) == 2) {
            struct team *t = find_team(&lg, code);
            if (t)
                t->deducted += n;
        } else if (sscanf(line, "withdraw %7s", code) == 1) {
            struct team *t = find_team(&lg, code);
            if (t)
                withdraw_team(&lg, t);
        } else if (strncmp(line, "table", 5) == 0) {
            print_table(&lg);
        } else if (strncmp(line, "rounds", 6) == 0) {
            print_rounds(&lg);
        } else {
            read_result(&lg, line);
        }
    }
    fclose(in);
    return 0;
}
