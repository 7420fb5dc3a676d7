"""Failures are named and placed for their cause, and none disappears."""

import pytest
from conftest import CRASH

MEMORY = """
void overrun(void) { int *p = malloc(12); p[3] = 1; free(p); }
int after_free(void) { int *p = calloc(1, 4); free(p); return *p; }
void leak(void) { malloc(40); }
void check(int n) { leak(); assert(n == 0); }
int main(int c, char **v) {
    switch (*v[1]) {
    case 'o': overrun(); break;
    case 'f': return after_free();
    case 'l': leak(); break;
    case 'a': check(c);
    }
}
"""


def states(project):
    return sorted((fault["summary"], fault["state"]) for fault in project.json("list"))


def test_valgrind(project):
    project.build(MEMORY)
    project.write("Makefile", "check:\n\tvalgrind --log-file=log ./prog f\n")
    project.sh("afid valgrind -q --error-exitcode=9 ./prog o; afid make check &&"
               " afid valgrind ./prog sound")
    assert project.summaries() == ["Valgrind: invalid read in after_free (prog.c:13)",
                                   "Valgrind: invalid write in overrun (prog.c:12)"]
    project.build(MEMORY.replace("free(p); return *p;", "int n = *p; free(p); return n;"))
    assert [state for _, state in states(project)] == ["fixed", "open"]


@pytest.mark.soak
def test_valgrind_leak_and_assertion(project):
    project.build(MEMORY)
    project.sh("afid valgrind --leak-check=full ./prog a; afid valgrind --leak-check=full ./prog l")
    assert project.summaries() == ["Valgrind: memory leak (definitely lost) in leak (prog.c:14)",
                                   "assertion `n == 0' failed in check (prog.c:15)"]
    project.build(MEMORY.replace("malloc(40);", ""))
    fault = project.proven(2)
    assert fault["verified"] and not fault["reason"]


@pytest.mark.parametrize("compiler", ["gcc -static", "musl-gcc"])
def test_assertions_that_the_monitor_cannot_see(project, compiler):
    project.sh("mkdir ../locales && localedef -i de_DE -f ISO-8859-1 ../locales/de_DE")
    project.build("""#include <locale.h>
        void check(int n) { assert(n != 2);
            assert(n != 3); }
        int main(int c) { setlocale(LC_ALL, ""); check(c); }""", compiler=compiler)
    done = project.sh("export LOCPATH=$PWD/../locales LANG=de_DE; afid ./prog a; afid ./prog a b",
                      status=None)
    assert (b"Zusicherung" if "static" in compiler else b"Assertion failed") in done.stderr
    assert project.summaries() == ["assertion `n != 2' failed in check (prog.c:12)",
                                   "assertion `n != 3' failed in check (prog.c:13)"]


@pytest.mark.parametrize("runtime", ["", "-static-libstdc++",
                                     pytest.param("-static", marks=pytest.mark.soak)])
def test_a_nested_exception_is_named_for_its_cause(project, runtime):
    project.write("prog.cc", """#include <stdexcept>
        void parse() { throw std::invalid_argument("x"); }
        void index() { throw std::out_of_range("y"); }
        void load(int c) {
            try { c > 1 ? parse() : index(); }
            catch (...) { std::throw_with_nested(std::runtime_error("cannot load")); } }
        int main(int c, char **) {
            try { load(c); } catch (...) { std::throw_with_nested(std::logic_error("stop")); } }""")
    project.sh(f"afid g++ -g {runtime} -o prog prog.cc; afid ./prog; ! afid ./prog a")
    assert project.summaries() == ["std::invalid_argument in parse (prog.cc:2)",
                                   "std::out_of_range in index (prog.cc:3)"]
    assert project.json("show")["message"] == "wrapped in std::logic_error: stop"
    project.edit("prog.cc", 'throw std::out_of_range("y");', "")
    project.sh(f"afid g++ -g {runtime} -o prog prog.cc")
    assert [state for _, state in states(project)] == ["open", "fixed"]


TWO_CRASHES = f"""static void one(void) {{ {CRASH} }}
static void two(void) {{ {CRASH} /* two */ }}
int main(int c, char **v) {{ if (c > 1) two(); else one(); }}
"""


@pytest.mark.parametrize("link", [
    "gcc -s -o prog prog.o",
    pytest.param("gcc -Wl,-O1,--strip-all -o prog prog.o", marks=pytest.mark.soak),
    pytest.param("sh -c 'gcc -o whole prog.o && strip -o prog whole'", marks=pytest.mark.soak)])
def test_a_stripped_program_is_built_again_for_its_names(project, link):
    project.write("prog.c", TWO_CRASHES)
    build = f"afid gcc -g -c prog.c && afid {link}"
    project.sh(f"{build} && ! afid ./prog && ! afid ./prog a")
    assert project.summaries() == ["SIGSEGV in one (prog.c:1)", "SIGSEGV in two (prog.c:2)"]
    project.edit("prog.c", f"{CRASH} /* two */", "")
    project.sh(build)
    assert [state for _, state in states(project)] == ["open", "fixed"]
    assert project.proven(2)["verified"]


