"""Stacks of real programs, and which failures count as one fault."""

import pytest

PARTS = """int *volatile nothing;
namespace app { namespace {
template <class T> T get(T n) { return n + *nothing; }
}
int each(int n) { EARLIER auto add = [&](auto x) { return x + *nothing; }; return add(n) + 1; }
}
"""
MAIN = """#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
void (*volatile callback)();
static int call() { callback(); return 3; }
static int measure() { return strlen((char *)nothing) + 1; }
static void *work(void *) { *nothing = 1; return 0; }
static void give_up(int) { abort(); }
static int guarded() { signal(SIGSEGV, give_up); return *nothing + 2; }
int main(int c, char **v) {
    pthread_t thread;
    switch (v[1][0]) {
    case 'g': return app::get(c) * 3;
    case 'e': return app::each(c) * 5;
    case 'c': return call();
    case 'm': return measure();
    case 'h': return guarded();
    case 't': pthread_create(&thread, 0, work, 0); pthread_join(thread, 0);
    }
}
"""


def run_each(project, command, arguments):
    project.sh(f"for a in {arguments}; do ! afid {command} $a || exit; done")


def counts(project):
    return sorted((fault["state"], fault["occurrences"]) for fault in project.json("list"))


@pytest.mark.parametrize("compiler", ["g++ -O2 -flto", "clang++ -O2"])
def test_optimised_code(project, compiler):
    project.write("prog.cc", PARTS.replace("EARLIER", "") + MAIN)
    project.sh(f"afid {compiler} -g -pthread -o prog prog.cc")
    run_each(project, "./prog", "get each call measure handler thread")
    assert project.summaries() == [
        "SIGABRT in guarded (prog.cc:16)",
        "SIGSEGV in app::each::{lambda} (prog.cc:5)",
        "SIGSEGV in app::get (prog.cc:3)",
        "SIGSEGV in call (prog.cc:12)",
        "SIGSEGV in measure (prog.cc:13)",
        "SIGSEGV in work (prog.cc:14)",
    ]


def test_moving_and_inlining_code_changes_no_fault(project):
    project.write("prog.cc", PARTS.replace("EARLIER", "") + MAIN)
    project.sh("afid g++ -g -pthread -o prog prog.cc")
    run_each(project, "./prog", "get each")
    project.write("parts.h", "\n\n" + PARTS.replace("EARLIER", "n = [&] { return n + 1; }();"))
    project.write("prog.cc", '#include "parts.h"\n' + MAIN.replace("get(c)", "get(c + 1L)"))
    project.sh("afid wait && afid g++ -g -O1 -pthread -o prog prog.cc")
    run_each(project, "./prog", "get2 each2")
    assert counts(project) == [("open", 2), ("open", 2)]


@pytest.mark.parametrize("flags, place", [("-g -gsplit-dwarf", " (prog.cc:3)"), ("", "")])
def test_templates_of_the_library_are_not_the_projects(project, flags, place):
    project.write("prog.cc", "#include <array>\nstd::array<int, 1> row;\n"
                  "int cell(int i) { return row.at(i); }\nint main(int c, char **) { cell(c); }\n")
    project.sh(f"afid g++ {flags} -o prog prog.cc && ! afid ./prog")
    assert project.summaries() == ["std::out_of_range in cell" + place]


def test_a_race_is_one_fault_whoever_comes_first(project):
    project.build("""#include <pthread.h>
int shared;
void *put(void *delay) { usleep((long)delay); shared = 1; return 0; }
void *get(void *delay) { usleep((long)delay); return (void *)(long)shared; }
int main(int c, char **v) {
    pthread_t a, b;
    pthread_create(&a, 0, put, (void *)atol(v[1]));
    pthread_create(&b, 0, get, (void *)(100000 - atol(v[1])));
    return pthread_join(a, 0) + pthread_join(b, 0);
}""", "-g -pthread -fsanitize=thread")
    run_each(project, "./prog", "0 100000")
    assert project.summaries() == ["ThreadSanitizer: data race in get (prog.c:14)"]
    assert project.fault()["occurrences"] == 2


def test_rust(project):
    project.write("app.rs", """fn greet(name: &str) { panic!("who is {}", name) }
fn sink(n: u64) -> u64 { if n == 0 { 0 } else { sink(n + 1) + 1 } }
fn main() { match std::env::args().nth(1) { Some(name) => greet(&name), _ => drop(sink(1)) } }
""")
    project.sh("afid rustc -g app.rs && ! afid ./app")
    run_each(project, "./app", "this that")
    assert [summary.split(" in ")[1] for summary in project.summaries()] == [
        "app::greet (app.rs:1)", "app::sink (app.rs:2)"]
    assert counts(project) == [("open", 1), ("open", 2)]
