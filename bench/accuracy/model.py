"""What histories are made of: correct programs, bugs to put into them, and unrelated edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

Tree = Mapping[str, bytes]


class BrokenHistory(Exception):
    """A history did not go as its script says."""


@dataclass(frozen=True)
class Edit:
    """Replaces the only occurrence of `old` in a file."""

    path: str
    old: str
    new: str

    def reverse(self) -> "Edit":
        return Edit(self.path, self.new, self.old)

    def apply(self, tree: Tree) -> Tree:
        count = tree[self.path].count(self.old.encode())
        if count != 1:
            raise BrokenHistory(f"{self.path} has {self.old!r} {count} times")
        return {**tree, self.path: tree[self.path].replace(self.old.encode(), self.new.encode())}


@dataclass(frozen=True)
class Program:
    """Sources with no known bug."""

    sources: Tree
    build: str  # empty for a script
    run: str
    chores: tuple[Edit, ...] = ()  # edits that neither cause nor fix a bug, in any order
    # Ordinary commands that pass with and without each bug: their arguments, and the files named.
    samples: Mapping[str, Tree] = field(default_factory=dict)


@dataclass(frozen=True)
class Bug:
    """Undoing `fix` in the program puts the bug in."""

    program: Program
    fix: Edit
    symptom: str  # in what a failing run prints, or the name of the signal that ends it
    arguments: str = ""  # for a shell; {port} is where `reply` is served
    inputs: Mapping[str, bytes] = field(default_factory=dict)
    resolution: str = "fixed"
    expected: str = ""  # the input that holds the right stdout
    reply: bytes = b""
    sometimes: bool = False  # it depends on chance
    endless: bool = False  # the developer interrupts it


def sources(name: str) -> Tree:
    """The files below programs/NAME."""
    folder = Path(__file__).parent / "programs" / name
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in sorted(folder.rglob("*")) if path.is_file()}
