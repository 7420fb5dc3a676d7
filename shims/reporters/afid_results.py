"""What the reporters for Python share. lib/lang/result_lines.h describes what they write."""

import json
import os
import traceback
from types import TracebackType
from typing import Any, Dict, Optional, Set

Line = Dict[str, Any]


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
    return package in ("_pytest", "pluggy", "importlib", "unittest")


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
    line: Line = {"report": "".join(report.format())}
    if is_check:
        line.update(check=True, message=str(error))
    return line


class ResultFile:
    def __init__(self, folder: str) -> None:
        self.file = os.open(f"{folder}/results.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        # Tests replace such functions with mocks.
        self.write_bytes, self.encode = os.write, json.JSONEncoder(ensure_ascii=False).encode
        self.write({"event": "begin"})

    def write(self, line: Line) -> None:
        self.write_bytes(self.file, (self.encode(line) + "\n").encode(errors="replace"))
