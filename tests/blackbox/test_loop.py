"""From a crash to its fix, with each kind of build."""

import json
import sqlite3
from xml.etree import ElementTree

import pytest
from conftest import CRASH, HEADERS, READER

SLOTS = """import java.nio.file.*;
public class Slots {
    public static void main(String[] args) throws Exception {
        String text = Files.readString(Path.of(args[0])).trim();
        int[] slots = new int[10];
        for (int at = 0; at < text.length();) {
            switch (text.charAt(at++)) {
            case 'W':
                slots[text.charAt(at++) - '0'] = text.charAt(at++) - '0';
                break;
            case 'S':
                System.out.println(java.util.Arrays.stream(slots).sum());
            case 'R':
                System.out.println(slots[text.charAt(at++) - '0']);
                break;
            }
        }
    }
}
"""
MAKEFILE = "prog: main.o libpart.a\n\t$(CC) -o $@ $^\nlibpart.a: part.o\n\tar rcs $@ $^\n"
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(p C)
add_library(part SHARED part.c)
add_executable(prog main.c)
target_link_libraries(prog part)
set_target_properties(part PROPERTIES VERSION 1.2 SOVERSION 1)
"""


def test_crash_to_fix(project):
    project.crash()
    fault = project.fault()
    assert (fault["id"], fault["state"], fault["kind"]) == (1, "open", "signal")
    assert fault["summary"] == "SIGSEGV in main (prog.c:14)"
    project.sh("afid patch", status=1)
    project.sh("afid replay 1", status=1)
    project.reader("")
    fault = project.fault()
    history = project.json("history")
    assert (fault["state"], fault["resolution"], fault["verified"]) == ("fixed", "fixed", None)
    assert [fault["buggy_revision"], fault["fixed_revision"]] == [b["revision"] for b in history]
    project.sh("afid checkout 1 --buggy ../old && afid patch >../fix && cd ../old"
               " && git apply ../fix && cmp prog.c ../project/prog.c && test $(ls -A) = prog.c")
    assert project.json("replay")[0]["result"] == "pass"
    project.sh(f"afid replay --junit ../j.xml --rev {fault['buggy_revision'][:8]}", status=1)
    assert 'failures="1"' in (project.root.parent / "j.xml").read_text()
    project.sh("afid replay --junit ../j.xml")
    assert ElementTree.parse(project.root.parent / "j.xml").getroot().get("failures") == "0"
    assert ">   14 |" in project.sh("afid show").stdout.decode()
    assert sorted(path.name for path in project.root.iterdir()) == ["in.txt", "prog", "prog.c"]


def test_java_missing_break(project):
    project.write("Slots.java", SLOTS)
    project.write("in.txt", "W23SR2")
    project.sh("afid javac Slots.java && ! afid java Slots in.txt")
    project.write("Slots.java", SLOTS.replace("sum());\n", "sum());\n                break;\n"))
    project.sh("afid javac Slots.java")
    fault = project.fault()
    assert (fault["state"], fault["kind"]) == ("fixed", "exception")
    assert fault["frames"] == [{"function": "Slots.main", "file": "Slots.java", "line": 14}]
    assert project.patch() == ["+                break;"]


def test_java_fix_in_one_class_that_needs_a_new_one(project):
    project.write("A.java", "class A { public static void main(String[] a) { B.run(); } }")
    project.write("B.java", "class B { static void run() { throw new Error(); } }")
    project.sh("afid javac -d out A.java B.java && ! afid java -cp out A")
    project.write("B.java", "class B { static void run() { new C(); } } class C {}")
    project.sh("afid javac -d out B.java")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("flags", ["", "-C incremental=incremental"])
def test_rust_panic(project, flags):
    source = "fn main() { let v: Vec<u8> = vec![0; SIZE]; v[std::env::args().count()]; }\n"
    project.write("prog.rs", source.replace("SIZE", "1"))
    project.sh(f"afid rustc -g {flags} prog.rs && ! afid ./prog")
    project.write("prog.rs", source.replace("SIZE", "2"))
    project.sh(f"afid rustc -g {flags} prog.rs")
    fault = project.fault()
    assert (fault["state"], fault["kind"]) == ("fixed", "exception")


@pytest.mark.parametrize("setup, build, program", [
    (":", "afid make -j8", "./prog"),
    (":", "afid make CC='afid clang'", "./prog"),
    (":", "afid make CC='ccache cc'", "./prog"),
    ("make CC='ccache cc' && rm prog *.[oa]", "afid make CC='ccache cc'", "./prog"),
    ("echo 'cc -pipe -o t *.c && cp t prog && rm t' >b.sh", "afid sh b.sh", "./prog"),
    ("afid gcc -c main.c part.c", "afid gcc -c part.c && afid gcc -o prog *.o", "./prog"),
    (":", "afid gcc -static -o prog *.c", "./prog"),
    ("afid cmake -S . -B ../out", "afid cmake --build ../out", "../out/prog"),
    ("git init -q && cmake -G Ninja -B out", "afid ninja -C out", "out/prog"),
])
def test_builds_are_recognised(project, setup, build, program):
    project.write("main.c", HEADERS + "void part(void);\n" + READER.replace("BODY", "part();"))
    project.write("part.c", f"void part(void) {{\n{CRASH}\n}}\n")
    project.write("Makefile", MAKEFILE)
    project.write("CMakeLists.txt", CMAKE)
    project.write("in.txt", "x")
    project.sh(f"{setup} && {build} && ! afid {program} in.txt && afid wait")
    project.write("part.c", "void part(void) {\n}\n")
    project.sh(build)
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert project.patch() == [f"-{CRASH}"]


def test_revisions_are_exact_while_the_daemon_lags(project):
    project.write("notes", "one\n")
    project.sh("git init -q && git add notes && git -c user.name=t -c user.email=t@t commit -qm t")
    with project.daemon_paused():
        project.crash()
        project.reader(CRASH + " /* still */")
        project.reader("/* fixed */")
        project.write("notes", "two\n")
        project.write("prog.c", "not C")
        project.sh("rm in.txt; afid gcc -o prog prog.c", status=1)
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])
    assert [build["ok"] for build in project.json("history")] == [True, True, True, False]
    assert [line[-13:] for line in project.patch()] == ["/* still */ }", "/* fixed */ }"]
    assert project.sh("afid checkout 1 --fixed ../new && cat ../new/notes").stdout == b"one\n"


def test_fix_in_the_input_of_a_generator(project):
    project.write("Makefile", "prog: made.c\n\tcc -o $@ $<\nmade.c: made.in\n\tcat $< >$@\n")
    project.write("made.in", f"int main(void) {{\n{CRASH}\n}}\n")
    project.sh("afid make && ! afid ./prog")
    project.write("made.in", "int main(void) {\n}\n")
    project.sh("afid make")
    assert project.patch() == [f"-{CRASH}"]


@pytest.mark.parametrize("rewrite", [
    "echo '#define A 2' >new; cmp -s new config.h || mv new config.h", "sed -i s/1/2/ config.h"])
def test_a_source_that_the_build_rewrites_before_compiling_it(project, rewrite):
    project.write("Makefile", f"prog: prog.c\n\t{rewrite}\n\tcc -o $@ $<\n")
    project.write("config.h", "#define A 1\n")
    project.write("prog.c", f'#include "config.h"\nint main(void) {{\n{CRASH}\n}}\n')
    project.sh("afid make && ! afid ./prog")
    project.edit("prog.c", CRASH + "\n", "")
    project.sh("afid make")
    assert project.proven()["verified"] is True and project.patch("--full") == [f"-{CRASH}"]


def test_objects_from_before_afid(project):
    project.write("main.c", "void part(void); int main(void) { part(); }\n")
    project.write("part.c", f"void part(void) {{\n{CRASH}\n}}\n")
    project.write("Makefile", "CFLAGS = -g -O1\nprog: main.o part.o\n\tcc -o $@ $^\n")
    project.sh("make && rm prog && afid make && ! afid ./prog && afid wait")
    project.write("part.c", "void part(void) {\n}\n")
    project.sh("afid make")
    assert project.patch() == [f"-{CRASH}"]


def test_a_static_program_keeps_the_input_that_it_names(project):
    with project.daemon_paused():
        project.crash(flags="-g -static")
        project.write("in.txt", "edited")
    fault = project.fault()
    assert (fault["state"], fault["cases"][0]["inputs"][0]["size"]) == ("open", 2)


def test_a_revision_holds_what_the_compiler_read(project):
    project.write("prog.c", f"int main(void) {{ {CRASH} }}")
    project.sh("cp prog.c ../read.c; afid sh -c 'gcc -o prog prog.c; echo junk >prog.c'")
    project.sh("! afid ./prog && afid wait && afid checkout --buggy ../old")
    project.sh("cmp ../old/prog.c ../read.c")


def test_calls_go_into_the_recipe(project):
    project.write("a.c", "int main(void) {}")
    project.sh("MODE=1 afid gcc -O1 -c a.c && afid gcc -o prog a.o && afid wait")
    store = sqlite3.connect(f"file:{project.home}/store.db?mode=ro", uri=True)
    calls = store.execute("SELECT argv, cwd, variables, tool_version FROM calls").fetchall()
    edges = store.execute("SELECT kind, path FROM edges ORDER BY artifact").fetchall()
    store.close()
    assert [json.loads(call[0]) for call in calls] == [["gcc", "-O1", "-c", "a.c"],
                                                       ["gcc", "-o", "prog", "a.o"]]
    _, cwd, variables, version = calls[0]
    assert cwd == str(project.root) and "gcc" in version
    assert "MODE=1" in json.loads((project.home / "blobs" / variables).read_text())["variables"]
    assert edges == [("source", "a.c"), ("artifact", str(project.root / "a.o"))]


def test_the_whole_command_is_the_case_if_the_program_passes_alone(project):
    source = "int main() { char c = 0; read(7, &c, 1); if (c == 'x') { BODY } }"
    project.write("in.txt", "x")
    project.build(source.replace("BODY", CRASH))
    project.sh("! afid sh -c './prog 7<in.txt || exit 3'")
    assert project.fault()["cases"][0]["argv"][0] == "sh"
    project.build(source.replace("BODY", ""))
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_same_tree_makes_no_second_commit(project):
    project.reader("")
    project.reader("")
    first, second = project.json("history")
    assert first["revision"] == second["revision"]


def test_program_rebuilt_without_the_wrapper(project):
    project.crash()
    project.sh("afid wait")
    project.write("prog.c", HEADERS + READER.replace("BODY", ""))
    project.sh("gcc -g -o prog prog.c")
    # Nobody asks the daemon to look, so only inotify can get it there.
    project.sh("until afid list | grep fixed; do sleep 0.05; done")
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert [build["wrapped"] for build in project.json("history")] == [True, False]


def test_notices(project):
    project.crash()
    notice = project.terminal("afid", "./prog", "in.txt")
    assert notice.startswith("afid: captured a fault: SIGSEGV")
    project.reader("")
    project.sh("afid wait")
    assert project.terminal("afid", "--quiet", "true") == ""
    assert project.terminal("afid", "true").startswith("afid: fault 1 is fixed")
    assert project.terminal("afid", "true") == ""
    project.reader(CRASH)
    project.sh("afid wait")
    assert project.terminal("afid", "true").startswith("afid: fault 1 is back")


def test_a_cache_that_cannot_be_written_explains_no_failure(project):
    project.write("a.py", "import os\ntry: os.mkdir('/usr/share/__pycache__')\n"
                          "except OSError: print(1 // 0)\n")
    project.sh("afid python3 a.py; afid wait")
    project.edit("a.py", "1 // 0", "[][0]")
    project.sh("afid wait")
    assert project.json("show 1")["verdicts"][-1]["result"] == "changed"
