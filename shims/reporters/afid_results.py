"""What the reporters for Python share. lib/lang/result_lines.h describes what they write."""

import json
import os
import traceback
from types import TracebackType
from typing import Any, Dict, Optional, Set

Line = Dict[str, Any]

MAX_MESSAGE = 8000  # characters
HEADER = "Traceback (most recent call last):\n"


def take_folder() -> str:
    """Removes the variable, so that a suite which a test starts reports nothing."""
    return os.environ.pop("AFID_TEST_FOLDER", "")


def read_selection(folder: str) -> Optional[Set[str]]:
    if not os.path.exists(f"{folder}/only.json"):
        return None
    with open(f"{folder}/only.json", encoding="utf-8") as file:
        return set(json.load(file))


def is_framework(place: TracebackType) -> bool:
    package = str(place.tb_frame.f_globals.get("__name__")).split(".")[0]
    return package in ("_pytest", "pluggy", "importlib", "unittest", "doctest")


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:MAX_MESSAGE]
    except Exception:
        return type(error).__name__


def as_own_part(part: str) -> str:
    """A message may quote the traceback of a child, which must not be read as the test's."""
    if part.lstrip(" +|") in (HEADER, "Exception Group " + HEADER):
        return part
    part = part if len(part) <= MAX_MESSAGE else part[:MAX_MESSAGE] + "\n"
    return part.replace(HEADER, HEADER.replace(":", ""))


def describe(error: BaseException, is_check: bool) -> Line:
    """The members of a failed test's line. The framework's frames are left out at both ends."""
    places = []
    place = error.__traceback__
    while place:
        places.append(place)
        place = place.tb_next
    own = [index for index, place in enumerate(places) if not is_framework(place)] or [0]
    report = traceback.TracebackException(type(error), error, places[own[0]] if places else None)
    del report.stack[own[-1] - own[0] + 1:]
    line: Line = {"report": "".join(map(as_own_part, report.format()))}
    if is_check:
        line.update(check=True, message=message_of(error))
    return line


class ResultFile:
    def __init__(self, folder: str) -> None:
        self.path = f"{folder}/results.jsonl"
        # Tests replace such functions with mocks.
        self.open_path, self.status_of, self.write_bytes = os.open, os.fstat, os.write
        self.encode = json.JSONEncoder(ensure_ascii=False).encode
        self.open()
        self.write({"event": "begin"})

    def open(self) -> None:
        self.file = self.open_path(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.status = self.status_of(self.file)

    def is_open(self) -> bool:
        """A test may close all descriptors, and another file may then get this number."""
        try:
            now = self.status_of(self.file)
        except OSError:
            return False
        return (now.st_dev, now.st_ino) == (self.status.st_dev, self.status.st_ino)

    def write(self, line: Line) -> None:
        if not self.is_open():
            self.open()
        self.write_bytes(self.file, (self.encode(line) + "\n").encode(errors="replace"))
