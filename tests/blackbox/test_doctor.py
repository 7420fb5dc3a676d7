"""`afid doctor` calls an engine working only where replays work."""

import json
import tempfile

import pytest


def doctor(project, launcher="", status=0):
    return json.loads(project.sh(f"{launcher} afid doctor --json", status).stdout)


def test_where_all_is_allowed(project):
    assert doctor(project)["engines"]["redirect"]["available"]
    assert b"yes, in use" in project.sh("afid doctor").stdout
    assert project.leftovers() == []
    assert b'AFID_ENGINE is "fast"' in project.sh("AFID_ENGINE=fast afid doctor", 1).stdout
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        text = project.sh(f"container=x AFID_HOME={folder}/state afid doctor", None).stdout
    assert b"will not survive this container" in text


@pytest.mark.parametrize("call", ["seccomp", "pidfd_open", "process_vm_readv", "sendmsg"])
@pytest.mark.parametrize("engine", [pytest.param("namespace", marks=pytest.mark.namespaces),
                                    "redirect"])
def test_it_agrees_with_the_daemon(project, engine, call):
    """Where that call is denied, as by a container's profile."""
    project.deny(call)
    project.env["AFID_ENGINE"] = engine
    project.sh("./deny afid daemon start")
    project.crash()
    replays = project.fault()["state"] == "open"
    report = doctor(project, "./deny", 0 if replays else 1)
    assert report["engines"][engine]["available"] == replays


@pytest.mark.namespaces
def test_a_home_from_which_no_program_may_run(project):
    mount = f"mkdir -p {project.home}; mount -t tmpfs -o noexec none {project.home}"
    report = doctor(project, f"unshare -rm sh -c '{mount} && exec \"$@\"' sh", 1)
    for found in report["engines"].values():
        assert "Permission denied" in found["reason"] and "AFID_HOME" in found["remedy"]


def test_where_seccomp_is_denied(project):
    project.deny("seccomp")
    report = doctor(project, "./deny", 1)
    assert report["engine"] is None and not report["monitors"]["seccomp"]["available"]
    assert all("seccomp" in found["remedy"] for found in report["engines"].values())
