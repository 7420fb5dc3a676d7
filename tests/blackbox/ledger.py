"""A program whose crash needs two far-apart lines, and whose bug is far from that crash."""

import random

SOURCE = r"""static char *account = "cash";
static int total;
static void close_account(void) {
    account = NULL; /* the bug */
}
static void book(const char *line) {
    total += account[0] + atoi(line + 4);
}
int main(int c, char **v) {
    char line[200];
    FILE *f = c > 1 ? fopen(v[c - 1], "r") : stdin;
    if (!f) return 2;
    while (fgets(line, sizeof line, f)) {
        fputs(line, stderr);
        if (!strncmp(line, "END", 3))
            close_account();
        if (!strncmp(line, "PAY ", 4))
            book(line);
    }
    printf("%d\n", total);
}
"""
FIXED = SOURCE.replace("account = NULL;", 'account = "none";')
# Nine digits: the hashes and clock values of a bundle hold any four by chance once in a hundred.
AMOUNT = "471108153"
SECRETS = ["Quixote", "Zebediah", AMOUNT, "overdrawn", "remark"]


def entries(size):
    chance = random.Random(1)
    lines = [f"remark {chance.getrandbits(100)} on Zebediah\n" for _ in range(size // 50)]
    lines.insert(len(lines) // 9, "PAY 12 to Quixote\n")
    lines.insert(len(lines) // 5, "END of Zebediah Quixote, overdrawn\n")
    lines.insert(len(lines) * 4 // 5, f"PAY {AMOUNT} to Quixote\n")
    return "".join(lines)


def fail(project, size=2000, command="afid ./prog Quixote.txt", **build):
    project.build(SOURCE, **build)
    project.write("Quixote.txt", entries(size))
    project.sh(f"{command} 2>/dev/null; afid wait")
