"""What it costs to judge a build, and to verify its fixes, if a tenth of a suite fails."""

from collections.abc import Iterator
from statistics import median

from figures import Figure
from place import Place, expect, megabytes

PYTEST = ["python3", "-m", "pytest", "-q", "--tb=line"]
TESTS_IN_FILE = 100
ROUNDS = 3


def write_code(place: Place, fixed: int) -> None:
    """Of the tests whose number ends in 0, the first `fixed` pass."""
    place.edit("doubling.py", "# EDIT\ndef double(n):\n"
               f"    return 2 * n + (n % 10 == 0 and n >= {10 * fixed})\n")


def write_tests(place: Place, count: int) -> None:
    for first in range(0, count, TESTS_IN_FILE):
        place.write(f"test_from_{first}.py", "from doubling import double\n" + "".join(
            f"def test_{n}():\n    assert double({n}) == {2 * n}\n"
            for n in range(first, first + TESTS_IN_FILE)))


def judge_build(place: Place, fixed: int) -> float:
    """The time from saving a file to all verdicts, as a ratio to the bare run before it. The daemon
    is stopped for that run, since it may be verifying."""
    place.sh("afid daemon stop")
    bare = place.time(PYTEST, status=1)
    place.sh("afid daemon start")
    write_code(place, fixed)
    return place.settle() / bare


def expect_open(place: Place, count: int) -> None:
    states = [fault["state"] for fault in place.ask("list")]
    expect(states.count("open") == count, f"{states.count('open')} faults are open, not {count}")


def measure(place: Place, size: float) -> Iterator[Figure]:
    failing = round(1000 * size)
    what = f"{failing:,} of {10 * failing:,} tests fail"
    write_tests(place, 10 * failing)
    write_code(place, 0)
    place.track()
    place.time(PYTEST, status=1)
    bare = place.time(PYTEST, status=1)
    yield Figure(f"{what}: a bare run", bare, "s")
    place.time(["afid", *PYTEST], status=1)
    yield Figure(f"{what}: until all are faults, to bare", place.settle() / bare, "", 3)
    expect_open(place, failing)
    yield Figure(f"{what}: verdicts if they still fail",
                 median(judge_build(place, 0) for _ in range(ROUNDS)), "", 3)
    yield Figure(f"{what}: the daemon's peak memory",
                 megabytes(place.ask("daemon status")["pid"], "VmHWM"), "MB")
    yield Figure(f"{what}: verdicts if one is fixed", judge_build(place, 1), "", 3)
    expect_open(place, failing - 1)
    yield Figure(f"{what}: verdicts if all are fixed", judge_build(place, failing), "", 3)
    expect_open(place, 0)
    yield Figure(f"{what}: `afid wait --all` after that, to bare",
                 place.time(["afid", "wait", "--all"]) / bare, "")
    expect(all(fault["verified"] for fault in place.ask("list")), "a fix is not verified")
