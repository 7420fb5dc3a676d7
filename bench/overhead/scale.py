"""How afid's costs grow. Each function measures at one size, which is 1 or a tenth."""

import contextlib
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import programs
import suites
import workloads
from figures import Figure, added_ms, against_bare, ratio
from place import Place, expect, megabytes

BUILD = ["afid", "gcc", "-g", "-o", "faulty", "faulty.c"]
MB = 1 << 20


def processor_ms(pid: int) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def idle_daemon(place: Place, after: str) -> Iterator[Figure]:
    place.sh("afid wait --all")
    pid = place.ask("daemon status")["pid"]
    time.sleep(5)
    before = processor_ms(pid)
    time.sleep(5)
    yield Figure(f"idle daemon after {after}: CPU in 5 s", processor_ms(pid) - before, "ms", 0)
    yield Figure(f"idle daemon after {after}: memory", megabytes(pid, "VmRSS"), "MB", 25)


def tree(place: Place, size: float) -> Iterator[Figure]:
    files = round(50000 * size)
    workloads.write_data(place, files)
    workload = workloads.compile_one(place)
    place.track()
    place.time(["afid", *workload.command])
    yield Figure(f"{files:,} files: first revision", place.settle(), "s")
    place.sh("afid wait --all; sync")
    bare, wrapped, committed = [], [], []
    for _ in range(40):
        bare.append(workloads.time_once(place, workload, []))
        workload.prepare()
        wrapped.append(place.time(["afid", *workload.command]))
        committed.append(place.settle())
    workloads.check_recorded(place, workload, 41)
    yield against_bare(f"{files:,} files: added to a rebuild of one", bare, wrapped, added_ms, 10)
    yield Figure(f"{files:,} files: its revision is committed", median(committed) * 1000, "ms", 300)
    yield from idle_daemon(place, f"{files:,} files")


def open_cases(place: Place, count: int, rounds: int = 0) -> None:
    place.edit("faulty.c", programs.faulty(count, rounds=rounds))
    place.time(BUILD)
    place.sh(f"for n in $(seq 0 {count - 1}); do afid ./faulty $n; done; afid wait")
    expect_states(place, "open", count)


def expect_states(place: Place, state: str, count: int) -> None:
    states = [fault["state"] for fault in place.ask("list")]
    expect(states == [state] * count, f"{states.count(state)} of {count} faults are {state}")


def time_to_verdicts(place: Place, source: str | None) -> float:
    if source:
        place.edit("faulty.c", source)
    place.time(BUILD)
    return place.settle()


def one_case(place: Place, size: float) -> Iterator[Figure]:
    del size
    open_cases(place, 1)
    failing = [time_to_verdicts(place, programs.faulty(1)) for _ in range(21)]
    yield Figure("1 case: from the build to the verdict `fail`", median(failing) * 1000, "ms", 100)
    passing = []
    for _ in range(11):
        passing.append(time_to_verdicts(place, programs.faulty(1, is_fixed=True)))
        expect_states(place, "fixed", 1)
        place.sh("afid wait --all")
        time_to_verdicts(place, programs.faulty(1))
    yield Figure("1 case: from the build to `fixed`", median(passing) * 1000, "ms", 100)


def many_cases(place: Place, size: float) -> Iterator[Figure]:
    count = round(200 * size)
    open_cases(place, count)
    failing = [time_to_verdicts(place, programs.faulty(count)) for _ in range(3)]
    yield Figure(f"{count} cases: from the build to all verdicts", median(failing), "s", 5)
    yield Figure(f"{count} cases: if the code is as it was", time_to_verdicts(place, None), "s")
    expect(len(place.ask("show 1")["verdicts"]) == 5, "a build has no verdict")
    yield from idle_daemon(place, f"{count} cases")
    yield Figure(f"{count} cases: if the build fixes all of them",
                 time_to_verdicts(place, programs.faulty(count, is_fixed=True)), "s")
    expect_states(place, "fixed", count)


def long_open(place: Place, size: float) -> Iterator[Figure]:
    builds = round(200 * size)
    open_cases(place, 1)
    for _ in range(builds):
        place.edit("faulty.c", programs.faulty(1))
        place.time(BUILD)
        time.sleep(0.2)
    yield Figure(f"a case that stays open for {builds} builds, 0.2 s apart",
                 len(place.ask("show")["verdicts"]) - 1, "replays")


