"""The daemon stays in reach while it works, tells subscribers of changes, gives way to a newer
release, and explains its decisions."""

import contextlib
import fcntl
import json
import os
import re
import signal
import socket
import struct
import subprocess
import sys

import pytest
from conftest import CRASH, await_end, await_truth


@contextlib.contextmanager
def connection(project, request=None):
    """A file of lines on the daemon's socket."""
    folder = os.open(project.home, os.O_PATH)
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.settimeout(60)
        daemon.connect(f"/proc/self/fd/{folder}/daemon.socket")
        os.close(folder)
        with daemon.makefile("rw", buffering=1) as lines:
            if request:
                print(request, file=lines, flush=True)
            yield lines


@contextlib.contextmanager
def daemon_held_in_git(project):
    """Yields a daemon that is committing a build, and whose git goes on only after the block."""
    tools = project.root.parent / "tools"
    project.commit()
    project.write("../tools/git", f"""#!/bin/sh
        case "$*" in *ls-files*)
            if [ -p {tools}/gate ]; then : >{tools}/entered; read line <{tools}/gate; fi
        esac
        exec /usr/bin/git "$@"
        """)
    project.sh("cd ../tools && chmod +x git && mkfifo gate")
    gate = os.open(tools / "gate", os.O_RDWR)
    daemon = subprocess.Popen(["afid", "daemon", "run"],
                              env={**project.env, "PATH": f"{tools}:{project.env['PATH']}"})
    try:
        await_truth((project.home / "daemon.socket").exists)
        project.crash()
        await_truth((tools / "entered").exists)
        yield daemon
    finally:
        (tools / "gate").unlink()
        os.close(gate)


def test_it_answers_and_stops_while_git_is_at_work(project):
    with daemon_held_in_git(project) as daemon:
        status = json.loads(project.sh("afid status --json").stdout)
        assert (status["daemon"]["pid"], status["queue"]["spool"]) == (daemon.pid, 2)
        with connection(project, "subscribe") as subscriber:
            assert subscriber.readline() == "ok\n"
        project.sh("afid daemon stop")
        assert daemon.wait(60) == 0, "it had to be killed"
    assert project.fault()["state"] == "open" and len(project.revisions()) == 1


def test_a_request_that_comes_meanwhile_sees_all_that_came_before(project):
    with contextlib.ExitStack() as stack:
        with daemon_held_in_git(project) as daemon:
            project.reader("")
            waiter = stack.enter_context(connection(project, "wait"))
        assert waiter.readline() == "ok\n"
    assert json.loads(project.sh("afid show --json").stdout)["state"] == "fixed"
    project.sh("afid daemon stop")
    assert daemon.wait(60) == 0


def test_a_subscriber_is_told_of_each_change(project):
    project.crash()
    project.sh("afid wait")
    with connection(project, "subscribe") as subscriber:
        assert subscriber.readline() == "ok\n"
        project.sh("afid note 1 seen")
        assert subscriber.readline() == "changed 1 1\n"
        project.sh("afid forget 1 && afid daemon stop")
        assert subscriber.read() == "changed 1 1\n"


def test_a_subscriber_keeps_the_daemon_from_leaving(project):
    project.sh("afid daemon start")
    pid = project.daemon_pid()
    with connection(project, "subscribe") as subscriber:
        assert subscriber.readline() == "ok\n"
        project.sh("afid config set daemon.idle-time 1s && afid wait --all")
        for _ in range(2):  # a daemon without a subscriber comes and goes meanwhile
            twin = project.sh("AFID_HOME=$PWD/../twin afid daemon start --json").stdout
            await_end(json.loads(twin)["pid"])
        assert project.daemon_pid() == pid
    await_end(pid)


def test_a_subscriber_that_does_not_read_is_dropped(project):
    project.crash()
    project.sh("afid wait")
    with connection(project, "subscribe") as subscriber, connection(project) as client:
        assert subscriber.readline() == "ok\n"
        with open("/proc/sys/net/core/wmem_default") as size:
            updates = int(size.read()) // 256  # each line takes more than that of the buffer
        for _ in range(updates):
            print('update {"kind": "dismiss", "fault": 1}', file=client, flush=True)
            assert client.readline() == "ok\n"
        lines = subscriber.read().splitlines()
        assert set(lines) == {"changed 1 1"} and len(lines) < updates


