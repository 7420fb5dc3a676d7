"""Kills, failing disks and crowds. Each failure whose wrapper has returned is there once."""

import contextlib
import json
import os
import pathlib
import random
import shutil
import signal
import socket
import struct
import subprocess
import threading
import time

import pytest
from conftest import CRASH, HEADERS, await_truth

HERE = pathlib.Path(__file__).parent
pytestmark = pytest.mark.slow


def write_program(project, count, fixed):
    """`./prog N` crashes in a function of its own, unless N is below `fixed`."""
    project.write("prog.c", "".join(
        f"void f{n}(void) {{\n{'' if n < fixed else CRASH} /* {n} */\n}}\n" for n in range(count))
        + "int main(int c, char **v) {\n"
        + "".join(f"if (*v[1] == '{n}') f{n}();\n" for n in range(count)) + "}\n")


def assert_fixed(project, occurrences):
    """Those are the least and the most for each fault."""
    project.sh("afid wait --all --timeout 150 && afid fsck")
    faults = sorted(project.json("list"), key=lambda fault: fault["summary"])
    assert len(faults) == len(occurrences), faults
    for n, (fault, (least, most)) in enumerate(zip(faults, occurrences)):
        assert (fault["state"], fault["verified"]) == ("fixed", True), fault
        assert least <= fault["occurrences"] <= most, fault
        assert project.patch(f"{fault['id']} --full") == [f"-{CRASH} /* {n} */", f"+ /* {n} */"]
    assert project.json("status")["queue"]["damaged"] == 0