def busy_daemon(place: Place, size: float) -> Iterator[Figure]:
    count, rounds = round(20 * size), 5 * 10**7
    open_cases(place, count, rounds)
    for workload, runs in (workloads.compile_one(place), 100), (workloads.make(place), 20):
        bare, wrapped = [], []
        for _ in range(runs):
            bare.append(workloads.time_once(place, workload, []))
            workload.prepare()
            place.edit("faulty.c", programs.faulty(count, rounds=rounds))
            place.time(BUILD)
            time.sleep(0.05)  # for the replays to get going
            wrapped.append(place.time(["afid", *workload.command]))
            place.settle()
        yield against_bare(f"{count} slow replays waiting: {' '.join(workload.command)}", bare,
                           wrapped, ratio, workload.bound)


def wrapper(place: Place, size: float) -> Iterator[Figure]:
    amount = round(1024 * size)
    # The command looks at its parent once all has passed through.
    peak = place.sh(f"head -c {amount}M /dev/zero | afid sh -c 'cat; grep VmHWM /proc/$PPID/status"
                    " >peak' >/dev/null; cat peak").split()[1]
    yield Figure(f"the wrapper's peak memory, {amount} MB piped", int(peak) / 1024, "MB", 5)


def disk_megabytes(path: Path) -> float:
    return int(subprocess.check_output(["du", "-sB1", path]).split()[0]) / MB


def history(place: Place, size: float) -> Iterator[Figure]:
    revisions = round(1000 * size)
    texts = [[f"int value{line} = 0x{os.urandom(4).hex()}; /* line {line} of {number} */\n"
              for line in range(1100)] for number in range(100)]
    for number, lines in enumerate(texts):
        place.write(f"file{number}.c", "".join(lines))
    tree_size = sum(path.stat().st_size for path in place.root.iterdir()) / MB
    place.track()
    for number in range(revisions):
        lines = texts[number % len(texts)]
        lines[number] = f"int changed{number};\n"
        place.write(f"file{number % len(texts)}.c", "".join(lines))
        place.time(["afid", "gcc", "-c", "-o", "out.o", f"file{number % len(texts)}.c"])
    place.sh("afid wait && afid gc")
    expect(len({build["revision"] for build in place.ask("history")}) == revisions,
           "revisions are missing")
    yield Figure(f"{revisions:,} revisions of a {tree_size:.1f} MB tree, packed",
                 disk_megabytes(place.home / "histories"), "MB", 10,
                 f"all of AFID_HOME: {disk_megabytes(place.home):.1f} MB")


def multiply(store: sqlite3.Connection, table: str, changes: dict[str, str], copies: int) -> None:
    """Copies the table's rows. `changes` gives columns other values, by the number n of a copy."""
    columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
    store.execute(f"WITH RECURSIVE copy (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copy"
                  f" WHERE n < {copies}) INSERT INTO {table}"
                  f" SELECT {', '.join(changes.get(name, name) for name in columns)}"
                  f" FROM {table}, copy")


def listing(place: Place, size: float) -> Iterator[Figure]:
    """Ten faults are real, eight of them fixed, and the rest are copies of their rows."""
    count = round(10000 * size)
    open_cases(place, 10)
    time_to_verdicts(place, programs.faulty(10).replace("return *p;", "return p && *p;", 8))
    place.sh("afid wait --all && afid daemon stop")
    with contextlib.closing(sqlite3.connect(place.home / "store.db")) as store, store:
        copies = count // 10 - 1
        multiply(store, "faults", {"id": "id + 10 * n", "number": "number + 10 * n",
                                   "signature": "signature || n"}, copies)
        multiply(store, "cases", {"id": "id + 10 * n", "fault": "fault + 10 * n"}, copies)
        multiply(store, "fixes", {"fault": "fault + 10 * n", "number": "number + 10 * n"}, copies)
        for table in "verdicts", "proofs", "places":
            multiply(store, table, {"test": "test + 10 * n"}, copies)
    pid = place.ask("daemon start")["pid"]
    spent = -1.0
    while spent != (spent := processor_ms(pid)):
        time.sleep(0.5)
    expect([fault["id"] for fault in place.ask("list")] == list(range(1, count + 1)),
           "faults are missing")
    for command in ["afid", "list"], ["afid", "list", "--json"]:
        yield Figure(f"{' '.join(command)} over {count:,} faults",
                     median(place.time(command) for _ in range(11)) * 1000, "ms", 100)
    yield from idle_daemon(place, f"{count:,} faults")


SCALES = {"tree": tree, "one-case": one_case, "many-cases": many_cases, "long-open": long_open,
          "busy-daemon": busy_daemon, "wrapper": wrapper, "history": history, "list": listing,
          "suite": suites.measure}
WITHOUT_SIZE = {"one-case"}
