"""Compares what afid made of a history with the known answer."""

import shlex
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from developer import Answer, Developer
from model import Bug, Tree
from travel import Journey, travel

Json = dict[str, Any]

MANY_HUNKS = 20
MAX_REBUILDS = 15  # to find one among that many


@dataclass
class Score:
    known: int = 0
    found: int = 0  # verified, and at the exact revisions
    false: int = 0
    patches: int = 0  # looked at: that of each fault whose newest triple was found
    exact_patches: int = 0
    journeys: list[Journey] = field(default_factory=list)
    is_sound: bool = True  # the history ran through, and met its targets besides the counts
    notes: list[str] = field(default_factory=list)

    def flaw(self, note: str) -> None:
        self.is_sound = False
        self.notes.append(note)


class Scorer:
    def __init__(self, developer: Developer, with_bundles: bool) -> None:
        self.with_bundles = with_bundles
        self.developer = developer
        self.machine = developer.machine
        self.score = Score(known=len(developer.answers))
        self.found: list[Answer] = []

    def total(self) -> Score:
        faults = [self.machine.ask(f"show {row['id']}") for row in self.machine.ask("list --all")]
        for fault in faults:
            for triple in fault["triples"] or []:
                if triple["resolution"] in ("fixed", "handled"):
                    self._judge(fault, triple)
        self.score.found = len(self.found)
        # A slow job is rightly no fault, but any other trap tests nothing unless there is one.
        if (not self.developer.answers and not any(bug.endless for bug in self.developer.met)
                and all(fault["state"] in ("pending", "unreproduced") for fault in faults)):
            self.score.flaw("the trap was not set: no fault was confirmed")
        if self.score.found < self.score.known or not self.score.is_sound:
            self.score.notes += [describe(fault) for fault in faults] or ["no fault is listed"]
        return self.score

    def _judge(self, fault: Json, triple: Json) -> None:
        is_newest = all(triple[key] == fault[key] for key in ("buggy_revision", "fixed_revision"))
        answer = next((answer for answer in self.developer.answers
                       if self._is_of(fault, answer.bug)
                       and triple["resolution"] == answer.bug.resolution
                       and self._is_at(fault, triple, answer, is_newest)), None)
        if answer is None:
            self.score.false += 1
            self.score.notes.append(
                f"false triple {triple['buggy_revision'][:8]}..{triple['fixed_revision'][:8]}, "
                f"{triple['resolution']}, verified: {triple['verified']}; {describe(fault)}")
        elif answer in self.found:
            self.score.notes.append(f"the same triple again: {describe(fault)}")
        elif not triple["verified"]:
            self.score.notes.append("the right triple, but not verified")
        else:
            self.found.append(answer)
            if is_newest:
                self._judge_patch(fault, answer)
            if is_newest and self.with_bundles:
                self.score.journeys.append(travel(self.machine, fault["id"]))
                if self.score.journeys[-1].trouble:
                    self.score.flaw(self.score.journeys[-1].trouble)

    def _is_of(self, fault: Json, bug: Bug) -> bool:
        """The bugs of one history differ in their arguments."""
        return len(self.developer.met) == 1 or any(
            case["argv"][-1] == shlex.split(bug.arguments)[-1] for case in fault["cases"])

    def _is_at(self, fault: Json, triple: Json, answer: Answer, is_newest: bool) -> bool:
        """Only the newest triple can be checked out. The others go by `afid history`."""
        if not is_newest:
            return bool(triple["buggy_revision"] == answer.buggy.revision
                        and triple["fixed_revision"] == answer.fixed.revision)
        return (self._read(self._checkout(fault, "buggy")) == answer.buggy.tree
                and self._read(self._checkout(fault, "fixed")) == answer.fixed.tree)

    def _judge_patch(self, fault: Json, answer: Answer) -> None:
        folder = self._checkout(fault, "buggy")
        applied = self.machine.attempt(
            f"afid patch {fault['id']} | "
            f"(cd {shlex.quote(str(folder))} && git init -q && git apply)")
        self.score.patches += 1
        patched, fix = self._read(folder), answer.bug.fix
        if applied.status == 0 and patched == fix.apply(answer.buggy.tree):
            self.score.exact_patches += 1
        elif applied.status == 0 and fix.new.encode() in patched[fix.path]:
            # afid keeps a hunk that changes what the program prints.
            self.score.notes.append(f"the patch of fault {fault['id']} has more than the fix")
        else:
            self.score.flaw(f"the patch of fault {fault['id']} lacks the fix {applied.text}")
        if len(self.developer.program.chores) >= MANY_HUNKS - 1:
            self._judge_effort(fault.get("isolation"))

    def _judge_effort(self, isolation: Json | None) -> None:
        if not isolation:
            self.score.flaw("the fix was not isolated")
            return
        self.score.notes.append(
            "{kept} of {hunks} hunks kept, in {rebuilds} rebuilds".format_map(isolation))
        if isolation["rebuilds"] > MAX_REBUILDS or not isolation["complete"]:
            self.score.flaw(f"isolating was not complete within {MAX_REBUILDS} rebuilds")

    def _checkout(self, fault: Json, side: str) -> Path:
        folder = tempfile.mkdtemp(prefix=side, dir=self.machine.base)
        self.machine.run(f"afid checkout {fault['id']} --{side} {shlex.quote(folder)}")
        return Path(folder)

    def _read(self, folder: Path) -> Tree:
        return {path: (folder / path).read_bytes() for path in self.developer.program.sources
                if (folder / path).exists()}


def describe(fault: Json) -> str:
    results = " ".join(verdict["result"] for verdict in fault["verdicts"])
    reasons = [fault.get("reason"), *(triple.get("reason") for triple in fault["triples"] or []),
               *(verdict.get("detail") for verdict in fault["verdicts"][-1:])]
    return "; ".join([f"fault {fault['id']} is {fault['state']}: {fault['summary']} [{results}]",
                      *filter(None, reasons)])