def test_crashes_of_a_stripped_program_that_afid_has_not_seen_built(project):
    project.write(".afid.conf", "")
    project.write("prog.c", TWO_CRASHES)
    run = "gcc -s -o prog prog.c; afid ./prog; afid ./prog a; afid wait"
    shown = project.sh(f"{run} && afid show").stdout
    assert b"prog is stripped, by -s" in shown and b"recur" not in shown
    project.edit("prog.c", "if (c > 1)", "if (c > 1 && v[1])")
    project.sh(run)
    assert [(fault["state"], fault["occurrences"]) for fault in project.json("list")] == [
        ("open", 2), ("open", 2)]


@pytest.mark.parametrize("source", [pytest.param("prog.c", marks=pytest.mark.soak), "$PWD/prog.c"])
def test_a_project_entered_through_a_symlink(project, source):
    project.write(".afid.conf", "")
    project.write("prog.c", f"void inner(void) {{\n{CRASH}\n}}\nint main() {{ inner(); }}\n")
    build = f"cd ../link && afid gcc -g -o prog {source}"
    project.sh(f"ln -s project ../link && {build} && ! afid ./prog")
    assert project.summaries() == ["SIGSEGV in inner (prog.c:2)"]
    project.edit("prog.c", CRASH, "")
    project.sh(f"{build} && afid wait")
    project.export()
    project.sh("rm ../link && afid verify ../fault.tar.zst")


# Output counts as being busy, so these loops need little processor time.
LOOPS = """
static char block[100000];
static inline __attribute__((always_inline)) void work(void) {
    for (int i = 0; i < 4; i++)
        write(1, block, 2000), usleep(5000);
}
#define OWN __attribute__((noinline))
OWN void grow(void) { explicit_bzero(malloc(sizeof block), sizeof block); }
OWN int step(int n) { work(); return n; }
OWN int descend(int n) { if (n == 0) return step(1); volatile int r = descend(n - 1); return r; }
OWN void calls(int n) { while (n) n = step(n), grow(); }
OWN void inlines(int n) { for (;;) work(), grow(); }
OWN void recurs(int n) { while (n) n = descend(5), grow(); }
OWN void crashes(int n) { for (; n < 200; n++) step(n); *(volatile int *)0 = 1; }
OWN void exits(int n) { for (; n < 200; n++) step(n); exit(3); }
int main(int c, char **v) {
    void (*volatile loops[])(int) = {calls, inlines, recurs, crashes, exits};
    loops[atoi(v[1])](c);
    return 7;
}
"""


def interrupt(project, *commands):
    project.sh("".join(f"timeout -s INT 3 afid {command} >/dev/null & " for command in commands)
               + "wait")


@pytest.mark.slow
def test_what_a_busy_run_that_was_interrupted_ends_in(project):
    project.settings("[replay]\nmax-memory = 16MB\n")
    project.build(LOOPS, "-g -O1")
    interrupt(project, *(f"./prog {mode}" for mode in range(5)))
    assert states(project) == [("SIGSEGV in crashes (prog.c:24)", "open"),
                               ("hang in calls (prog.c:21)", "open"),
                               ("hang in inlines (prog.c:22)", "open"),
                               ("hang in prog", "unreproduced"),
                               ("hang in recurs (prog.c:23)", "open")]
    faults = {fault["summary"]: fault for fault in project.json("list")}
    assert "prog exits 3" in faults["hang in prog"]["reason"]
    shown = project.sh(f"afid show {faults['hang in calls (prog.c:21)']['id']}").stdout
    assert b"more than replay.max-memory" in shown


@pytest.mark.slow
@pytest.mark.soak
def test_a_hang_under_address_sanitizer_has_a_place(project):
    project.settings("[replay]\nmax-memory = 32MB\n")
    project.build(LOOPS, "-g -fsanitize=address")
    interrupt(project, "./prog 0")
    assert project.summaries() == ["hang in calls (prog.c:21)"]


@pytest.mark.slow
def test_a_command_that_fails_by_its_own_timeout_is_listed(project):
    project.build(LOOPS.replace("exit(3)", "exit(0)"))
    project.write("Makefile", "check:\n\ttimeout 3 ./prog 4 >/dev/null\n")
    project.sh("! afid make check")
    [fault] = project.json("list")
    assert fault["summary"].startswith("make exits 2")


def bound_of(project, name):
    """The longest time bound, in seconds, that the debug log shows for a program's replays."""
    log = (project.home / "daemon.log").read_text()
    return max(int(line.split()[-2]) for line in log.splitlines()
               if f"a replay of {name} starts" in line)


@pytest.mark.slow
def test_the_time_bound_follows_a_test_below_make(project):
    project.env["AFID_LOG"] = "debug"
    project.build(f"int main() {{ {CRASH} }}")
    project.write("Makefile", "check:\n\tgcc -g -o prog prog.c\n\t./prog\n\tsleep 3\n")
    project.sh("! afid make check && afid wait")
    assert bound_of(project, "./prog") == 10
    project.edit("prog.c", CRASH, "sleep(4);")
    project.sh("afid make check")
    assert project.outcome()[0] == "fixed"
    assert 12 <= bound_of(project, "./prog") < 21
    assert project.export().suite["cases"][0]["run"]["duration"] > 3.5e9
    # The fixture would take the debug log's word for a report on afid.
    project.sh("afid daemon stop && sed -i '/debug: replays of/d' $AFID_HOME/daemon.log")
