"""The wrapped command runs, whatever state afid is in."""

import os
import signal

import pytest
from conftest import CRASH


@pytest.mark.parametrize("command, status", [
    ("no-such-command", 127), ("./missing", 127), ("./data", 126), ("./", 126), ("./junk", 126)])
def test_commands_that_cannot_run(project, command, status):
    project.sh(r"touch data; printf '\177ELF\0\0' >junk; chmod +x junk")
    assert project.sh(f"afid {command}", status).stderr.startswith(f"afid: {command}: ".encode())


@pytest.mark.parametrize("home", ["locked/state", "file"])
def test_unusable_home(project, home):
    project.sh("mkdir -m 500 locked; touch file")
    done = project.sh(f"AFID_HOME={home} afid sh -c 'echo ran; exit 3'", 3)
    assert done.stdout == b"ran\n"
    assert done.stderr.startswith(b"afid: ") and done.stderr.count(b"\n") == 1


@pytest.mark.namespaces
def test_with_no_variables_at_all(project):
    """The user's entry in /etc/passwd is all that there is to go by."""
    done = project.sh('echo "u:x:$(id -u):0::$HOME:/bin/sh" >passwd; bwrap --dev-bind / / '
                      '--bind passwd /etc/passwd env -i "$(command -v afid)" env')
    assert done.stdout + done.stderr == b""
    project.sh("ls ~/.local/state/afid/passes/*")


@pytest.mark.namespaces
def test_full_home(project):
    project.write("prog.c", "int main(void) { return 5; }")
    done = project.sh("mkdir ../small; bwrap --dev-bind / / --size 8192 --tmpfs $PWD/../small sh -c"
                      " 'cat /dev/zero >../small/all 2>/dev/null;"
                      "  AFID_HOME=../small/s afid gcc -o prog prog.c'")
    assert b"0 bytes free" in done.stderr and done.stderr.count(b"\n") == 1
    project.sh("./prog", 5)


def test_a_passing_run_opens_neither_git_nor_sqlite(project):
    project.reader("")
    project.sh("afid wait; afid daemon stop; strace -f -o ../calls afid ./prog prog.c")
    calls = (project.root.parent / "calls").read_text()
    assert "prog.c" in calls
    assert not any(word in calls for word in ("sqlite", "store.db", "git2", "glib", "afidd"))


def test_dead_daemon_and_damaged_entries(project):
    with project.daemon_paused() as pid:
        project.crash()
        os.kill(pid, signal.SIGKILL)
    project.sh("""cd "$AFID_HOME/spool"; mkdir 0a 0b 0c 0d; echo junk >0e
        echo '{"version": 1, "cw' >0a/entry.json; echo '{"version": 99}' >0b/entry.json
        echo '{"version": 1, "cwd": "/", "cases": [{}]}' >0c/entry.json""")
    project.reader("")
    assert project.fault()["state"] == "fixed"
    assert os.listdir(project.home / "spool") == ["0b"]
    assert project.json("status")["queue"]["damaged"] == 4


def test_wrappers_race_to_start_the_daemon(project):
    project.crash()
    project.sh("afid daemon stop; for i in {1..16}; do afid ./prog in.txt & done; wait")
    assert project.fault()["occurrences"] == 17


def test_a_daemon_started_under_ulimit_gives_way(project):
    project.sh("ulimit -s 512 -n 64; afid daemon start")
    project.build("int main(int c, char **v) { char b[1 << 21]; memset(b, c, sizeof b); abort(); }")
    project.sh("! afid ./prog")
    assert project.fault()["state"] == "open"


def test_a_daemon_started_below_the_filter_gives_way(project):
    project.sh("afid --monitor seccomp afid daemon start")
    project.crash()
    assert project.fault()["state"] == "open"


def test_state_is_private(project):
    project.crash(CRASH)
    assert project.sh('afid wait; find "$AFID_HOME" -perm /077').stdout == b""


@pytest.mark.parametrize("command", ["show", "show x", "list extra", "list --nope", "--nope",
                                     "--monitor ptrace true", "--expect", "--expect missing true",
                                     "daemon dance", "checkout 1", "wait --timeout -1"])
def test_mistakes(project, command):
    done = project.sh(f"afid {command}", 2)
    assert done.stdout == b"" and done.stderr.startswith(b"afid: ")


def test_outside_a_project(project):
    assert project.json("list") == project.json("history") == project.json("replay") == []
    assert project.sh("afid --version").stdout.startswith(b"afid 0.")
    assert b"checkout" in project.sh("afid --help").stdout
    project.sh("afid daemon stop")
    assert b'"running": false' in project.sh("afid daemon status --json").stdout


def test_stop_meets_a_daemon_that_is_still_starting(project):
    project.reader("")
    project.sh("""for i in 1 2 3 4 5; do afid gcc -o prog prog.c && afid daemon stop || exit 9
        afid daemon status --json | grep '"running": false' || exit 8; done""")
