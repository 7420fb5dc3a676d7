"""The verbs of a history. Each checks what it claims, and `fix` notes the known answer."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from machine import Ending, Machine, serving
from model import BrokenHistory, Bug, Edit, Tree

TRIES = 300  # to meet a bug that depends on chance
CLEAN_RUNS = 60  # to show that such a bug is gone
INTERRUPT_AFTER = 4  # seconds


@dataclass(frozen=True)
class Build:
    tree: Tree
    revision: str | None  # as `afid history` gave it, if the daemon was keeping up


@dataclass(frozen=True)
class Answer:
    bug: Bug
    buggy: Build
    fixed: Build


class Developer:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.answers: list[Answer] = []
        self.met: list[Bug] = []  # seen to fail
        self.builds: list[Build] = []
        self._open: list[Bug] = []
        self._waits = True

    def start(self, *bugs: Bug, build: str | None = None, run: str | None = None,
              git: bool = True, clean: bool = False) -> None:
        """Writes the program, with the bugs unless it is to be `clean`, and builds nothing."""
        self.program = bugs[0].program
        self.build_command = self.program.build if build is None else build
        self.run_command = run or self.program.run
        self._chores = list(self.program.chores)
        self._write(self.program.sources)
        for bug in bugs:
            self._write(bug.inputs)
            if not clean:
                self.edit(bug.fix.reverse())
        if git:
            self.shell("git init -q && git add " + " ".join(self.program.sources))
            self.commit("Start")

    def shell(self, command: str) -> None:
        """Runs a command without afid."""
        self._let_the_clock_tick()
        self.machine.run(command)

    def commit(self, message: str) -> None:
        self.shell(f"git commit -qam '{message}'")

    def edit(self, *edits: Edit) -> None:
        for edit in edits:
            self._write({edit.path: edit.apply(self.tree())[edit.path]})

    def tidy(self, count: int = 1) -> None:
        """Makes the next of the program's unrelated edits."""
        for _ in range(count):
            self.edit(self._chores.pop(0))

    def build(self, command: str | None = None) -> None:
        """Builds under afid. For a script, that is just to leave it saved for a moment."""
        if command or self.build_command:
            self.machine.run(self.machine.wrap(command or self.build_command))
        self._note_build()

    def build_with_typo(self, typo: Edit) -> None:
        self.edit(typo)
        if self.machine.attempt(self.machine.wrap(self.build_command)).status == 0:
            raise BrokenHistory("the typo compiles")
        self.edit(typo.reverse())

    def work(self, builds: int = 1) -> None:
        """Builds after an unrelated edit, which leaves each open bug in."""
        for _ in range(builds):
            self.tidy()
            self.build()
            if self.machine.bare:
                for bug in self._open:
                    self._see_failure(bug)

    def run_samples(self, spoiled_by: Bug | None = None) -> None:
        """Runs the program's ordinary commands. They pass, unless a bug fails every run."""
        for arguments, files in self.program.samples.items():
            self._write({name: content for name, content in files.items()
                         if not (self.machine.root / name).exists()})
            command = "exec " + self.machine.wrap(f"{self.program.run} {arguments}")
            if not spoiled_by:
                self.machine.run(command)
            elif not self._shows(spoiled_by, self.machine.attempt(command)):
                raise BrokenHistory(f"`{command}` shows no {spoiled_by.symptom}")

    def meet(self, bug: Bug) -> None:
        """Runs into the bug."""
        self._see_failure(bug)
        self.met += [bug] if bug not in self.met else []
        self._open += [bug] if bug not in self._open else []
        self._note_build()

    def fix(self, *bugs: Bug, chores: int = 2) -> None:
        """Fixes the bugs and makes unrelated edits, all in one build.

        The build before it must have remade the failing program, or it is no verdict on the bug.
        """
        buggy = self.builds[-1]
        self.edit(*(bug.fix for bug in bugs))
        self.tidy(chores)
        self.build()
        for bug in bugs:
            self._open.remove(bug)
            self.answers.append(Answer(bug, buggy, self.builds[-1]))
            if self.machine.bare:
                self._see_fix(bug)

    def debug(self, bug: Bug, builds: int = 1, chores: int = 2) -> None:
        """The usual course: builds before the failure, before the fix, and after it."""
        self.build()
        self.meet(bug)
        self.work(builds)
        self.fix(bug, chores=chores)
        self.work()

    def be_fooled(self, bug: Bug, run: str | None = None, status: int = 0) -> None:
        """Runs what failed before, and sees no failure, though nothing was fixed."""
        for _ in range(TRIES if bug.sometimes else 1):
            ending = self._try(bug, run, patient=True)
            if ending.status == status and not self._shows(bug, ending):
                self.machine.settle()
                return
        raise BrokenHistory(f"the trap does not tempt: {ending.text[-400:]}")

    @contextlib.contextmanager
    def in_a_hurry(self) -> Iterator[None]:
        """Builds come while the daemon gets no turn."""
        self._waits = False
        with self.machine.daemon_paused():
            yield
        self._waits = True

    def tree(self) -> Tree:
        return {path: (self.machine.root / path).read_bytes() for path in self.program.sources}

    def _let_the_clock_tick(self) -> None:
        """make overlooks an edit that has the time stamp of the last build."""
        time.sleep(0.02)

    def _write(self, files: Tree) -> None:
        self._let_the_clock_tick()
        for name, content in files.items():
            path = self.machine.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _note_build(self) -> None:
        rows = []
        if self._waits and not self.machine.bare:
            self.machine.settle()
            rows = self.machine.ask("history")
        self.builds.append(Build(self.tree(), rows[-1]["revision"] if rows else None))

    def _try(self, bug: Bug, run: str | None = None, patient: bool = False) -> Ending:
        with serving(bug.reply) as port:
            command = self.machine.wrap(
                f"{run or self.run_command} {bug.arguments.format(port=port)}",
                f"--expect {bug.expected}" if bug.expected else "")
            if bug.endless and not patient:
                return self.machine.attempt(f"exec {command}", INTERRUPT_AFTER)
            return self.machine.attempt(f"exec {command}")

    def _shows(self, bug: Bug, ending: Ending) -> bool:
        wrong = ending.stdout != bug.inputs[bug.expected] if bug.expected else ending.status != 0
        return wrong and bug.symptom in ending.text

    def _see_failure(self, bug: Bug) -> None:
        for _ in range(TRIES if bug.sometimes else 1):
            ending = self._try(bug)
            if self._shows(bug, ending):
                return
        raise BrokenHistory(f"no {bug.symptom}, but status {ending.status}: {ending.text[-400:]}")

    def _see_fix(self, bug: Bug) -> None:
        for _ in range(CLEAN_RUNS if bug.sometimes else 1):
            ending = self._try(bug)
            if (ending.status != (1 if bug.resolution == "handled" else 0)
                    or self._shows(bug, ending)
                    or bug.expected and ending.stdout != bug.inputs[bug.expected]):
                raise BrokenHistory(f"the fix does not work: {ending.text[-400:]}")


Script = Callable[[Developer], None]
HISTORIES: dict[str, Script] = {}


def history(script: Script) -> Script:
    """Adds a history, named after its function. One that never calls `fix` is a trap."""
    HISTORIES[script.__name__.replace("_", "-")] = script
    return script
