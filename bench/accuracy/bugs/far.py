"""C and C++ bugs whose fix is in neither of the two innermost functions of the crash."""

import struct
from collections.abc import Sequence
from random import Random

from model import Bug, Edit, Program, sources


def _vocabulary(chance: Random, count: int) -> list[str]:
    """Different made-up words of six letters."""
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(chance.choices(syllables, k=3))] = None
    return list(words)


def _with(chance: Random, pieces: list[bytes], *extras: bytes) -> bytes:
    """Joins the pieces, with the extras in their order somewhere in the middle half."""
    places = sorted(chance.randint(len(pieces) // 4, len(pieces) * 3 // 4) for _ in extras)
    for place, extra in reversed(list(zip(places, extras))):
        pieces = [*pieces[:place], extra, *pieces[place:]]
    return b"".join(pieces)


def _volumes(seed: int, count: int, *extras: bytes) -> bytes:
    chance = Random(seed)
    names = _vocabulary(chance, count)
    sections = []
    for index, name in enumerate(names):
        parent = f" : {chance.choice(names[:index])}" if index and chance.random() < 0.4 else ""
        lines = [f"quota = {chance.randint(1, 900)}M", f"owner = {chance.choice(names)}",
                 f"block = {chance.choice(['512', '4K', '64K', '1M'])}",
                 f"keep = {chance.randint(1, 90)} ; days", f"path = /srv/{name}"]
        sections.append("\n".join([f"[{name}{parent}]", *chance.sample(lines, 4), "\n"]).encode())
    return b"; Volumes\n\n" + _with(chance, sections, *extras)


SETTINGS = Program(sources("settings"), "make", "./settings", (
    Edit("reader.c", "line[256]", "line[512]"),
    Edit("main.c", 'owner ? owner : "-"', 'owner ? owner : "nobody"'),
    Edit("store.c", "calloc(1, sizeof *section)", "calloc(1, sizeof(struct section))"),
    Edit("reader.c", '"stray line"', '"a line outside any section:"'),
), {"home.ini": {"home.ini": _volumes(1, 5)},
    "office.ini": {"office.ini": _volumes(2, 14)},
    "spare.ini scratch": {"spare.ini": _volumes(3, 4, b"[scratch]\nquota = 20M\n\n")}})
NO_GIGABYTES = Bug(
    SETTINGS, Edit("main.c", "1L << 20;\n    }", "1L << 20;\n    case 'G':\n"
                   "        return 1L << 30;\n    }"), "SIGFPE", "site.ini",
    {"site.ini": _volumes(4, 90, b"[archive]\nquota = 800G\nblock = 1G\nkeep = 365\n\n")})
VALUE_NOT_COPIED = Bug(
    SETTINGS, Edit("store.c", "entry->value = value;", "entry->value = strdup(value);"),
    "invalid pointer", "merged.ini",
    {"merged.ini": _volumes(5, 160, b"[photos]\nkeep = 30\nquota = 700M\nkeep = 60\n\n")})
PARENT_BY_PREFIX = Bug(
    SETTINGS, Edit("store.c", "strncmp(section->name, name, strlen(name))",
                   "strcmp(section->name, name)"), "SIGSEGV", "mail.ini",
    {"mail.ini": _volumes(6, 50, b"[mail]\nquota = 300M\nblock = 4K\n\n",
                          b"[mail-old : mail]\nquota = 90M\n\n")})


def _listing(seed: int, count: int, *extras: bytes) -> bytes:
    chance = Random(seed)
    steps = []
    for name in _vocabulary(chance, count):
        numbers = f"push {chance.randint(200, 9000)}\npush {chance.randint(1, 99)}\n"
        steps.append(f"# {name}\nsay total of {name}\n{numbers}"
                     f"{chance.choice(['add', 'sub'])}\nprint\n\n".encode())
    return _with(chance, steps, *extras)


_COUNTDOWN = b"push 3\n:again\ndup\nprint\npush 1\nsub\ndup\njumpif again\ndrop\n\n"
STACKVM = Program(sources("stackvm"), "make", "./stackvm", (
    Edit("assemble.c", "*name == '#'", "*name == '#' || *name == ';'"),
    Edit("execute.c", '"%u\\n"', '"%8u\\n"'),
    Edit("execute.c", "#define MAX_DEPTH 64", "#define MAX_DEPTH 256"),
    Edit("main.c", "stackvm PROGRAM", "stackvm LISTING"),
), {"sums.vm": {"sums.vm": _listing(7, 12)},
    "loop.vm": {"loop.vm": _listing(8, 4, _COUNTDOWN)},
    "skip.vm": {"skip.vm": _listing(9, 6, b"jump rest\n", b":rest\n")}})
NARROW_ADDRESS = Bug(STACKVM, Edit("assemble.c", "uint8_t target", "uint16_t target"),
                     "Assertion", "report.vm", {"report.vm": _listing(38, 120, _COUNTDOWN)})
NUMBER_AT_THE_LIMIT = Bug(STACKVM, Edit("assemble.c", "number > 128", "number >= 128"),
                          "Assertion", "yearly.vm", {"yearly.vm": _listing(11, 200)})


def _prose(seed: int, different: int, sentences: int, *extras: bytes) -> bytes:
    chance = Random(seed)
    words = _vocabulary(chance, different)
    weights = [1 / rank for rank in range(1, different + 1)]
    return _with(chance, [
        " ".join(chance.choices(words, weights, k=chance.randint(5, 11))).capitalize().encode()
        + b".\n" for _ in range(sentences)], *extras)


WORDS = Program(sources("words"), "gcc -O2 -g -o words words.c", "./words", (
    Edit("words.c", "if (isalpha(letter))", "if (isalpha(letter) || letter == '_')"),
    Edit("words.c", '"%-*s %5ld\\n"', '"%-*s %7ld\\n"'),
    Edit("words.c", "static void grow(", "/* Doubles the buckets. */\nstatic void grow("),
    Edit("words.c", "#define SHOWN 10", "#define SHOWN 20"),
), {"note.txt": {"note.txt": _prose(12, 40, 8)},
    "letter.txt": {"letter.txt": _prose(13, 110, 40)},
    "memo.txt small.txt": {"memo.txt": _prose(14, 60, 15), "small.txt": b"a\nan\nthe\n"}})
LAST_BUCKET_LOST = Bug(WORDS, Edit("words.c", "i < last;", "i <= last;"), "Assertion",
                       "- < book.txt", {"book.txt": _prose(15, 900, 600)})
COUNT_NOT_LOWERED = Bug(
    WORDS, Edit("words.c", "-= entry->uses;\n", "-= entry->uses;\n    table->count--;\n"),
    "SIGSEGV", "essay.txt common.txt",
    {"essay.txt": _prose(16, 300, 150, b"See the table.\n"), "common.txt": b"a\nan\nof\nthe\n"})
LONGEST_IS_FREED = Bug(
    WORDS, Edit("words.c", "    free(entry->word);", "    if (table->longest == entry)\n"
                "        find_longest(table);\n    free(entry->word);"),
    "SIGSEGV", "draft.txt headings.txt",
    {"draft.txt": _prose(17, 400, 260, b"\nIntroduction\n\n"),
     "headings.txt": b"contents\nintroduction\nindex\n"})


def _record(tag: bytes, body: bytes = b"") -> bytes:
    return tag + bytes([len(body)]) + body


def _scan(seed: int, width: int, height: int, density: Sequence[int] = (),
          repeats: int = 0, missing: int = 0) -> bytes:
    chance = Random(seed)
    head = (_record(b"S", struct.pack(">HH", width, height))
            + _record(b"T", " ".join(_vocabulary(chance, 3)).encode())
            + (_record(b"D", struct.pack(">HH", *density)) if density else b""))
    rows = [_record(b"R", b"".join(bytes([chance.randint(1, 20), chance.randrange(256)])
                                   for _ in range(width // 10)))
            for _ in range(height - repeats - missing)]
    return head + _with(chance, rows, *[_record(b"=")] * repeats)


PICTURE = Program(sources("picture"), "gcc -g -o picture picture.c", "./picture", (
    Edit("picture.c", '"@#*+-:. "', '"#%*+=-. "'),
    Edit("picture.c", ".across = 72, .down = 72", ".across = 96, .down = 96"),
    Edit("picture.c", "int run = record->body[i];", "int run = record->body[i]; /* dots */"),
    Edit("picture.c", '"two sizes"', '"the size is given twice"'),
), {"icon.pic": {"icon.pic": _scan(18, 32, 32)},
    "stamp.pic": {"stamp.pic": _scan(19, 80, 50, (300, 300))}})
ROW_SHARED = Bug(PICTURE, Edit("picture.c", "add_row(picture, above);",
                               "add_row(picture, new_row(picture, above));"),
                 "double free", "map.pic", {"map.pic": _scan(20, 240, 180, (150, 150), repeats=2)})
HALF_A_DENSITY = Bug(PICTURE, Edit("picture.c", "across > 0 || down", "across > 0 && down"),
                     "SIGFPE", "< fax.pic", {"fax.pic": _scan(21, 400, 260, (200, 0))})
BOTTOM_NOT_FILLED = Bug(
    PICTURE, Edit("picture.c", 'die("no size");\n', 'die("no size");\n'
                  "    while (picture->filled < picture->height)\n"
                  "        add_row(picture, new_row(picture, NULL));\n"),
    "SIGSEGV", "page.pic", {"page.pic": _scan(22, 160, 120, (100, 100), missing=9)})


def _tasks(seed: int, count: int, *extras: bytes) -> bytes:
    chance = Random(seed)
    names = _vocabulary(chance, count)
    return _with(chance, ["".join([
        f"task {name} {chance.randint(1, 40)}\n",
        *(f"after {name} {first}\n"
          for first in chance.sample(names[:index], min(index, chance.randint(0, 2))))]).encode()
        for index, name in enumerate(names)], *extras)


PLANNER = Program(sources("planner"), "g++ -g -o planner planner.cc", "./planner", (
    Edit("planner.cc", '"hours: "', '"hours in all: "'),
    Edit("planner.cc", "return task.start < 0;", "return task.start == -1;"),
    Edit("planner.cc", "class Agenda {", "// A heap, with the earliest on top.\nclass Agenda {"),
    Edit("planner.cc", '"no task "', '"there is no task "'),
), {"week.plan 2": {"week.plan": _tasks(23, 8)},
    "move.plan 3": {"move.plan": _tasks(24, 20, b"task pack 4\nlabel pack Boxes\n")},
    "party.plan 1": {"party.plan": _tasks(25, 6, b"task band 3\n", b"cancel band\n")}})
NEED_OUTLIVES_TASK = Bug(
    PLANNER, Edit("planner.cc", "tasks_.erase(name);\n", "tasks_.erase(name);\n"
                  "        for (auto &other : tasks_)\n"
                  "            other.second.needs.erase(name);\n"),
    "std::out_of_range", "house.plan 3",
    {"house.plan": _tasks(26, 120, b"task survey 6\n", b"task fence 9\nafter fence survey\n",
                          b"cancel survey\n")})
LAST_CHILD_IGNORED = Bug(
    PLANNER, Edit("planner.cc", "child + 1 < size() - 1 &&", "child + 1 < size() &&"),
    "Assertion", "plant.plan 8", {"plant.plan": _tasks(27, 200)})
WIDTH_OF_THE_NAME = Bug(
    PLANNER, Edit("planner.cc", "= label;\n        width_ = std::max(width_, name.size());",
                  "= label;\n        width_ = std::max(width_, label.size());"),
    "std::length_error", "fair.plan 2",
    {"fair.plan": _tasks(28, 60, b"task tents 5\n", b"label tents Put up the large tents\n")})


def _page(seed: int, count: int, *extras: bytes) -> bytes:
    chance = Random(seed)
    words = _vocabulary(chance, 80)
    tags = ["{{item}}", "{{town title}}", "{{item upper}}", "{{price}}", "{{use footer}}",
            "{{if sale}}now {{price}}{{end}}", "{{if note}}({{note}}){{end}}"]
    lines = [" ".join([*chance.sample(words, 5), chance.choice(tags), *chance.sample(words, 3)])
             .encode() + b".\n" for _ in range(count)]
    return b"{{define footer}}Sold in {{town title}}{{end}}\n" + _with(chance, lines, *extras)


_VALUES = "item=lamp town=harbour price=25 sale"
STENCIL = Program(sources("stencil"), "make", "./stencil", (
    Edit("main.cc", '"yes"', '"true"'),
    Edit("render.cc", "    std::string out;\n",
         "    std::string out;\n    out.reserve(source_.size());\n"),
    Edit("parse.cc", '"no end"', '"a block has no end"'),
    Edit("stencil.h", "class Template {", "// Parsed once.\nclass Template {"),
), {f"card.tpl {_VALUES}": {"card.tpl": _page(29, 6)},
    "flyer.tpl item=desk town=hill note=used": {"flyer.tpl": _page(30, 25)}})
NO_QUOTING = Bug(
    STENCIL, Edit("render.cc", "    }\n    return {};", "    case Style::QUOTED:\n"
                  "        return [](std::string text) { return '\"' + text + '\"'; };\n"
                  "    }\n    return {};"),
    "std::bad_function_call", f"offer.tpl {_VALUES}",
    {"offer.tpl": _page(31, 90, b"Ask for {{item quoted}} at the desk.\n")})
PART_IS_FREED = Bug(
    STENCIL, Edit("parse.cc", "    part = std::make", "    if (part)\n"
                  "        replaced_.push_back(std::move(part));\n    part = std::make"),
    "SIGSEGV", f"catalogue.tpl {_VALUES}",
    {"catalogue.tpl": _page(32, 300, b"{{define footer}}While stocks last{{end}}\n")})
