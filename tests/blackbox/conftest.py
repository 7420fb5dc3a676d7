"""Each test drives the installed afid at $AFID_PREFIX in a scratch HOME, with its own daemon.

shares.py chooses which tests drive a sanitized afid, which keep their files on disk, and which run
under the second engine.
"""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import shares
from researcher import Bundle
from shell import Shell

HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in "assert dirent dlfcn fcntl signal stdio stdlib string sys/stat unistd".split()
)
CRASH = "*(volatile int *)0 = 1;"
# For minimizing, which confirms this in 4 replays and a crash in 80.
FAILURE = "assert(0);"
# Many blocks: LeakSanitizer takes any stale word for a pointer, and so can overlook a single one.
LEAK = "for (int i = 0; i < 20; i++) { void *volatile block = malloc(5); }"
# Reads the file that its argument names, and does BODY if that starts with x.
READER = """int main(int c, char **v) {
    FILE *f = fopen(v[1], "r");
    if (!f) return 2;
    if (fgetc(f) == 'x') { BODY }
    return fclose(f);
}
"""
# Ways to build a C program, by the monitor that watches it.
SEALED = ["gcc -static", "musl-gcc", "gcc -m32"]
# A sanitizer's report on afid itself names afid's sources, and one on a test's program does not.
OWN_SOURCES = os.environ.get("AFID_SANITIZED_SOURCE", "/nowhere").encode() + b"/lib/"
GLIB_COMPLAINT = b"-CRITICAL **"


def await_end(pid):
    with contextlib.suppress(ProcessLookupError):
        process = os.pidfd_open(pid)
        assert select.select([process], [], [], 60)[0]
        os.close(process)