def test_the_daemon_is_killed_200_times(project):
    kills = []

    def kill():
        chance = random.Random(8)
        while len(kills) < 200:
            pid = json.loads(project.sh("afid daemon start --json").stdout)["pid"]
            time.sleep(chance.random() ** 2 * 0.08)
            os.kill(pid, signal.SIGKILL)
            kills.append(pid)
            await_truth(lambda: project.daemon_pid() != pid)

    killer = threading.Thread(target=kill)
    killer.start()
    count = 8
    for n in range(count + 1):
        write_program(project, count, n)
        project.sh("afid gcc -g -o prog prog.c" + (f"; afid ./prog {n}" * 2 if n < count else "")
                   + "; afid wait --all --timeout 0.2", status=None)
        await_truth(lambda: len(kills) >= 200 * n // count or not killer.is_alive())
    killer.join()
    assert len(kills) == 200
    assert_fixed(project, [(2, 2)] * count)


def test_the_wrapper_is_killed_50_times(project):
    chance = random.Random(8)

    def run_and_kill(*command):
        """The same command first runs to its end, which tells when it can be hit."""
        started = time.monotonic()
        subprocess.run(command, cwd=project.root, env=project.env)
        span = time.monotonic() - started
        for _ in range(5):
            wrapper = subprocess.Popen(command, cwd=project.root, env=project.env,
                                       stderr=subprocess.PIPE, start_new_session=True)
            time.sleep(chance.random() * span)
            with contextlib.suppress(ProcessLookupError):
                (os.killpg if chance.random() < 0.5 else os.kill)(wrapper.pid, signal.SIGKILL)
            wrapper.communicate()
            yield wrapper.returncode != -signal.SIGKILL

    occurrences = []
    for n in range(5):
        write_program(project, 5, n)
        list(run_and_kill("afid", "gcc", "-g", "-o", "prog", "prog.c"))
        project.sh("afid gcc -g -o prog prog.c")
        occurrences.append((1 + sum(run_and_kill("afid", "./prog", str(n))), 6))
    write_program(project, 5, 5)
    project.sh("afid gcc -g -o prog prog.c")
    assert_fixed(project, occurrences)


class FailingWrites:
    """Has the nth write, sync or rename of a helper fail."""

    def __init__(self, project):
        self.counter = project.root.parent / "countdown"
        self.library = project.root.parent / "fail_write.so"
        project.sh(f"gcc -D_GNU_SOURCE -shared -fPIC -o {self.library} {HERE}/fail_write.c")
        self.env = {**project.env, "AFID_FAIL_WRITE": str(self.counter),
                    "LD_PRELOAD": str(self.library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        if "AFID_SOAK" in os.environ:
            self.env["AFID_SOAK"] = "1"

    def each(self):
        """Goes on for as long as the round before has got to its failing write."""
        for n in range(1, 5000):
            self.counter.write_bytes(struct.pack("i", n))
            yield n
            if struct.unpack("i", self.counter.read_bytes())[0] > 0:
                return
        raise AssertionError("the calls have no end")


def ask(project, request):
    with socket.socket(socket.AF_UNIX) as daemon:
        folder = os.open(project.home, os.O_PATH)
        try:
            daemon.connect(f"/proc/self/fd/{folder}/daemon.socket")
            daemon.sendall(request)
            return daemon.recv(4096)
        except OSError:
            return b""
        finally:
            os.close(folder)


def test_each_write_of_the_daemon_fails_once(project):
    project.sh("afid daemon start")
    with project.daemon_paused() as pid:
        for fixed in range(2):
            write_program(project, 1, fixed)
            project.sh("afid gcc -g -o prog prog.c; afid ./prog 0", status=None)
        os.kill(pid, signal.SIGKILL)
    start = project.root.parent / "start"
    shutil.copytree(project.home, start, ignore=shutil.ignore_patterns("daemon.*"))
    writes = FailingWrites(project)
    for n in writes.each():
        shutil.rmtree(project.home)
        shutil.copytree(start, project.home)
        daemon = subprocess.Popen([os.environ["AFID_PREFIX"] + "/libexec/afid/afidd"],
                                  env=writes.env, stderr=subprocess.DEVNULL)
        while daemon.poll() is None and ask(project, b"wait\n") != b"ok\n":
            time.sleep(0.002)
        if daemon.poll() is not None:
            project.sh("afid wait && afid daemon stop")
        daemon.terminate()
        daemon.wait()
        output = project.sh("afid list --json && afid fsck >&2").stdout
        assert [(f["state"], f["occurrences"]) for f in json.loads(output)] == [("fixed", 1)], n
    assert n > 50
    assert_fixed(project, [(1, 1)])


def test_each_write_of_the_recorder_fails_once(project):
    writes = FailingWrites(project)
    helpers = project.root.parent / "prefix/libexec/afid"
    project.sh(f"mkdir ../prefix && cp -r {os.environ['AFID_PREFIX']}/{{bin,libexec}} ../prefix")
    (helpers / "afid-record").rename(helpers / "real")
    settings = " ".join(f"{name}={writes.env[name]}"
                        for name in ("AFID_FAIL_WRITE", "LD_PRELOAD", "ASAN_OPTIONS"))
    (helpers / "afid-record").write_text(f'#!/bin/sh\n{settings} exec {helpers}/real "$@"\n')
    (helpers / "afid-record").chmod(0o755)
    project.crash()
    silent = 1
    for n in writes.each():
        done = project.sh("../prefix/bin/afid ./prog in.txt; [ $? = 139 ]")
        silent += b"afid: this command is not recorded" not in done.stderr
    assert 1 < silent <= n and project.fault()["occurrences"] == silent
    project.sh("afid fsck")


@pytest.mark.namespaces
def test_a_disk_fills_up_and_is_freed(project):
    project.settings("[storage]\nmin-free = 0\n")
    write_program(project, 1, 1)
    project.sh("mv prog.c fixed.c; mkdir $AFID_HOME")
    write_program(project, 1, 0)
    project.write("day.sh", """afid gcc -g -o prog prog.c && afid wait
        pid=$(afid daemon status | tr -dc 0-9) && kill -STOP $pid
        afid ./prog 0; cp fixed.c prog.c; afid gcc -g -o prog prog.c
        cat /dev/zero >$AFID_HOME/filler; kill -CONT $pid
        afid wait --all; echo full $?
        afid gcc -o other prog.c && ./other 0; echo built $?
        rm $AFID_HOME/filler
        afid wait --all && afid fsck && afid list --json; afid daemon stop""")
    done = project.sh("bwrap --dev-bind / / --size 12000000 --tmpfs $AFID_HOME bash day.sh")
    assert b"full 2\nbuilt 0\n" in done.stdout and b"not recorded" in done.stderr, done
    faults = json.loads(done.stdout[done.stdout.index(b"["):])
    assert [(f["state"], f["verified"], f["occurrences"]) for f in faults] == [("fixed", True, 1)]


def test_32_wrappers_race_to_start_the_daemon(project):
    write_program(project, 4, 0)
    project.sh("afid gcc -g -o prog prog.c; for p in a b c; do mkdir ../$p; cp prog.c ../$p;"
               " cd ../$p; afid gcc -g -o prog prog.c; done; afid wait; afid daemon stop")
    done = project.sh("for p in project a b c; do for n in 0 1 2 3 0 1 2 3; do"
                      " (cd ../$p; exec afid ./prog $n) & done; done; wait")
    assert b"afid:" not in done.stderr
    for name in ("a", "b", "c", "project"):
        project.root = project.root.parent / name
        assert [(f["state"], f["occurrences"]) for f in project.json("list")] == [("open", 2)] * 4
    project.sh("afid fsck")
    assert (project.home / "daemon.log").read_text() == ""


def test_inotify_overflows(project):
    project.write("job.py", "print(1 / 0)\n")
    project.sh("afid python3 job.py; afid wait")
    events = int(pathlib.Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with project.daemon_paused():
        project.sh("touch a b")
        for n in range(events + 100):
            os.utime(project.root / "ab"[n % 2])
        project.write("job.py", "print(1 / 2)\n")
    await_truth(lambda: b"fixed" in project.sh("afid list").stdout)


@pytest.mark.namespaces
@pytest.mark.parametrize("limit", ["watches 0", "watches 2", "instances 0"])
def test_no_watches_are_left(project, limit):
    name, number = limit.split()
    project.write("job.py", "print(1 / 0)\n")
    project.write("day.sh", f"""echo {number} >/proc/sys/user/max_inotify_{name} || exit
        await() {{ until afid list | grep -q $1; do sleep 0.1; done; }}
        afid python3 job.py; await open; echo 'print(1 / 2)' >job.py; await fixed
        afid daemon stop""")
    project.sh("unshare -r timeout 100 bash day.sh")


def test_cases_that_hang_or_kill_hold_up_no_other(project):
    source = HEADERS + """void a(void) { A } void b(void) { A } void c(void) { A }
        void d(void) { D } void e(void) { E }
        int main(int n, char **v) { (void (*[])(void)){a, b, c, d, e}[atoi(v[1])](); }"""
    project.build(f"#define A {CRASH}\n#define D A\n#define E A\n" + source)
    project.sh("for n in 0 1 2 3 4; do afid ./prog $n; done; afid wait")
    project.build("#define A pause();\n#define D kill(getppid(), 9); kill(0, 9);\n#define E\n"
                  + source)

    def results():
        return [json.loads(project.sh(f"afid show {n} --json").stdout)["verdicts"][-1]["result"]
                for n in (5, 1, 2, 3)]

    await_truth(lambda: results()[0] == "pass")
    assert results() == ["pass", "fail", "fail", "fail"]
