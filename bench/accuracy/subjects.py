"""The bugs that `causes` goes over, and how each is built and run."""

from dataclasses import dataclass, replace

from bugs import c, cxx, far, unseen
from histories.c import WITH_ASAN
from histories.cxx import CONFIGURE, CTEST, WITH_UBSAN
from model import Bug


@dataclass(frozen=True)
class Subject:
    name: str
    bug: Bug
    group: str  # "far", "others" or "unseen"
    configure: str = ""  # before the first build
    build: str | None = None  # in place of the program's
    run: str | None = None  # for the failing run
    spoils_samples: bool = False  # it fails on any ordinary input

    @property
    def scenes(self) -> list[str]:
        return ["cold"] if self.group == "unseen" else ["cold", "warm"]


def _subject(name: str, bug: Bug, group: str) -> Subject:
    usual = Subject(name, bug, group, CONFIGURE if bug.program is cxx.STOCK else "")
    for special in [
            replace(usual, bug=c.NO_ROOM_FOR_NUL, build=WITH_ASAN, spoils_samples=True),
            replace(usual, bug=c.RIGHT_TO_LEFT_IN_TEST, run="make check"),
            replace(usual, bug=cxx.DANGLING_ITEM,
                    configure=f"{CONFIGURE} -DCMAKE_CXX_FLAGS=-fsanitize=address"),
            replace(usual, bug=cxx.DELIVERY_OVERWRITES, run=CTEST),
            replace(usual, bug=cxx.NARROW_TOTAL, build=WITH_UBSAN)]:
        if special.bug is bug:
            return special
    return usual


def gather() -> tuple[dict[str, Subject], dict[str, str]]:
    """By name: the subjects, and why each other bug is left out."""
    subjects, left_out = {}, {}
    for prefix, module, group in [("c", c, "others"), ("cxx", cxx, "others"), ("far", far, "far"),
                                  ("unseen", unseen, "unseen")]:
        for variable, bug in vars(module).items():
            if not isinstance(bug, Bug):
                continue
            name = f"{prefix}-{variable.lower().replace('_', '-')}"
            if bug.sometimes:
                left_out[name] = "it depends on chance"
            elif bug is c.TRIAL_DIVISION:
                left_out[name] = "no bug, only a slow job"
            else:
                subjects[name] = _subject(name, bug, group)
    return subjects, left_out