def await_truth(question):
    """For what gives no sign, and must come about without `afid wait`."""
    deadline = time.monotonic() + 60
    while not question():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Project:
    def __init__(self, base):
        self.root = base / "project"
        self.home = base / "state"
        self.root.mkdir()
        (base / "home").mkdir()
        self.env = {
            "PATH": f"{os.environ['AFID_PREFIX']}/bin:/usr/bin:/bin",
            "HOME": str(base / "home"),
            "AFID_HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PAGER": "cat",
        }
        self.shells = []

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def sh(self, script, status=0, **options):
        """Runs a bash script. A status of None accepts any."""
        options.setdefault("input", b"")
        done = subprocess.run(["bash", "-c", script], cwd=self.root, env=self.env,
                              capture_output=True, timeout=180, **options)
        assert status is None or done.returncode == status, done
        assert OWN_SOURCES not in done.stderr and GLIB_COMPLAINT not in done.stderr, done.stderr
        return done

    def json(self, command):
        return json.loads(self.sh(f"afid wait --timeout 150 && afid {command} --json").stdout)

    def build(self, source, flags="-g", compiler="gcc"):
        self.write("prog.c", HEADERS + source)
        self.sh(f"afid {compiler} -w {flags} -o prog prog.c")

    def reader(self, body, flags="-g"):
        self.build(READER.replace("BODY", body), flags)

    def crash(self, body=CRASH, flags="-g"):
        """Builds the reader, and has it fail on in.txt."""
        self.reader(body, flags)
        self.write("in.txt", "x\n")
        self.sh("afid ./prog in.txt", status=None)

    def fault(self):
        """The only fault, in full."""
        faults = self.json("list")
        assert len(faults) == 1, faults
        return self.json("show")

    def proven(self, number=""):
        """A fault in full, once the daemon has verified and isolated all that it can."""
        self.sh("afid wait --all --timeout 150")
        return self.json(f"show {number}") if number else self.fault()

    def revisions(self):
        return [build["revision"] for build in self.json("history")]

    def commit(self, message="edit"):
        """Commits all sources, in a new repository if need be. Returns the commit."""
        return self.sh("[ -d .git ] || { git init -qb main && git config user.name a &&"
                       " git config user.email a@localhost &&"
                       " printf 'prog\\n*.[oa]\\n' >.gitignore; }"
                       f" && git add -A && git commit -qm '{message}' --allow-empty"
                       " && git rev-parse HEAD").stdout.decode().strip()

    def outcome(self, others=0):
        """The state and verdicts of the first fault. `others` is the number of further faults."""
        faults = self.json("list")
        assert len(faults) == 1 + others, faults
        fault = self.json(f"show {faults[0]['id']}")
        return fault["state"], [verdict["result"] for verdict in fault["verdicts"]]

    def patch(self, words=""):
        """The lines that the fix adds and removes."""
        lines = self.sh(f"afid wait && afid patch {words}").stdout.decode().splitlines()
        return [line for line in lines if line[:1] in "+-" and line[:3] not in ("+++", "---")]

    def terminal(self, *command):
        """What the command writes to a terminal on stderr."""
        ours, theirs = pty.openpty()
        subprocess.run(command, cwd=self.root, env=self.env, stderr=theirs, timeout=60)
        os.close(theirs)
        text = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                text += chunk
        os.close(ours)
        return text.decode()

    def shell(self, *command):
        """An interactive shell, by default a bare bash, on a terminal of its own."""
        self.shells.append(Shell(self.root, self.env, command))
        return self.shells[-1]

    def summaries(self):
        """Of all faults, which must be open."""
        faults = self.json("list")
        assert all(fault["state"] == "open" for fault in faults), faults
        return sorted(fault["summary"] for fault in faults)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def export(self, options=""):
        """The newest fault as a bundle beside the project."""
        self.sh(f"afid export -o ../fault.tar.zst {options}")
        return Bundle(self.root.parent / "fault.tar.zst")

    def deny(self, calls):
        """Makes ./deny, which runs its arguments where those system calls are refused."""
        rules = "".join(f"seccomp_rule_add(f, SCMP_ACT_ERRNO(1), SCMP_SYS({name}), 0);"
                        for name in calls.split())
        self.write("deny.c", HEADERS + "#include <seccomp.h>\nint main(int c, char **v) {"
                   f"scmp_filter_ctx f = seccomp_init(SCMP_ACT_ALLOW); {rules}"
                   "seccomp_attr_set(f, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);"
                   "return seccomp_load(f) || execvp(v[1], v + 1); }")
        self.sh("gcc -o deny deny.c -lseccomp")

    def settings(self, text):
        folder = self.root.parent / "home/.config/afid"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config").write_bytes(text.encode())

    def stored_bytes(self):
        """All that AFID_HOME holds, with git's objects unpacked."""
        data = b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())
        repositories = [path.parent for path in self.home.rglob("HEAD")]
        return data + b"".join(self.sh(f"git -C {path} cat-file --batch --batch-all-objects").stdout
                               for path in repositories if (path / "objects").is_dir())

    def leftovers(self, folder="scratch"):
        """What a folder of AFID_HOME holds. Unlike a glob, it fails if there is no such folder."""
        return list((self.home / folder).iterdir())

    def daemon_pid(self):
        return json.loads(self.sh("afid daemon status --json").stdout)["pid"]

    @contextlib.contextmanager
    def daemon_paused(self):
        pid = json.loads(self.sh("afid daemon start --json").stdout)["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            yield pid
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def pytest_configure(config):
    config.addinivalue_line("markers", "namespaces: sets its scene with bubblewrap")
    config.addinivalue_line("markers", "soak: a further variant of a test, for bench/soak")
    config.addinivalue_line("markers", "slow: waits for long, and the engine plays no part in it")


def pytest_collection_modifyitems(items):
    items[:] = shares.select(items)
    # Started last, the long ones would leave a processor idle.
    long = [item for item in items if item.get_closest_marker("slow") or "hangs" in item.nodeid]
    for place, item in enumerate(long):
        items.remove(item)
        items.insert(place * len(items) // (2 * len(long)), item)


@pytest.fixture(scope="session")
def sanitized_prefix():
    """Makes sure that a report on afid would be noticed."""
    prefix = os.environ["AFID_SANITIZED_PREFIX"]
    recorder = Path(prefix, "libexec/afid/afid-record").read_bytes()
    assert OWN_SOURCES in recorder and b"__asan_init" in recorder
    return prefix


@pytest.fixture(autouse=True)
def choose_build(request, monkeypatch):
    if shares.is_sanitized(request.node):
        monkeypatch.setenv("AFID_PREFIX", request.getfixturevalue("sanitized_prefix"))


@pytest.fixture
def tmp_path(request, tmp_path):
    """pytest's own folder, or one on a tmpfs, which is removed at once to free its memory."""
    if shares.is_on_disk(request.node):
        yield tmp_path
        return
    folder = tempfile.mkdtemp(prefix=tmp_path.name, dir=os.environ["AFID_MEMORY_FOLDER"])
    yield Path(folder)
    subprocess.run(["sh", "-c", 'chmod -fR u+rwX "$0"; rm -rf "$0"', folder])


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    for shell in project.shells:
        shell.close()
    project.sh("afid daemon stop")
    log = "".join(path.read_text() for path in project.home.glob("*.log"))
    assert not any(sign in log for sign in ("Sanitizer", "runtime error", "CRITICAL")), log
