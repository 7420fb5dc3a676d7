"""C and C++ bugs that had no part in tuning `afid locate`. Keep it so: tune on the others.

Their author did not know how it ranks.
"""

from model import Bug, Edit, Program, sources

_INPUTS = sources("unseen-inputs")


def _bug(program: Program, name: str, symptom: str, fix: Edit, redirection: str = "") -> Bug:
    return Bug(program, fix, symptom, f"{redirection}{name}.txt",
               {f"{name}.txt": _INPUTS[f"{name}.txt"]})


CALENDAR = Program(sources("calendar"), "g++ -g -o prog agenda.cpp", "./prog")
CALENDAR_1 = _bug(CALENDAR, "calendar-1", "SIGABRT", Edit(
    "date.h",
    "int last = daysInMonth(from.year, from.month);",
    "int last = daysInMonth(d.year, d.month);"))
CALENDAR_2 = _bug(CALENDAR, "calendar-2", "SIGABRT", Edit(
    "agenda.cpp",
    "entries_.erase(std::remove_if(entries_.begin(), entries_.end(), belongs));",
    "entries_.erase(std::remove_if(entries_.begin(), entries_.end(), belongs), entries_.end());"))
CALENDAR_3 = _bug(CALENDAR, "calendar-3", "SIGABRT", Edit(
    "date.h",
    "if (d.month > 13) {",
    "if (d.month > 12) {"))
CALENDAR_4 = _bug(CALENDAR, "calendar-4", "SIGABRT", Edit(
    "agenda.cpp",
    "size_t padding = std::max<size_t>(44 - text.size(), 1);",
    "size_t padding = text.size() < 44 ? 44 - text.size() : 1;"))
CALENDAR_5 = _bug(CALENDAR, "calendar-5", "SIGABRT", Edit(
    "agenda.cpp",
    "void add(const std::string &key, const Event &event) {",
    "void add(const std::string &key, const Event &event) {\n"
    "        cancel(key);"))

GARAGE = Program(sources("garage"), "gcc -g -o prog garage.c", "./prog")
GARAGE_1 = _bug(GARAGE, "garage-1", "SIGABRT", Edit(
    "garage.c",
    "if (!lv->bays[b])",
    "if (lv->bays[b])\n"
    "            run = 0;\n"
    "        else"), "<")
GARAGE_2 = _bug(GARAGE, "garage-2", "SIGSEGV", Edit(
    "garage.c",
    "int tail = queue_head + queue_count % QUEUE_LEN;",
    "int tail = (queue_head + queue_count) % QUEUE_LEN;"), "<")
GARAGE_3 = _bug(GARAGE, "garage-3", "SIGABRT", Edit(
    "garage.c",
    "return day * 24 + clock;",
    "return day * DAY + clock;"), "<")
GARAGE_4 = _bug(GARAGE, "garage-4", "SIGFPE", Edit(
    "garage.c",
    "if (visits[k] < 0)",
    "if (visits[k] == 0)"), "<")
GARAGE_5 = _bug(GARAGE, "garage-5", "SIGSEGV", Edit(
    "garage.c",
    "printf(\"%s is not parked here\\n\", plate);",
    "printf(\"%s is not parked here\\n\", plate);\n"
    "        return;"), "<")

INDEX = Program(sources("index"), "gcc -g -o prog main.c tree.c", "./prog")
INDEX_1 = _bug(INDEX, "index-1", "SIGSEGV", Edit(
    "main.c",
    "tree_free(root);\n"
    "    printf(\"== %s ==\\n\", title);",
    "tree_free(root);\n"
    "    root = NULL;\n"
    "    printf(\"== %s ==\\n\", title);"))
INDEX_2 = _bug(INDEX, "index-2", "SIGSEGV", Edit(
    "main.c",
    "print_entry(n);",
    "if (n)\n"
    "                print_entry(n);"))
INDEX_3 = _bug(INDEX, "index-3", "SIGSEGV", Edit(
    "tree.c",
    "}\n"
    "    return rebalance(n);",
    "}\n"
    "    return n ? rebalance(n) : NULL;"))
