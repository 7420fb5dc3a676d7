"""What counts as a fix, and what must not."""

import socket

import pytest
from conftest import CRASH, HEADERS, READER


@pytest.mark.parametrize("body, state, result, resolution", [
    ('fputs("bad\\n", stderr); exit(2);', "fixed", "pass", "handled"),
    ("abort();", "open", "changed", None),
    (f"signal(SIGSEGV, _exit); {CRASH}", "open", "changed", None),
    (f"{CRASH} /* edited */", "open", "fail", None),
    ("for (;;) sleep(1);", "open", "timeout", None),
])
def test_edits(project, body, state, result, resolution):
    project.crash()
    project.reader(body)
    assert project.outcome(others=result == "changed") == (state, ["fail", result])
    assert project.json("show 1")["resolution"] == resolution


@pytest.mark.parametrize("source", ["int main() { return 0; }",
                                    'int main(int c, char **v) { fopen(v[1], "r"); return 0; }'])
def test_not_reaching_the_input(project, source):
    project.crash()
    project.build(source)
    assert project.outcome() == ("open", ["fail", "inconclusive"])


def test_an_error_in_place_of_reading_any_input(project):
    project.crash()
    project.build("int main() { return 2; }")
    fault = project.fault()
    assert fault["state"] == "open" and "without reading its input" in fault["reason"]


@pytest.mark.parametrize("tamper", ["echo fine >in.txt", "rm in.txt"])
def test_editing_the_input_is_no_fix(project, tamper):
    project.sh("git init -q && echo x >in.txt && git add in.txt")
    project.crash()
    project.sh(tamper)
    project.reader(CRASH + "/* edited */")
    assert project.outcome() == ("open", ["fail", "fail"])


@pytest.mark.parametrize("edit", ["", "/* edited */"])
def test_other_flags_are_no_fix(project, edit):
    project.crash("assert(0);")
    project.reader("assert(0);" + edit, "-DNDEBUG")
    assert project.outcome() == ("open", ["fail", "pass"])


def test_a_test_program_is_never_handled(project):
    project.write("in.txt", "x")
    for body in (CRASH, "exit(1);"):
        project.write("tests/t.c", HEADERS + READER.replace("BODY", body))
        project.sh("afid gcc -o t tests/t.c && afid wait")
        project.sh("afid ./t in.txt" if body == CRASH else ":", status=None)
    assert project.outcome(others=1) == ("open", ["fail", "changed"])


def test_regression_keeps_the_triple(project):
    project.crash()
    project.reader("")
    project.reader(CRASH + "/* again */")
    assert project.fault()["state"] == "regressed"
    project.sh("afid replay", status=1)
    project.reader("/* again */")
    fault = project.fault()
    assert (fault["state"], len(fault["triples"])) == ("fixed", 2)


@pytest.mark.slow
def test_a_slow_fix_gets_a_longer_bound(project):
    project.crash()
    project.reader("sleep(11);")
    project.sh("afid wait --all")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_going_back_is_a_revert(project):
    project.reader("")
    project.crash()
    project.reader("")
    assert project.fault()["resolution"] == "reverted"


def test_stale_output_gets_no_verdict(project):
    project.write("h.h", "#define A 1\n")
    project.write("a.c", '#include "h.h"\nvoid b(void); int main(void) { b(); }')
    project.write("b.c", f'#include "h.h"\nvoid b(void) {{ if (A) {CRASH} }}')
    project.sh("afid gcc -c a.c b.c && afid gcc -o prog a.o b.o && ! afid ./prog")
    project.write("h.h", "#define A 0\n")
    project.sh("afid gcc -c b.c && afid gcc -o prog a.o b.o")
    assert project.outcome() == ("open", ["fail"])
    project.sh("afid gcc -c a.c && afid gcc -o prog a.o b.o")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_all_cases_must_pass(project):
    project.crash()
    project.sh("echo xy >in.txt; ! afid ./prog in.txt")
    project.reader(f"if (fgetc(f) == 'y') {CRASH}")
    assert project.fault()["state"] == "open"
    project.reader("")
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])


def test_a_file_that_the_fix_needs_is_added(project):
    project.crash()
    project.write("conf/defaults", "d")
    project.reader(f'FILE *g = fopen("conf/defaults", "r"); if (!g || fgetc(g) != 100) {CRASH}')
    fault = project.fault()
    assert fault["state"] == "fixed"
    assert str(project.root / "conf/defaults") in [i["path"] for i in fault["cases"][0]["inputs"]]


def test_a_plugin_found_by_run_path(project):
    project.write("plug.c", f"void run(void) {{ {CRASH} }}")
    project.build('int main() { ((void (*)(void))dlsym(dlopen("plug.so", RTLD_NOW), "run"))(); }',
                  "'-Wl,-rpath,$ORIGIN'")
    project.sh("afid gcc -shared -o plug.so plug.c && ! afid ./prog")
    project.write("plug.c", "void run(void) {}")
    project.sh("afid gcc -shared -o plug.so plug.c")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("setting, body", [
    ("max-memory", "for (int i = 0; i < 200; i++) memset(malloc(1 << 20), 1, 1 << 20); pause();"),
    ("max-output", 'for (;;) puts("y");'),
    ("max-disk", 'f = fopen("out", "w"); for (;;) fputs("yyyyyyyy", f);'),
    ("max-processes", "for (int i = 0; i < 40 && fork(); i++); pause();"),
])
def test_bounds(project, setting, body):
    project.settings("[replay]\nmax-memory=64M\nmax-output=1M\nmax-disk=1M\nmax-processes=20\n")
    project.crash()
    project.reader(body)
    assert project.outcome() == ("open", ["fail", "inconclusive"])
    assert setting in project.fault()["verdicts"][1]["detail"]


def test_a_replay_changes_nothing_and_reaches_no_network(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        project.crash()
        project.reader(f"""unlink("in.txt"); creat("made", 0600); creat("../made", 0600);
            if (!system("bash -c 'echo >/dev/tcp/127.0.0.1/{port}'")) abort();""")
        assert project.fault()["state"] == "fixed"
    project.sh("test -e in.txt -a ! -e made -a ! -e ../made")
