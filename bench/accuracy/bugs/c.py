from model import Bug, Edit, Program, sources

TABLE = Program(sources("table"), "gcc -g -o table table.c", "./table", (
    Edit("table.c", "%-10s %5d", "%-12s %6d"),
    Edit("table.c", "#define MAX_ROWS 64", "#define MAX_ROWS 128"),
    Edit("table.c", '"top %s\\n"', '"largest: %s\\n"'),
    Edit("table.c", "usage: table FILE", "usage: table FILE.csv"),
    Edit("table.c", "struct row {", "/* One line of the file. */\nstruct row {"),
    Edit("table.c", "    return 0;", "    return EXIT_SUCCESS;"),
    Edit("table.c", "Sums up a file", "Summarises a file"),
), {"march.csv": {"march.csv": b"March\nrent,900\nfood,310\nbus,40\n"},
    "april.csv": {"april.csv": b"April\nfood,280\nrent,900\nbooks,35\nbus,45\n"}})
SHORT_ROW = Bug(TABLE, Edit("table.c", "= atoi(amount);", "= amount ? atoi(amount) : 0;"),
                "SIGSEGV", "short.csv", {"short.csv": b"May\nrent,900\nfood\nbus,40\n"})
NO_ROWS = Bug(TABLE, Edit("table.c", "return sum / table->count;",
                          "return table->count ? sum / table->count : 0;"),
              "SIGFPE", "empty.csv", {"empty.csv": b"June\n"})
NO_ROOM_FOR_NUL = Bug(TABLE, Edit("table.c", "malloc(strlen(text))", "malloc(strlen(text) + 1)"),
                      "heap-buffer-overflow", "may.csv", {"may.csv": b"May\nrent,900\nbus,40\n"})
LAST_ROW_SKIPPED = Bug(TABLE, Edit("table.c", "i = 1; i < table->count - 1;",
                                   "i = 1; i < table->count;"),
                       "Assertion", "rising.csv", {"rising.csv": b"July\nbus,40\nrent,900\n"})
LONG_TITLE = Bug(TABLE, Edit("table.c", "malloc(16)", "malloc(strlen(line) + 1)"), "SIGSEGV",
                 "long.csv", {"long.csv": b"Household spending in the month of May\nrent,900\n"})

CALC = Program(sources("calc"), "make", "./calc", (
    Edit("main.c", "line[200]", "line[1024]"),
    Edit("lexer.c", '"calc: %s\\n"', '"calc: error: %s\\n"'),
    Edit("parser.c", '"trailing text"', '"text after the expression"'),
    Edit("calc.h", "long evaluate(", "/* Exits on a malformed expression. */\nlong evaluate("),
    Edit("parser.c", '"missing )"', '"a parenthesis is left open"'),
    Edit("lexer.c", "&end, 10)", "&end, 0)"),
    Edit("main.c", "    return 0;", "    return ferror(stdin) != 0;"),
))
SIGN_NOT_CONSUMED = Bug(CALC, Edit("parser.c", "== '-') {\n        return -",
                                   "== '-') {\n        advance(lexer);\n        return -"),
                        "SIGSEGV", "< signs.txt", {"signs.txt": b"1 + 1\n2 * -3\n"})
DIVISION_BY_ZERO = Bug(CALC, Edit("parser.c", "    return a / b;",
                                  '    if (b == 0)\n        die("division by zero");\n'
                                  "    return a / b;"),
                       "SIGFPE", "< zero.txt", {"zero.txt": b"7 / (2 - 2)\n"}, "handled")
COMMENT_NOT_SKIPPED = Bug(CALC, Edit("lexer.c", "*lexer->next == '\\n'", "*lexer->next != '\\n'"),
                          "SIGINT", "< notes.txt", {"notes.txt": b"6 * 7 # the answer\n"},
                          endless=True)
_ASSOCIATIVITY = Edit("parser.c", "operator->precedence));", "operator->precedence + 1));")
RIGHT_TO_LEFT = Bug(CALC, _ASSOCIATIVITY, "9", "< chain.txt",
                    {"chain.txt": b"10 - 4 - 3\n", "chain.out": b"3\n"}, expected="chain.out")
RIGHT_TO_LEFT_IN_TEST = Bug(CALC, _ASSOCIATIVITY, "Assertion")
OPERATOR_WITHOUT_FUNCTION = Bug(CALC, Edit("operators.txt", "% 2\n", "% 2 modulo\n"), "SIGSEGV",
                                "< rest.txt", {"rest.txt": b"17 % 5\n"})

