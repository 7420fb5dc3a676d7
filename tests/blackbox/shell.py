"""A person at a terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios

PROMPT = "<ready>"


class Shell:
    def __init__(self, folder, env, command=()):
        self.master, slave = pty.openpty()
        self.resize(31, 97)
        self.seen = ""
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *(command or ["bash", "--norc", "--noediting"]), "-i"], cwd=folder,
            stdin=slave, stdout=slave, stderr=slave,
            env={**env, "PS1": PROMPT, "TERM": "xterm", "HISTFILE": ""})
        os.close(slave)
        self.until(PROMPT)

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.master, keys.encode())

    def until(self, pattern):
        """What the terminal shows up to the end of the pattern."""
        while not (match := re.search(pattern, self.seen)):
            assert select.select([self.master], [], [], 60)[0], (pattern, self.seen)
            self.seen += os.read(self.master, 65536).decode(errors="replace")
        shown, self.seen = self.seen[:match.end()], self.seen[match.end():]
        return shown

    def shows_soon(self, pattern):
        """Whether the pattern is there once the terminal has been quiet for a moment."""
        while select.select([self.master], [], [], 0.2)[0]:
            self.seen += os.read(self.master, 65536).decode(errors="replace")
        return re.search(pattern, self.seen)

    def resume(self):
        """Types fg. A reader that has not stopped yet would take that for its own input."""
        awake = ["pgrep", "-s", str(self.process.pid), "-r", "R,S,D", "-x", "actor"]
        while subprocess.run(awake, capture_output=True).stdout:
            pass
        self.type("fg\n")

    def talk(self, command, *steps):
        """Runs a command. Each step is a pattern to wait for, and keys or a deed for then."""
        self.type(command + "\n")
        self.until("\n")
        shown = ""
        for pattern, keys in steps:
            shown += self.until(pattern)
            keys(self) if callable(keys) else self.type(keys)
        return shown + self.until(PROMPT)

    def close(self):
        os.close(self.master)
        self.process.wait(timeout=60)
