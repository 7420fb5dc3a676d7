"""A scratch home with one project and its own daemon, in which commands are timed."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

PATIENCE = 120  # seconds for one command; ReproZip can hang on a parallel make


class Broken(Exception):
    """A workload did not do what it is meant to, so its time would mean nothing."""


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise Broken(complaint)


def megabytes(pid: int, field: str) -> float:
    found = re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.M)
    return int(found[1]) / 1024 if found else 0


class Place:
    def __init__(self, base: Path) -> None:
        self.base = base
        self.root = base / "project"
        self.home = base / "state"
        self.root.mkdir()
        (base / "home").mkdir()
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(base / "home"),
                          "AFID_HOME": str(self.home), "LANG": "C.UTF-8",
                          "AFID_ENGINE": os.environ.get("AFID_ENGINE", "auto")}
        self.edits = 0

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def edit(self, name: str, text: str) -> None:
        """Writes the text with a number in place of EDIT that it has not had before."""
        self.edits += 1
        self.write(name, text.replace("EDIT", str(self.edits)))

    def sh(self, script: str) -> str:
        done = subprocess.run(["bash", "-c", script], cwd=self.root, env=self.variables,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)
        expect(done.returncode == 0, f"`{script}` ends with {done.returncode}: {done.stderr}")
        return done.stdout

    def track(self) -> None:
        """Puts all files under version control, as in a real project."""
        self.sh("git init -q && git add -A && git -c user.name=bench -c gc.auto=0"
                " -c user.email=bench@example.invalid commit -qm start")

    def ask(self, command: str) -> Any:
        return json.loads(self.sh(f"afid {command} --json"))

    def time(self, command: Sequence[str], status: int | None = 0) -> float:
        """Seconds of wall time. A status of None accepts any."""
        program = shutil.which(command[0]) or command[0]
        quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
        started = time.perf_counter()
        pid = os.posix_spawn(program, list(command), self.variables, file_actions=quiet,
                             setpgroup=0)
        with open(os.pidfd_open(pid)) as process:
            ended = False
            try:
                ended = bool(select.select([process], [], [], PATIENCE)[0])
                seconds = time.perf_counter() - started
            finally:
                if not ended:
                    os.killpg(pid, signal.SIGKILL)
        ending = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        expect(ended, f"{' '.join(command)} does not end within {PATIENCE} s")
        expect(status in (None, ending), f"{' '.join(command)} ends with {ending}")
        return seconds

    def settle(self) -> float:
        """Waits until the daemon has taken in and replayed all. Returns how long that took."""
        return self.time(["afid", "wait"])


@contextlib.contextmanager
def new_place() -> Iterator[Place]:
    with tempfile.TemporaryDirectory(prefix="afid-overhead.") as base:
        place = Place(Path(base).resolve())
        with contextlib.chdir(place.root):
            place.sh("afid daemon start")
            try:
                yield place
            finally:
                place.sh("afid daemon stop")