RAFFLE = Program(sources("raffle"), "gcc -g -o raffle raffle.c", "./raffle", (
    Edit("raffle.c", "The winner is", "And the winner is"),
    Edit("raffle.c", "putchar('-')", "putchar('=')"),
    Edit("raffle.c", "raffle NAME...", "raffle NAME [NAME...]"),
    Edit("raffle.c", "Draws a winner", "Draws one winner"),
))
DRAW_PAST_THE_END = Bug(RAFFLE, Edit("raffle.c", "% (count + 1)]", "% count]"), "SIGSEGV",
                        "red green blue", sometimes=True)

FETCH = Program(sources("fetch"), "gcc -g -o fetch fetch.c", "./fetch", (
    Edit("fetch.c", "reply[4096]", "reply[16384]"),
    Edit("fetch.c", 'perror("connect")', 'perror("fetch: cannot connect")'),
    Edit("fetch.c", '"%ld bytes\\n"', '"the page has %ld bytes\\n"'),
    Edit("fetch.c", "a local web server", "a web server on this machine"),
))
NO_LENGTH_HEADER = Bug(
    FETCH, Edit("fetch.c", "    return atol(", "    if (!header)\n"
                '        return strlen(strstr(reply, "\\r\\n\\r\\n") + 4);\n    return atol('),
    "SIGSEGV", "{port}", reply=b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\nhello\n")

TALLY = Program(sources("tally"), "gcc -g -pthread -o tally tally.c", "./tally", (
    Edit("tally.c", '"%ld sold\\n"', '"%ld tickets sold\\n"'),
    Edit("tally.c", "atol(argv[1]) : 100", "atol(argv[1]) : 1000"),
    Edit("tally.c", "Hands out tickets", "Sells tickets"),
    Edit("tally.c", "#define COUNTERS 4", "#define COUNTERS 4 /* threads */"),
))
_SALE = ('    long number = sold + 1;\n    fprintf(log, "ticket %ld\\n", number);\n'
         "    sold = number;\n")
LOST_UPDATE = Bug(TALLY, Edit("tally.c", _SALE, f"    pthread_mutex_lock(&lock);\n{_SALE}"
                              "    pthread_mutex_unlock(&lock);\n"),
                  "Assertion", "4000", sometimes=True)

PRIMES = Program(sources("primes"), "gcc -g -o primes primes.c", "./primes", (
    Edit("primes.c", '"%u\\n"', '"%u primes\\n"'),
))
# No bug: the correct program only takes long, and this "fix" halves the time.
TRIAL_DIVISION = Bug(PRIMES, Edit("primes.c", "d++", "d += d > 2 ? 2 : 1"), "SIGINT", "20000000",
                     endless=True)

_UNITS = {"inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.344, "fathom": 1.8288,
          "furlong": 201.168, "chain": 20.1168, "rod": 5.0292, "hand": 0.1016, "league": 4828.032,
          "link": 0.201168, "span": 0.2286, "cubit": 0.4572, "ell": 1.143, "pace": 0.762,
          "cable": 185.2, "thou": 0.0000254, "palm": 0.0762, "nail": 0.05715}
_CONVERTERS = [f"""static void print_{unit}(double metres) {{
    double amount = metres / {size};
    if (amount < 0.01 || amount > 1e6)
        return;
    printf("%g {unit}\\n", amount);
}}

/* ---- */

""" for unit, size in _UNITS.items()]
_CONVERTERS.insert(12, """static double parse_length(const char *text) {
    char *suffix;
    double length = strtod(text, &suffix);
    const char *kilo = strchr(suffix, 'k');
    if (kilo && kilo[1] == 'm')
        length *= 1000;
    return length;
}

""")
_UNITS_SOURCE = ("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n"
                 + "".join(_CONVERTERS) + "int main(int argc, char **argv) {\n"
                 '    double metres = parse_length(argc > 1 ? argv[1] : "1km");\n'
                 + "".join(f"    print_{unit}(metres);\n" for unit in _UNITS) + "}\n")
UNITS = Program({"units.c": _UNITS_SOURCE.encode()}, "gcc -g -o units units.c", "./units",
                tuple(Edit("units.c", f"%g {unit}\\n", f"%.6g {unit}\\n") for unit in _UNITS))
NO_PREFIX = Bug(UNITS, Edit("units.c", "if (kilo[1]", "if (kilo && kilo[1]"), "SIGSEGV", "25m")