INDEX_4 = _bug(INDEX, "index-4", "SIGABRT", Edit(
    "tree.c",
    "n->pages = realloc(n->pages, n->cap);",
    "n->pages = realloc(n->pages, n->cap * sizeof(int));"))
INDEX_5 = _bug(INDEX, "index-5", "SIGSEGV", Edit(
    "tree.c",
    "*min = n;\n"
    "        return n;",
    "*min = n;\n"
    "        return n->right;"))

LEAGUE = Program(sources("league"), "gcc -g -o prog main.c league.c", "./prog")
LEAGUE_1 = _bug(LEAGUE, "league-1", "SIGSEGV", Edit(
    "league.c",
    "if (m->home == t) {",
    "if (m->home == t || m->away == t) {"))
LEAGUE_2 = _bug(LEAGUE, "league-2", "SIGABRT", Edit(
    "league.c",
    "memset(t->tally, 0, sizeof t->tally);",
    "memset(t->tally, 0, sizeof t->tally);\n"
    "        t->played = 0;"))
LEAGUE_3 = _bug(LEAGUE, "league-3", "SIGSEGV", Edit(
    "main.c",
    "if (!home && !away) {",
    "if (!home || !away) {"))
LEAGUE_4 = _bug(LEAGUE, "league-4", "SIGFPE", Edit(
    "league.c",
    "int rate = 100 * t->tally[WIN] / t->played;",
    "int rate = t->played ? 100 * t->tally[WIN] / t->played : 0;"))
LEAGUE_5 = _bug(LEAGUE, "league-5", "SIGSEGV", Edit(
    "league.c",
    "lg->teams[i] = lg->teams[lg->nteams--];",
    "lg->teams[i] = lg->teams[--lg->nteams];"))

MOTIF = Program(sources("motif"), "gcc -g -o prog motif.c", "./prog")
MOTIF_1 = _bug(MOTIF, "motif-1", "SIGABRT", Edit(
    "motif.c",
    "size_t from = pos - FLANK > 0 ? pos - FLANK : 0;",
    "size_t from = pos > FLANK ? pos - FLANK : 0;"))
MOTIF_2 = _bug(MOTIF, "motif-2", "SIGABRT", Edit(
    "motif.c",
    "*p = toupper((unsigned char)*p);",
    "*p = normalise(*p);"))
MOTIF_3 = _bug(MOTIF, "motif-3", "SIGSEGV", Edit(
    "motif.c",
    "for (size_t pos = 0; pos <= r->len - n; pos++)",
    "for (size_t pos = 0; pos + n <= r->len; pos++)"))
MOTIF_4 = _bug(MOTIF, "motif-4", "SIGSEGV", Edit(
    "motif.c",
    "} else if (line[0] != ';') {",
    "} else if (current && line[0] != ';') {"))
MOTIF_5 = _bug(MOTIF, "motif-5", "SIGFPE", Edit(
    "motif.c",
    "if (r->len == 0)",
    "if (known == 0)"))

TURTLE = Program(sources("turtle"), "g++ -g -o prog turtle.cpp", "./prog")
TURTLE_1 = _bug(TURTLE, "turtle-1", "SIGABRT", Edit(
    "canvas.h",
    "return col >= 0 && col < width_ && row >= 0 && row < width_;",
    "return col >= 0 && col < width_ && row >= 0 && row < height_;"))
TURTLE_2 = _bug(TURTLE, "turtle-2", "SIGABRT", Edit(
    "turtle.cpp",
    "pose_.pen = number % count;",
    "pose_.pen = (number % count + count) % count;"))
TURTLE_3 = _bug(TURTLE, "turtle-3", "SIGABRT", Edit(
    "turtle.cpp",
    "std::map<std::string, int> frame;",
    "std::map<std::string, int> frame = scope_;"))
TURTLE_4 = _bug(TURTLE, "turtle-4", "SIGABRT", Edit(
    "canvas.h",
    "rows_.resize(height, std::string(width, ' '));",
    "rows_.assign(height, std::string(width, ' '));"))
TURTLE_5 = _bug(TURTLE, "turtle-5", "SIGSEGV", Edit(
    "turtle.cpp",
    "return i <= cmd.args.size() ? value(cmd.args[i]) : 0;",
    "return i < cmd.args.size() ? value(cmd.args[i]) : 0;"))
