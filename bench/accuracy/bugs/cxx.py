from model import Bug, Edit, Program, sources

STOCK = Program(sources("stock"), "cmake --build build", "build/stock", (
    Edit("main.cc", '"took %d\\n"', '"handed out %d\\n"'),
    Edit("main.cc", "usage: stock ORDERS", "usage: stock ORDER-FILE"),
    Edit("stock.cc", "size_t Stock::place(", "// The end, if none.\nsize_t Stock::place("),
    Edit("main.cc", '"%s: %d\\n"', '"%-12s %d\\n"'),
    Edit("stock.h", "on its shelves", "in store"),
), {"monday.txt": {"monday.txt": b"add nails 50\nadd screws 20\ntake nails 12\n"},
    "friday.txt": {"friday.txt": b"add bolts 8\nadd nuts 30\nadd hooks 4\nsplit nuts spares\n"
                                 b"take bolts 8\n"}})
UNKNOWN_ITEM = Bug(STOCK, Edit("stock.cc", "int wanted) {\n    Item", "int wanted) {\n"
                               "    if (place(name) == items_.size())\n        return 0;\n"
                               "    Item"),
                   "std::out_of_range", "glue.txt", {"glue.txt": b"add nails 5\ntake glue 1\n"})
OVERDRAWN = Bug(STOCK, Edit("stock.cc", "taken = wanted;",
                            "taken = wanted < item.count ? wanted : item.count;"),
                "Assertion", "greedy.txt", {"greedy.txt": b"add nails 5\ntake nails 8\n"})
DANGLING_ITEM = Bug(STOCK, Edit("stock.cc", "    add(half, moved);\n    item.count -= moved;\n",
                                "    item.count -= moved;\n    add(half, moved);\n"),
                    "heap-use-after-free", "split.txt",
                    {"split.txt": b"add nails 6\nsplit nails tacks\n"})
WORD_AS_QUANTITY = Bug(STOCK, Edit("main.cc", "    return std::stoi(word);\n", """    try {
        return std::stoi(word);
    } catch (const std::logic_error &) {
        std::fprintf(stderr, "stock: %s is no quantity\\n", word);
        std::exit(1);
    }
"""), "std::invalid_argument", "words.txt", {"words.txt": b"add nails many\n"}, "handled")
DELIVERY_OVERWRITES = Bug(STOCK, Edit("stock.cc", ".count = count;", ".count += count;"),
                          "aborted")

ROUTES = Program(sources("routes"), "g++ -g -o routes routes.cc", "./routes", (
    Edit("routes.cc", "towns: %d", "towns in reach: %d"),
    Edit("routes.cc", "usage: routes FILE", "usage: routes NETWORK"),
    Edit("routes.cc", "struct Road {", "// Roads are one-way.\nstruct Road {"),
    Edit("routes.cc", "tells what town 0", "says what town 0"),
    Edit("routes.cc", "length: %lld", "metres of road: %lld"),
), {"valley.txt": {"valley.txt": b"Valley\n0 1 1200\n1 2 800\n1 3 2500\n"},
    "hills.txt": {"hills.txt": b"Hills\n0 1 400\n0 2 950\n3 4 700\n"}})
RING_ROAD = Bug(ROUTES, Edit("routes.cc", "town) {\n        seen", "town) {\n"
                             "        if (seen[town])\n            return;\n        seen"),
                "SIGSEGV", "ring.txt", {"ring.txt": b"Ring\n0 1 5\n1 2 5\n2 0 5\n"})
NARROW_TOTAL = Bug(ROUTES, Edit("routes.cc", "int total = 0", "long long total = 0"),
                   "signed integer overflow", "far.txt",
                   {"far.txt": b"Far\n0 1 2000000000\n1 2 2000000000\n"})
LONG_NAME = Bug(ROUTES, Edit("routes.cc", "char[16]", "char[std::strlen(line) + 1]"), "SIGSEGV",
                "coast.txt",
                {"coast.txt": b"The roads along the eastern coast and its islands\n0 1 5\n"})
