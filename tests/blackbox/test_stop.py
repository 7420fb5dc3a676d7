"""`afid daemon stop` ends the daemon, whatever state it and AFID_HOME are in, or says why not."""

import fcntl
import json
import os
import signal

import pytest
from conftest import await_end


def start(project):
    return json.loads(project.sh("afid daemon start --json").stdout)["pid"]


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("harm", ["chmod -R a-w $AFID_HOME", "chmod 0 $AFID_HOME",
                                  "rm $AFID_HOME/daemon.socket", "rm $AFID_HOME/daemon.*",
                                  "mv $AFID_HOME ../elsewhere", "kill -STOP {}"])
def test_it_stops_whatever_has_happened(project, harm):
    pid = start(project)
    project.sh(harm.format(pid))
    try:
        project.sh("timeout 20 afid daemon stop")
        assert not is_running(pid)
    finally:
        project.sh("chmod -R u+rwX $AFID_HOME", status=None)
        if is_running(pid):
            os.kill(pid, signal.SIGKILL)
            await_end(pid)


def test_a_daemon_that_is_stuck_is_killed_and_nothing_is_lost(project):
    pid = start(project)
    project.sh("afid wait")
    with open(project.home / "tally") as tally:
        with project.daemon_paused():
            project.crash()
            fcntl.flock(tally, fcntl.LOCK_EX)
        project.sh("timeout 1 afid gc; timeout 20 afid daemon stop")
        assert not is_running(pid)
    assert project.fault()["state"] == "open"


def test_it_names_another_holder_of_the_lock(project):
    project.sh("afid daemon start && afid daemon stop")
    with open(project.home / "daemon.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        done = project.sh("timeout 20 afid daemon stop", status=2)
    assert f"process {os.getpid()}".encode() in done.stderr
