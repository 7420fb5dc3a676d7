"""Plays a bug's cold and warm scene, and notes what afid answers."""

import json
import os
import shlex
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from developer import Developer
from machine import Machine
from model import BrokenHistory
from ranking import lines_of_fix, rank
from subjects import Subject

CHORES = 3  # that come in with the bug


@dataclass
class Findings:
    subject: Subject
    figures: dict[str, float] = field(default_factory=dict)  # by column; a miss has none
    refused: set[str] = field(default_factory=set)  # columns
    notes: list[str] = field(default_factory=list)
    is_sound: bool = True

    def flaw(self, note: str) -> None:
        self.is_sound = False
        self.notes.append(note)


class Scene:
    def __init__(self, name: str, machine: Machine, findings: Findings) -> None:
        self.name = name
        self.machine = machine
        self.findings = findings
        self.subject = findings.subject
        self.bug = findings.subject.bug
        self.developer = Developer(machine)

    def cold(self) -> None:
        self._start(clean=False)
        self.developer.meet(self.bug)
        if not self.machine.bare:
            self._locate()
            shown = self._ask("show --json", "stack")
            self._rank("stack", shown and shown["frames"])
        self.developer.fix(self.bug, chores=0)
        if not self.machine.bare:
            self.machine.settle("--all")
            self._minimize()
            self._export()

    def warm(self) -> None:
        self._start(clean=True)
        self.developer.run_samples()
        self.developer.edit(self.bug.fix.reverse())
        self.developer.tidy(CHORES)
        self.developer.build()
        self.developer.run_samples(self.bug if self.subject.spoils_samples else None)
        self.developer.meet(self.bug)
        if self.machine.bare:
            self.developer.fix(self.bug, chores=0)
        else:
            self._locate()

    def _start(self, clean: bool) -> None:
        self.developer.start(self.bug, build=self.subject.build, run=self.subject.run, clean=clean)
        if self.subject.configure:
            self.developer.build(self.subject.configure)
        self.developer.build()

    def _ask(self, command: str, *columns: str, timed: str = "") -> Any:
        """The JSON that afid prints, or None if it refuses, which leaves the columns empty."""
        started = time.monotonic()
        ending = self.machine.attempt(f"afid {command}")
        if ending.status != 0:
            self.findings.refused.update(columns)
            self.findings.notes.append(
                f"{self.name}: {command.split()[0]} refused: {ending.text[-400:]}")
            return None
        if timed:
            figures = self.findings.figures
            figures[timed] = max(figures.get(timed, 0), time.monotonic() - started)
        return json.loads(ending.stdout)

    def _rank(self, column: str, rows: list[dict[str, Any]] | None) -> None:
        root = self.machine.root
        found = rank([(os.path.relpath(root / row["file"], root), row["line"])
                      for row in rows or [] if row["file"] and row["line"]],
                     lines_of_fix(self.developer.tree(), self.bug.fix))
        if found:
            self.findings.figures[column] = found

    def _locate(self) -> None:
        self.machine.settle()
        self._rank(self.name, self._ask("locate --json", self.name, timed="loc s"))

    def _minimize(self) -> None:
        answer = self._ask("minimize --json", "after", timed="min s")
        if answer is not None:
            self.findings.figures.update(before=answer["size_before"], after=answer["size_after"],
                                         replays=answer["replays"])
            if not answer["complete"]:
                self.findings.notes.append("minimize stopped early")

    def _export(self) -> None:
        bundle = shlex.quote(str(self.machine.base / "bundle.tar.zst"))
        answer = self._ask(f"export --anonymize -o {bundle} --json", "left")
        if answer is None:
            return
        ending = self.machine.attempt(f"afid verify {bundle}")
        if ending.status == 0:
            self.findings.figures["left"] = answer["anonymized"]["remaining_bytes"]
        else:
            self.findings.refused.add("left")
            self.findings.flaw(f"{self.name}: verify refused: {ending.text[-400:]}")


def play(subject: Subject, bare: bool, keep: bool) -> Findings:
    findings = Findings(subject)
    scripts = {"cold": Scene.cold, "warm": Scene.warm}
    for name in subject.scenes:
        base = Path(tempfile.mkdtemp(prefix=f"afid-{subject.name}-{name}.")).resolve()
        machine = Machine(base, bare)
        try:
            scripts[name](Scene(name, machine, findings))
        except BrokenHistory as error:
            findings.flaw(f"{name}: broken: {error}")
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            findings.flaw(f"{name}: an answer has the wrong form: {error!r}")
        finally:
            machine.close()
        if keep:
            findings.notes.append(f"{name}: kept in {base}")
        else:
            machine.erase()
    return findings
