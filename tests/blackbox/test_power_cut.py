"""The order of writes and syncs, from strace: content is on the disk before anything names it."""

import os
import pathlib
import pty
import re
import subprocess

import pytest
from conftest import CRASH, await_truth

pytestmark = pytest.mark.slow
STRACE = ["strace", "-f", "-qq", "-y", "-s", "40", "-e", "signal=none", "-e",
          "trace=write,pwrite64,copy_file_range,openat,mkdir,mkdirat,rename,renameat,renameat2,"
          "link,linkat,unlink,unlinkat,fsync,fdatasync,syncfs,chdir,execve"]
DESCRIPTOR = r"(?:\d+|AT_FDCWD)<([^>]*)>"


def calls(log):
    """Yields the name and the arguments of each call that succeeded, in the order of their ends."""
    begun = {}
    for line in log.read_text().splitlines():
        thread, text = line.split(None, 1)
        if text.endswith(" <unfinished ...>"):
            begun[thread] = text.removesuffix(" <unfinished ...>")
            continue
        if resumed := re.match(r"<\.\.\. \w+ resumed>(.*)", text):
            text = begun.pop(thread, "") + resumed[1]
        if call := re.match(r"(\w+)\((.*)\) += \d", text):
            yield call[1], call[2]


class Disk:
    """Follows which contents and names in AFID_HOME a power cut could still lose."""

    def __init__(self, home, log):
        self.home = home.resolve()
        self.log = log
        self.contents = set()
        self.names = set()

    def relative(self, path):
        return os.path.relpath(path, self.home)

    def paths(self, arguments):
        """git runs in the history, and is the only one here to use relative paths."""
        return [self.relative(pathlib.Path(folder or self.home / "histories/1.git", name))
                for folder, name in re.findall(rf'(?:{DESCRIPTOR}, )?"([^"]*)"', arguments)]

    def unsafe(self, pattern):
        return sorted(path for path in self.contents | self.names if re.match(pattern, path))

    def move(self, old, new):
        for paths in (self.contents, self.names):
            below = {path for path in paths if path == old or path.startswith(old + "/")}
            paths -= below
            paths |= {new + path[len(old):] for path in below if new}

    def events(self):
        """Yields each write, rename and removal with its paths, before it takes effect."""
        for name, arguments in calls(self.log):
            files = [self.relative(path) for path in re.findall(DESCRIPTOR, arguments)]
            paths = self.paths(arguments)
            if name in ("write", "pwrite64", "copy_file_range") and files:
                file = files[name == "copy_file_range"]
                yield "write", file, arguments
                self.contents.add(file)
            elif name.startswith("mkdir") or name == "openat" and "O_EXCL" in arguments:
                self.names.add(paths[0])
            elif name.startswith(("rename", "link")):
                yield "rename", *paths
                self.contents.discard(paths[1])
                self.move(*paths)
                self.names.add(paths[1])
            elif name.startswith("unlink"):
                yield "remove", paths[0], None
                self.move(paths[0], None)
            elif name == "syncfs":
                self.contents, self.names = set(), set()
            elif name in ("fsync", "fdatasync"):
                self.contents.discard(files[0])
                self.names = {path for path in self.names
                              if (os.path.dirname(path) or ".") != files[0]}


OBJECTS = r"histories/1.git/objects/"
REFERENCES = r"histories/1.git/(refs|packed-refs$)"
NAMED_BY_STORE = rf"blobs|histories$|histories/1.git(/HEAD|/config)?$|{OBJECTS}..(/|$)"


def trace_daemon(project, work):
    log = project.root.parent / "trace"
    program = os.environ["AFID_PREFIX"] + "/libexec/afid/afidd"
    daemon = subprocess.Popen([*STRACE, "-o", log, program],
                              env={**project.env, "ASAN_OPTIONS": "detect_leaks=0"})
    try:
        await_truth((project.home / "daemon.socket").exists)
        work()
    finally:
        project.sh("afid daemon stop")
        daemon.wait(60)
    return Disk(project.home, log)


@pytest.mark.parametrize("files", [2, 300])
def test_the_daemon_syncs_content_before_names(project, files):
    for number in range(files):
        project.write(f"lib/{number}.txt", f"{number}\n")
    project.commit()

    def work():
        project.reader(CRASH)
        project.reader("")
        project.sh("afid wait --all; afid gc")

    disk = trace_daemon(project, work)
    seen = set()
    for event, path, new in disk.events():
        kind = re.match(rf"blobs/|{OBJECTS}(pack/pack)?|{REFERENCES}|store.copy$|$", new or "")
        if event == "rename" and kind and ".tmp" not in new and "tmp_" not in new:
            assert path not in disk.contents, new
            assert not re.match(REFERENCES, new) or disk.unsafe(OBJECTS) == [], new
            seen.add(kind[0].rpartition("1.git/")[2])
        elif event == "write" and path == "store.db-wal":
            assert disk.unsafe(NAMED_BY_STORE) == [] == disk.unsafe(REFERENCES)
            seen.add("commit")
        elif event == "remove" and path.startswith("spool/") or new and '"ok\\n"' in new:
            assert disk.unsafe(r"store.db(-wal)?$") == [], path
            seen.add(event)
        elif event == "remove" and re.match(rf"{OBJECTS}../|{REFERENCES}/.*[^k]$", path):
            assert disk.unsafe(rf"{OBJECTS}pack/pack|.*packed-refs$") == [], path
            seen.add("prune")
    assert seen >= {"blobs/", "objects/", "objects/pack/pack", "refs", "packed-refs", "store.copy",
                    "commit", "remove", "write", "prune"}


def trace_failure(project, stderr):
    log = project.root.parent / "trace"
    project.write("in.txt", "x\n")
    # A daemon that the command starts must not be followed to its end.
    tracer = subprocess.Popen([*STRACE, "-o", log, "sh", "-c", "afid ./prog in.txt; : >../done"],
                              cwd=project.root, stderr=stderr,
                              env={**project.env, "ASAN_OPTIONS": "detect_leaks=0"})
    await_truth((project.root.parent / "done").exists)
    project.sh("afid daemon stop")
    tracer.wait(60)
    return Disk(project.home, log)


def assert_entry_is_synced(disk):
    """Before the developer is told, and before the daemon is started."""
    entry = None
    for event, path, new in disk.events():
        if event == "rename" and new.startswith("spool/"):
            assert disk.unsafe(re.escape(path) + "/") == []
            entry = new
        elif entry and (event == "remove" or "captured" in new):
            break
    assert entry and disk.unsafe("spool") == []


def test_a_failure_is_synced_before_it_is_announced(project):
    project.reader(CRASH)
    project.sh("afid wait")
    ours, theirs = pty.openpty()
    disk = trace_failure(project, theirs)
    assert b"captured a fault" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert_entry_is_synced(disk)


def test_a_failure_is_synced_if_no_daemon_runs(project):
    project.reader(CRASH)
    project.sh("afid wait; afid daemon stop")
    assert_entry_is_synced(trace_failure(project, subprocess.DEVNULL))


def test_a_failure_is_synced_if_the_daemon_is_suspended(project):
    project.reader(CRASH)
    project.sh("afid wait")
    with project.daemon_paused():
        assert_entry_is_synced(trace_failure(project, subprocess.DEVNULL))


def test_otherwise_the_wrapper_waits_for_no_sync(project):
    project.reader(CRASH)
    project.sh("afid wait")
    names = [name for name, _ in calls(trace_failure(project, subprocess.DEVNULL).log)]
    assert "renameat" in names and not any("sync" in name for name in names)
