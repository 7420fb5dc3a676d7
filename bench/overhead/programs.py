"""The sources of the workloads. EDIT marks a number that each edit changes."""

EMPTY = "int main(void) { return 0; }\n"


def unit(name: str, functions: int) -> str:
    """A C file with the usual headers, and functions of six lines each."""
    body = "".join(f"""
int {name}_{number}(const char *text) {{
    char copy[64];
    snprintf(copy, sizeof copy, "%s-%d", text, EDIT + {number});
    for (char *at = copy; (at = strchr(at, '-')); at++)
        *at = (char)('a' + atoi(at + 1) % 26);
    return puts(copy);
}}
""" for number in range(functions))
    return "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + body


MAKEFILE = """OBJECTS = $(patsubst %.c,%.o,$(wildcard part*.c))
whole: $(OBJECTS)
\t$(CC) -o $@ $^
$(OBJECTS): common.h
"""

IMPORTS = ("import argparse, collections, csv, datetime, decimal, json, logging, pathlib, random\n"
           "import re, subprocess, typing\n")

# Opens FILES files in turn, OPENS times in all, and then computes for ROUNDS rounds.
OPENER = """#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **arguments) {
    long files = atol(arguments[1]), opens = atol(arguments[2]), rounds = atol(arguments[3]);
    char name[64];
    for (long i = 0; i < opens; i++) {
        snprintf(name, sizeof name, "data/%ld/%ld.txt", i % files / 100, i % files);
        int fd = open(name, O_RDONLY);
        if (fd < 0 || read(fd, name, sizeof name) <= 0 || close(fd) < 0)
            return 1;
    }
    for (unsigned long state = 1; rounds-- > 0; state = state * 6364136223846793005 + (state >> 33))
        __asm__ volatile("" : "+r"(state));
}
"""

COUNTER = """#include <stdio.h>
int main(void) {
    static char bytes[1 << 16];
    size_t total = 0;
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        total += count;
    return total != 1 << 30;
}
"""

READER = """#include <stdio.h>
int main(int count, char **arguments) {
    static char bytes[1 << 16];
    for (int i = 1; i < count; i++)
        for (FILE *file = fopen(arguments[i], "r"); fread(bytes, 1, sizeof bytes, file) > 0;) {
        }
    return *(volatile int *)0;
}
"""


def faulty(faults: int, is_fixed: bool = False, rounds: int = 0) -> str:
    """Its argument picks one of so many functions, each of which has a bug of its own."""
    functions = "".join(f"static int part{number}(volatile int *p) {{ return *p; }}\n"
                        for number in range(faults))
    table = ", ".join(f"part{number}" for number in range(faults))
    return f"""#include <stdlib.h>
{functions}static int (*parts[])(volatile int *) = {{{table}}};
int version = EDIT;
int main(int count, char **arguments) {{
    for (volatile long i = 0; i < {rounds}; i++) {{
    }}
    return parts[atoi(arguments[1])]({"&count" if is_fixed else "NULL"}) < 0;
}}
"""


def scene() -> str:
    """For tachyon: a grid of mirroring spheres."""
    spheres = "".join(
        f"SPHERE CENTER {x - 4.5} {y - 4.5} {(x * y) % 3} RAD 0.45 TEXTURE AMBIENT 0.1 DIFFUSE 0.6"
        f" SPECULAR 0.5 OPACITY 1.0 COLOR {x / 10} {y / 10} 0.5 TEXFUNC 0\n"
        for x in range(10) for y in range(10))
    return ("BEGIN_SCENE\nRESOLUTION 512 512\nCAMERA ZOOM 1.0 ASPECTRATIO 1.0 ANTIALIASING 16"
            " RAYDEPTH 8 CENTER 0 0 -10 VIEWDIR 0 0 1 UPDIR 0 1 0 END_CAMERA\n"
            f"LIGHT CENTER 5 8 -9 RAD 0.2 COLOR 1 1 1\n{spheres}END_SCENE\n")