# Holds the lock as a daemon does: its arguments are the offset and the length.
OTHER_DAEMON = """
import fcntl, os, sys
open("/proc/self/comm", "w").write("afidd")
lock = open(os.environ["AFID_HOME"] + "/daemon.lock", "w")
fcntl.lockf(lock, fcntl.LOCK_EX, int(sys.argv[2]), int(sys.argv[1]))
print(flush=True)
sys.stdin.read()
"""


@contextlib.contextmanager
def other_daemon(project, offset, length, age):
    """Its program is a copy of Python, which is "newer" than afid's or has been "deleted"."""
    project.sh(f"mkdir -p $AFID_HOME && cp {sys.executable} ../afidd")
    program = project.root.parent / "afidd"
    with subprocess.Popen([sys.executable, "-c", OTHER_DAEMON, str(offset), str(length)],
                          executable=program, env=project.env, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as daemon:
        assert daemon.stdout.readline() == b"\n"
        if age == "deleted":
            program.unlink()
        yield daemon


@pytest.mark.parametrize("offset, length", [(0, 0), (1, 1)])
def test_a_daemon_of_an_older_release_gives_way_though_it_was_installed_later(project, offset,
                                                                              length):
    with other_daemon(project, offset, length, "newer") as old:
        project.crash()
        assert project.fault()["state"] == "open"
        assert old.wait(60) == -signal.SIGTERM


def test_a_daemon_of_a_newer_release_is_not_replaced(project):
    with other_daemon(project, 10 ** 9, 1, "deleted") as new:
        project.crash()
        assert project.daemon_pid() == new.pid
    assert new.returncode == 0


def test_a_command_of_the_first_release_finds_no_process_to_replace(project):
    project.sh("afid daemon start")
    layout = "hhqqi4x"
    with open(project.home / "daemon.lock") as lock:
        found = fcntl.fcntl(lock, fcntl.F_GETLK, struct.pack(layout, fcntl.F_WRLCK, 0, 0, 0, 0))
    kind, _, _, _, pid = struct.unpack(layout, found)
    assert (kind, pid) == (fcntl.F_WRLCK, -1)


def log_of(project):
    return (project.home / "daemon.log").read_text()


def test_a_running_daemon_explains_a_pass_that_is_no_fix(project):
    project.reader("assert(0);")
    project.sh("echo x >in.txt; ! afid ./prog in.txt && afid wait")
    pid = project.daemon_pid()
    assert log_of(project) == ""
    done = project.sh("AFID_LOG=debug afid sh -c 'gcc -w -g -DNDEBUG -o prog prog.c && echo built'")
    assert done.stdout == b"built\n"
    assert project.outcome() == ("open", ["fail", "pass"]) and project.daemon_pid() == pid
    assert re.search(r"^\d{4}-\S+Z debug: fault 1 of \S+prog: on build 2, case 1 passes: no fix: ",
                     log_of(project), re.MULTILINE), log_of(project)
    project.sh("afid forget 1")
    assert "prog" not in log_of(project)


def test_the_first_command_has_a_missed_fault_explained(project):
    project.sh("mkdir ../elsewhere && cd ../elsewhere && echo 'int main() { %s }' >other.c &&"
               " gcc -o other other.c" % CRASH)
    project.sh("PATH=$PATH:$PWD/../elsewhere AFID_LOG=debug afid other", status=None)
    assert project.json("list") == []
    assert re.search(r"debug: the failure of \S*other is no case", log_of(project))


def test_the_log_is_bounded_and_keeps_its_newest_lines(project):
    project.sh("afid daemon start && seq 300000 >>$AFID_HOME/daemon.log")
    project.env["AFID_LOG"] = "debug"
    project.reader("")
    project.sh("afid wait")
    log = log_of(project)
    assert len(log) < 1 << 20 and "\n300000\n" in log and "debug: build 1 of" in log
