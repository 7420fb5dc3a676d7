"""Files in the home folder that libc opens on the program's behalf belong to the case."""

import pytest

SOURCE = """#include <iconv.h>
#include <locale.h>
#include <nl_types.h>
#include <time.h>
#include <wordexp.h>
struct tm *getdate(const char *);
int main(int c, char **v) {
    wordexp_t words = {0};
    if (CONDITION) abort();
}
"""
# A time zone that is nine hours ahead, in the first version of the format.
ZONE = r"""python3 -c 'import struct, sys; sys.stdout.buffer.write(
    struct.pack(">4s16x6IiBB4s", b"TZif", 0, 0, 0, 0, 1, 4, 9 * 3600, 0, 0, b"JST"))'"""
INPUTS = {
    "TZ": (f"{ZONE} >zone", "TZ=:$HOME/in/zone afid ./prog", "tzset(), timezone == -9 * 3600"),
    "TZDIR": (f"{ZONE} >zone", "TZDIR=~/in TZ=zone afid ./prog", "tzset(), timezone == -9 * 3600"),
    "NLSPATH": (r"printf '$set 1\n1 7\n' | gencat m.cat -", "NLSPATH=~/in/%N.cat afid ./prog",
                'atoi(catgets(catopen("m", 0), 1, 1, "0"))'),
    "LOCPATH": ("cp -r /usr/lib/locale/C.utf8 xx_XX", "LOCPATH=~/in afid ./prog",
                'setlocale(LC_ALL, "xx_XX")'),
    "DATEMSK": ("echo %Y >real; ln -s real mask", "DATEMSK=~/in/mask afid ./prog",
                'getdate("2020")'),
    "GCONV_PATH": ("cp /usr/lib/*/gconv/KOI8-R.so mine.so;"
                   r" printf 'alias MINE// KOI8-R//\nmodule KOI8-R// INTERNAL mine' >gconv-modules",
                   "GCONV_PATH=~/in afid ./prog", 'iconv_open("UTF-8", "MINE") != (iconv_t)-1'),
    "wordexp": ("touch 1.txt 2.txt", "afid ./prog '~/in/*.txt'",
                "wordexp(v[1], &words, 0), words.we_wordc == 2"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_the_case_keeps_it(project, name):
    prepare, run, condition = INPUTS[name]
    project.build(SOURCE.replace("CONDITION", condition))
    project.sh(f"(mkdir ~/in && cd ~/in && echo xyzzy >diary && {prepare}) && ! {run}")
    project.sh("afid wait && rm -r ~/in")
    project.build(SOURCE.replace("CONDITION", condition) + "// edited")
    assert project.outcome() == ("open", ["fail", "fail"])
    assert b"xyzzy" not in project.stored_bytes()


def test_nothing_else_is_opened_to_a_replay(project):
    project.sh("mkdir -p ~/in/sub; cd; echo %Y | tee diary in/{mask,diary,sub/diary,a.key} >diary")
    start = SOURCE.replace("CONDITION", 'getdate("2020")')
    project.build(start)
    project.sh("! PATH=$PATH:~/in NOTES=~/in/diary LOCPATH=~/in:~ NLSPATH=~/%N DATEMSK=~/in/mask"
               " afid ./prog '~/*' '~/in/*.key'")
    assert project.outcome() == ("open", ["fail"])
    opens = " || ".join(f'fopen("{project.env["HOME"]}/{name}", "r")'
                        for name in ("diary", "in/diary", "in/sub/diary", "in/a.key"))
    project.build(start.replace("abort();", f"if (!({opens})) abort();"))
    assert project.outcome() == ("open", ["fail", "fail"])
