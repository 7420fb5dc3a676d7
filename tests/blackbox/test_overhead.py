"""`afid overhead`. Nothing here depends on how long a run takes."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import CRASH, HEADERS

HARDWARE = ("cycles", "instructions", "cache_misses", "branch_misses")
# Prints whether it is wrapped.
SIDE = "grep -q afid-preload /proc/$$/maps && echo wrapped || echo bare"
# In a child of its own, touches 8,192 pages and sleeps 50 times.
WORKER = """#include <sys/mman.h>
int main() {
    if (fork()) return wait(0) < 0;
    char *pages = mmap(0, 32 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 32 << 20, MADV_NOHUGEPAGE);
    memset(pages, 1, 32 << 20);
    for (int i = 0; i < 50; i++) usleep(200);
}
"""


def measure(project, words, before="", **options):
    done = project.sh(f"{before} afid overhead --json {words}", **options)
    assert done.stderr == b""
    return json.loads(done.stdout)


def compile_bare(project, source, flags=""):
    project.write("prog.c", HEADERS + source)
    project.sh(f"gcc -w {flags} -o prog prog.c")


def counters(project):
    report = json.loads(project.sh("afid doctor --json", None).stdout)
    return [name for name, found in report["counters"].items() if found["available"]]


def assert_nothing_is_left(project):
    assert project.leftovers() + project.leftovers("runs") == []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            assert f"{project.home}/scratch".encode() not in (process / "environ").read_bytes()
        except OSError:
            pass


@pytest.mark.parametrize("launcher", ["", "./deny"])
def test_the_whole_tree_is_counted(project, launcher):
    compile_bare(project, WORKER)
    if launcher:
        project.deny("perf_event_open")
    found = measure(project, "--runs 3 --prepare : -- ./prog", launcher)
    assert found["source"] == ("rusage" if launcher else [*counters(project), "rusage"][0])
    assert (found["runs"], found["command"], found["warnings"]) == (3, ["./prog"], [])
    metrics = found["metrics"]
    assert 8192 < metrics["page_faults"]["bare"] < min(8500, metrics["page_faults"]["wrapped"])
    assert metrics["context_switches"]["bare"] >= 50
    assert 32 << 20 < metrics["peak_memory"]["bare"] < 36 << 20
    for name, metric in metrics.items():
        if name in HARDWARE and metric["source"] != "hardware":
            assert metric["bare"] is metric["wrapped"] is metric["ratio"] is None
            assert metric["reason"]
            continue
        assert metric["ratio"] == pytest.approx(metric["wrapped"] / metric["bare"], rel=1e-5)
        low, high = metric["ratio_interval"]
        assert low <= metric["ratio"] <= high
    assert (found["profile"] is None) == (found["source"] == "rusage")
    assert bool(found["profile"]) != bool(found["profile_reason"])
    if launcher:
        text = project.sh("./deny afid overhead --runs 1 true").stdout.decode()
        assert re.search(r"source +rusage.*not permitted", text), text
        assert re.search(r"cycles +not counted", text) and "is not split" in text


def test_sides_take_turns(project):
    """Also where afid is turned off, and with options that are the command's."""
    found = measure(project, f"--runs 2 --prepare 'echo - >>log' sh -c '({SIDE}) >>log' --runs",
                    "AFID_DISABLE=1")
    sampled = found["profile"]["runs"] if found["profile"] else 0
    log = (project.root / "log").read_text().split()
    assert log[1::2] == "bare wrapped bare wrapped wrapped bare".split() + ["wrapped"] * sampled
    assert set(log[::2]) == {"-"}
    wall = found["metrics"]["wall"]
    assert wall["ratio"] > 0 and wall["ratio_interval"] is wall["within_noise"] is None
    assert found["metrics"]["peak_memory"]["bare"] < 8 << 20


def test_the_cost_is_split(project):
    compile_bare(project, 'int main() { for (int i = 0; i < 20000; i++) close(open("in", 0)); }')
    project.write("in", "")
    profile = measure(project, "--runs 1 ./prog")["profile"]
    assert bool(profile) == bool(counters(project))
    if not profile:
        return
    assert sum(part["share"] for part in profile["parts"].values()) == pytest.approx(1)
    assert all(part["cpu"] > 0 for part in profile["parts"].values())
    library = Path(os.environ["AFID_PREFIX"]).resolve() / "libexec/afid/libafid-preload.so"
    hottest = next(spot for spot in profile["functions"]
                   if spot["part"] == "preload" and spot["function"])
    assert hottest["file"] == str(library)
    assert f" {hottest['function']}".encode() in project.sh(f"nm {library}").stdout

    compile_bare(project, "int main() {}", "-static")
    parts = measure(project, "--runs 1 --monitor seccomp ./prog")["profile"]["parts"]
    assert parts["preload"] == {"cpu": None, "share": None, "samples": 0}


