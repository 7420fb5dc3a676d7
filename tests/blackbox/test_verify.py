"""Rebuilding both sides of a fix from its recipe."""

import json
import signal

import pytest
from conftest import CRASH, HEADERS, READER

MAIN = HEADERS + "void work(void);\n" + READER.replace("BODY", "work();")
WORK = f"void work(void) {{ {CRASH} }}\n"
MAKEFILE = "prog: main.o work.o\n\t$(CC) -o $@ $^\n"
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(p C)
configure_file(config.h.in config.h)
add_library(work SHARED work.c)
set_target_properties(work PROPERTIES VERSION 1.2 SOVERSION 1)
target_include_directories(work PRIVATE ${PROJECT_BINARY_DIR})
add_executable(prog main.c)
target_link_libraries(prog work)
"""
STATE = "find . ../out -type f -printf '%p %T@ %s\\n' 2>/dev/null | sort"


def start(project, build, program="./prog"):
    for name, text in (("main.c", MAIN), ("work.c", WORK), ("in.txt", "x")):
        if not (project.root / name).exists():
            project.write(name, text)
    project.sh(f"{build} && ! afid {program} in.txt && afid wait")


def verify(project, status):
    return json.loads(project.sh("afid verify --json", status).stdout)


@pytest.mark.parametrize("first, again", [
    ("afid gcc -o prog main.c work.c", None),
    ("afid gcc -c main.c && afid gcc -c work.c && afid gcc -o prog main.o work.o",
     "afid gcc -c work.c && afid gcc -o prog main.o work.o"),
    ("afid make", None),
    ("make && touch main.c && afid make", "afid make"),
    ("afid gcc -c main.c work.c && afid ar rc lib.a main.o work.o && afid gcc -o prog lib.a",
     "afid sh -c 'gcc -c work.c && ar r lib.a work.o && ranlib lib.a && gcc -o new lib.a &&"
     " strip new && mv new prog'"),
])
def test_recipes(project, first, again):
    project.write("Makefile", MAKEFILE)
    start(project, first)
    project.edit("work.c", CRASH, "")
    project.sh(f"{again or first} && afid wait && rm -f *.[coa] Makefile prog")
    before = project.sh(STATE).stdout
    fault = project.proven()
    assert (fault["state"], fault["verified"], fault["reason"]) == ("fixed", True, None)
    assert verify(project, 0)["verified"] is True
    assert project.sh(STATE).stdout == before
    assert not project.leftovers()


@pytest.mark.parametrize("name, old, new", [("work.c", CRASH, ";"), ("config.h.in", "1", "0")])
def test_cmake_out_of_tree_configured_before_afid(project, name, old, new):
    project.write("CMakeLists.txt", CMAKE)
    project.write("config.h.in", "#define BAD 1\n")
    project.write("main.c", MAIN)
    project.write("work.c", f'#include "config.h"\nvoid work(void) {{ if (BAD) {CRASH} }}')
    project.commit()
    start(project, "cmake -B ../out && afid make -C ../out", "../out/prog")
    project.edit(name, old, new)
    project.sh("afid make -C ../out")
    fault = project.proven()
    assert (fault["verified"], fault["reason"]) == (True, None)
    assert name in project.sh("afid patch").stdout.decode()


def test_a_fix_in_the_source_of_a_generated_file(project):
    project.write("Makefile", MAKEFILE + "work.c: spec.txt\n\tsed s/WORK/work/ $< >$@\n")
    project.write("spec.txt", WORK.replace("work", "WORK"))
    project.write("main.c", MAIN)
    project.sh("echo x >in.txt; afid make && ! afid ./prog in.txt")
    project.edit("spec.txt", CRASH, "")
    project.edit("main.c", "return 2", "return 3")
    project.sh("afid make")
    assert project.proven()["verified"] is True
    assert project.patch() == ["-" + WORK.replace("work", "WORK").strip(), "+void WORK(void) {  }"]


def test_a_prebuilt_object_that_nothing_can_remake(project):
    build = "gcc -c work.c && afid gcc -o prog main.c work.o"
    start(project, build)
    project.edit("work.c", CRASH, "")
    project.sh(build)
    fault = project.proven()
    assert (fault["state"], fault["verified"]) == ("fixed", False)
    assert "feeds work.o" in verify(project, 1)["reason"]
    assert "feeds work.o" in project.sh("afid show").stdout.decode()
    assert b"feeds work.o" in project.sh("afid isolate", 1).stderr


def test_a_program_that_afid_never_saw_built(project):
    start(project, "gcc -o prog main.c work.c")
    project.edit("work.c", CRASH, "")
    project.sh("sleep 0.02; gcc -o prog main.c work.c")
    assert "never built under afid" in verify(project, 1)["reason"]


def test_a_fix_that_was_built_without_the_wrapper(project):
    start(project, "afid gcc -o prog main.c work.c")
    project.edit("work.c", CRASH, "")
    project.sh("sleep 0.02; gcc -o prog main.c work.c")
    assert project.proven()["verified"] is True


def test_builds_without_a_verdict_are_rebuilt(project):
    start(project, "afid gcc -c main.c work.c && afid gcc -o prog main.o work.o")
    for old, new in (("{", "{ /* a */"), ("a */", "a */ broken"), (" broken", " /* b */"),
                     (CRASH, ""), ("a */", "c */")):
        project.edit("work.c", old, new)
        project.sh("afid gcc -c work.c", None)
    project.sh("afid gcc -o prog main.o work.o")
    fault = project.proven()
    revisions = project.revisions()
    assert (fault["buggy_revision"], fault["fixed_revision"]) == (revisions[4], revisions[5])
    assert fault["verified"] is True
    results = [json.loads(project.sh(f"afid replay --json --rev {revisions[i]}", None).stdout)
               for i in (2, 3, 5)]
    assert [result[0]["result"] for result in results] == ["fail", "inconclusive", "pass"]


def test_java_compiled_by_turns(project):
    project.write("A.java", "class A { public static void main(String[] a) { B.f(); } }")
    project.write("B.java", "class B { static void f() { int[] x = {}; x[0]++; } }")
    project.sh("afid javac -d out A.java B.java && ! afid java -cp out A")
    project.write("B.java", "class B { static void f() { new Object() {}; } }")
    project.sh("afid javac -d out B.java")
    assert project.proven()["verified"] is True


@pytest.mark.parametrize("files, command", [
    ({"go.mod": "module m\ngo 1.19\n",
      "bug": "package main\nfunc main() { var p *int; BODY; _ = p }"}, "afid go run ."),
    ({"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n',
      "bug": "fn main() { let p: Vec<i32> = vec![]; BODY; drop(p); }"}, "afid cargo run -q"),
    ({"main.py": "import part\n", "bug": "p = []\nBODY\n"}, "afid python3 main.py"),
], ids=["go", "cargo", "python"])
def test_other_languages(project, files, command):
    name, body = {"go": ("main.go", "*p = 1"), "cargo": ("src/main.rs", "p[0]"),
                  "python3": ("part.py", "p[0]")}[command.split()[1]]
    for path, text in files.items():
        project.write(name if path == "bug" else path, text.replace("BODY", body))
    project.sh(f"! {command} && afid wait")
    project.edit(name, body, "")
    project.sh(command)
    fault = project.proven()
    assert (fault["verified"], fault["reason"]) == (True, None)


def test_a_fault_without_a_fix(project):
    project.crash()
    assert verify(project, 1)["reason"] == "it has no fix: it is open"
    assert b"above 0" in project.sh("afid verify --timeout 0", 2).stderr


def test_the_time_budget(project):
    project.crash()
    project.reader("sleep(2);")
    project.sh("afid wait")
    assert b"time budget" in project.sh("afid verify --timeout 0.5", 2).stderr
    assert project.fault()["verified"] is not False


def test_progress_and_interruption(project):
    project.crash()
    project.reader("sleep(2);")
    shell = project.shell()
    shell.type("afid verify\n")
    shell.until("rebuilding the fixed revision")
    shell.type("\x03")
    shell.until("it was interrupted")
    shell.type("echo status $?\n")
    shell.until("status 130")
    project.sh("afid daemon stop")
    assert not project.leftovers()


@pytest.mark.namespaces
@pytest.mark.parametrize("start", [1, 2], ids=["trial of the engine", "first build"])
def test_ctrl_c_spares_a_sandbox_that_is_starting(project, start):
    """If bubblewrap dies before it has released its child, that child waits for ever."""
    project.crash()
    project.reader(";")
    project.sh("afid wait")
    base = project.root.parent
    project.write("../bin/bwrap", f"""#!/bin/bash
        echo >>{base}/starts
        if (($(wc -l <{base}/starts) == {start})); then kill -INT -$PPID; touch {base}/spared; fi
        exec /usr/bin/bwrap "$@"
        """)
    done = project.sh(f"chmod +x ../bin/bwrap; PATH={base}/bin:$PATH exec afid verify",
                      -signal.SIGINT, start_new_session=True)
    assert (base / "spared").exists()
    assert b"it was interrupted" in done.stderr
