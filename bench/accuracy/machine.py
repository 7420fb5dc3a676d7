"""A scratch home with one project folder, in which commands run with or without afid."""

import contextlib
import json
import os
import shutil
import signal
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model import BrokenHistory

PATIENCE = 900  # seconds, for any one command


@dataclass(frozen=True)
class Ending:
    status: int  # negative for a signal
    stdout: bytes
    text: str  # both streams, and the name of the signal


class Machine:
    def __init__(self, base: Path, bare: bool) -> None:
        self.base = base
        self.bare = bare
        self.root = base / "project"
        self.root.mkdir()
        (base / "home").mkdir()
        (base / "home/.gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.invalid\n[init]\ndefaultBranch = main\n")
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(base / "home"),
            "AFID_HOME": str(base / "state"),
            "AFID_ENGINE": os.environ.get("AFID_ENGINE", "auto"),
            "LANG": "C.UTF-8",
            # Python would run stale bytecode after two edits within a second.
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def attempt(self, command: str, interrupt_after: float = PATIENCE) -> Ending:
        """Runs a shell command, and presses Ctrl-C if it takes too long."""
        with subprocess.Popen([shutil.which("bash") or "bash", "-c", command], cwd=self.root,
                              env=self.variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, start_new_session=True) as process:
            try:
                stdout, stderr = process.communicate(timeout=interrupt_after)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGINT)
                stdout, stderr = process.communicate()
        text = (stdout + stderr).decode(errors="replace")
        if process.returncode < 0:
            text += signal.Signals(-process.returncode).name
        return Ending(process.returncode, stdout, text)

    def run(self, command: str) -> bytes:
        ending = self.attempt(command)
        if ending.status != 0:
            raise BrokenHistory(f"`{command}` ended with {ending.status}: {ending.text[-400:]}")
        return ending.stdout

    def wrap(self, command: str, options: str = "") -> str:
        """Puts afid before each part of `a && b`."""
        prefix = "" if self.bare else f"afid {options} "
        return " && ".join(prefix + part for part in command.split(" && "))

    def ask(self, command: str) -> Any:
        return json.loads(self.run(f"afid {command} --json"))

    def settle(self, options: str = "") -> None:
        if not self.bare:
            self.run(f"afid wait {options} --timeout {PATIENCE - 10}")

    @contextlib.contextmanager
    def daemon_paused(self) -> Iterator[None]:
        if self.bare:
            yield
            return
        pid = self.ask("daemon status")["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def close(self) -> None:
        if not self.bare:
            self.run("afid daemon stop")

    def erase(self) -> None:
        subprocess.run(["chmod", "-R", "u+rwX", self.base], check=True)
        shutil.rmtree(self.base)


@contextlib.contextmanager
def serving(reply: bytes) -> Iterator[int]:
    """A loopback port at which each request gets the reply, or 0 if there is none."""
    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            self.request.recv(4096)
            self.request.sendall(reply)

    if not reply:
        yield 0
        return
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