def test_the_project_is_left_as_it_was(project):
    project.crash()
    before = project.json("list"), project.json("history")
    found = measure(project, "--runs 1 ./prog in.txt")
    crashed = [{"status": None, "signal": signal.SIGSEGV, "runs": 1}]
    assert found["endings"] == {"bare": crashed, "wrapped": crashed}
    assert "ends with SIGSEGV" in found["warnings"][0]
    assert found["daemon"]["cpu"] > 0 and found["daemon"]["first_cpu"] > 0

    measure(project, "--runs 1 sh -c 'afid gcc -w -g -o prog prog.c'")
    assert (project.json("list"), project.json("history")) == before
    assert_nothing_is_left(project)


def test_a_program_that_the_runs_have_changed_counts_as_one_bare_build(project):
    project.crash()
    before = project.revisions()
    project.edit("prog.c", CRASH, "")
    measure(project, "--runs 2 sh -c 'gcc -w -g -Wl,--build-id=uuid -o prog prog.c'")
    assert project.revisions()[:-1] == before


@pytest.mark.parametrize("feed, kind", [("seq 50000 |", "-p"), ("<in", "-f")])
def test_each_run_gets_the_same_stdin(project, feed, kind):
    project.sh("seq 50000 >in")
    found = measure(project, f"--runs 1 sh -c 'test {kind} /dev/stdin && cmp - in'", feed)
    passed = [{"status": 0, "signal": None, "runs": 1}]
    assert found["endings"] == {"bare": passed, "wrapped": passed}


def test_a_silent_stdin_and_a_child_that_lives_on_hold_nothing_up(project):
    silent, held = os.pipe()
    found = measure(project, f"--runs 1 bash -c 'cat <&{silent} & echo out; echo error >&2'",
                    input=None, stdin=silent, pass_fds=[silent])
    os.close(held)
    os.close(silent)
    assert "leaves processes running" in found["warnings"][-1]


def test_warnings(project):
    found = measure(project, f"--runs 1 sh -c 'test $({SIDE}) = bare'")
    assert "bare with status 0, wrapped with status 1" in found["warnings"][0]
    project.write("Makefile", "made:\n\tdd if=/dev/zero of=/dev/null bs=64M count=1\n"
                  "\tfor i in `seq 30`; do cat Makefile; done >made\n")
    assert "use --prepare" in measure(project, "--runs 1 make")["warnings"][0]
    project.write("fail", "echo no \a such >&2; exit 3")
    text = project.sh("afid overhead --runs 3 sh fail").stdout.decode()
    assert re.search(r"wall time +[\d.]+ m?s +[\d.]+ m?s +[\d.]+ +[\d.]+ to [\d.]+", text), text
    assert re.search(r"ends with status 3.*it says: no .* such", text) and "\a" not in text


def test_mistakes(project):
    for words, message in {
        "": "a command to measure",
        "--runs 0 true": "from 1 to 10000",
        "--runs 10001 true": "from 1 to 10000",
        "--runs=1.5 true": "from 1 to 10000",
        "--fast true": "--fast",
        "--monitor strace true": "auto, preload or seccomp",
        "--expect absent true": "absent",
        "-- no-such-command": "no-such-command: command not found",
        "/etc/passwd": "/etc/passwd: Permission denied",
        "--prepare 'echo oh >&2; false' true": "--prepare ends with status 1: oh",
    }.items():
        done = project.sh(f"afid overhead --json {words}", 2)
        assert message in done.stderr.decode() and done.stdout == b""
    assert b"seccomp monitor" in project.sh("afid --monitor seccomp afid overhead true", 2).stderr
    assert_nothing_is_left(project)


def test_interruptions(project):
    project.write("slow", f"echo $({SIDE}) >fifo; test $({SIDE}) = bare || exec sleep 600")
    os.mkfifo(project.root / "fifo")
    fifo = os.fdopen(os.open(project.root / "fifo", os.O_RDWR))

    def await_wrapped_run():
        assert (fifo.readline(), fifo.readline()) == ("bare\n", "wrapped\n")

    def press_ctrl_c(shell):
        await_wrapped_run()
        shell.type("\x03")

    assert "interrupted" in project.shell().talk("afid overhead sh slow",
                                                 ("warming up", press_ctrl_c))
    assert_nothing_is_left(project)

    with subprocess.Popen("afid overhead sh slow".split(), cwd=project.root, env=project.env,
                          stdin=subprocess.DEVNULL) as process:
        await_wrapped_run()
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert_nothing_is_left(project)
    fifo.close()
