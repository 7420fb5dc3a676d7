"""Which lines a fix touches, and how early a list of suspects names one."""

import difflib
import re
from collections.abc import Iterable

from model import Edit, Tree

Place = tuple[str, int]  # a path in the project, and a line from 1

_NO_CODE = re.compile(rb"\s*([{}];?)?\s*(//.*|/\*.*\*/\s*)?")


def lines_of_fix(buggy: Tree, fix: Edit) -> set[Place]:
    """Those that it changes or removes, and the nearest code on each side of an insertion."""
    before = buggy[fix.path].splitlines()
    after = fix.apply(buggy)[fix.path].splitlines()
    code = [index for index, line in enumerate(before) if not _NO_CODE.fullmatch(line)]
    touched: list[int] = []
    for verb, start, end, _, _ in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        if verb == "insert":
            touched += [index for index in code if index < start][-1:]
            touched += [index for index in code if index >= start][:1]
        elif verb != "equal":
            touched += range(start, end)
    return {(fix.path, index + 1) for index in touched}


def rank(suspects: Iterable[Place], truth: set[Place]) -> int | None:
    """Counts distinct lines, from 1."""
    return next((number for number, place in enumerate(dict.fromkeys(suspects), 1)
                 if place in truth), None)
