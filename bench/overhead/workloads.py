"""Commands that are timed bare, under afid and under other monitors."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import programs
from figures import Comparison, Figure, added_ms, against_bare, ratio
from place import Broken, Place, expect

PEER_ROUNDS = 5  # the other monitors are slow, and far from any doubt
JASMIN_EXAMPLES = Path("/usr/share/doc/jasmin-sable/examples")


@dataclass
class Workload:
    what: str
    command: list[str]
    compare: Comparison
    bound: float
    rounds: int
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed
    feeder: list[str] = field(default_factory=list)  # stands in front of the monitor
    status: int = 0
    builds: bool = False


def empty(place: Place) -> Workload:
    place.write("empty.c", programs.EMPTY)
    place.sh("afid gcc -o empty empty.c")
    return Workload("an empty program", ["./empty"], added_ms, 2, 1000)


def compile_one(place: Place) -> Workload:
    source = programs.unit("one", 30)
    place.edit("one.c", source)
    return Workload("gcc -c of one file that was just edited", ["gcc", "-c", "one.c"], ratio, 1.10,
                    200, lambda: place.edit("one.c", source), builds=True)


def make(place: Place) -> Workload:
    for number in range(60):
        place.edit(f"part{number}.c", '#include "common.h"\n' + programs.unit(f"part{number}", 2)
                   + (programs.EMPTY if number == 0 else ""))
    place.write("Makefile", programs.MAKEFILE)

    def prepare() -> None:
        place.edit("common.h", "#define VERSION EDIT\n")
        place.sh("rm -f whole part*.o")

    prepare()
    return Workload("make -j2 of 60 small files", ["make", "-j2"], ratio, 1.08, 50, prepare,
                    builds=True)


def jasmin(place: Place) -> Workload:
    names = [Path(shutil.copy(path, place.root)).name for path in JASMIN_EXAMPLES.glob("*.j")]
    expect(bool(names), f"there are no examples in {JASMIN_EXAMPLES}")
    return Workload(f"Jasmin assembling its {len(names)} examples", ["jasmin", *sorted(names)],
                    ratio, 1.06, 100)


def python(place: Place) -> Workload:
    place.write("imports.py", programs.IMPORTS)
    return Workload("Python importing a dozen standard modules", ["/usr/bin/python3", "imports.py"],
                    ratio, 1.04, 400)


def tachyon(place: Place) -> Workload:
    place.write("scene.dat", programs.scene())
    command = ["tachyon-nox", "scene.dat", "-o", "image.tga", "-numthreads", "1"]
    side = str(round(512 * math.sqrt(5 / place.time(command))))
    return Workload("a ray tracer (tachyon) for 5 s", [*command, "-res", side, side], ratio, 1.01,
                    15)


def write_data(place: Place, files: int) -> None:
    for number in range(files):
        place.write(f"data/{number // 100}/{number}.txt", f"{number}\n")


def opens(place: Place) -> Workload:
    write_data(place, 50000)
    place.write("opener.c", programs.OPENER)
    place.sh("afid gcc -O2 -o opener opener.c")
    return Workload("50,000 opens, each of another project file",
                    ["./opener", "50000", "50000", "0"], ratio, 1.35, 50)


def pipe(place: Place) -> Workload:
    place.write("counter.c", programs.COUNTER)
    place.sh("afid gcc -O2 -o counter counter.c")
    return Workload("1 GB piped through stdin", ["./counter"], ratio, 1.25, 20,
                    feeder=["sh", "-c", 'head -c 1G /dev/zero | "$@"', "sh"])


def static(place: Place) -> Workload:
    write_data(place, 1000)
    place.write("opener.c", programs.OPENER)
    place.sh("afid gcc -O2 -static -o opener opener.c")
    rounds = round(10**8 / place.time(["./opener", "1", "0", str(10**8)]))
    return Workload("a static program: 1,000 opens, then 1 s of computing",
                    ["./opener", "1000", "1000", str(rounds)], ratio, 1.05, 20)


def crash(place: Place) -> Workload:
    place.write("reader.c", programs.READER)
    place.sh("afid gcc -g -o reader reader.c")
    names = [f"input{number}.txt" for number in range(16)]

    def prepare() -> None:
        for name in names:
            place.edit(name, "EDIT".ljust(1 << 16, "x"))

    return Workload("a crashing run with 1 MB of inputs in 16 files", ["./reader", *names],
                    added_ms, 20, 50, prepare, status=-11)


WORKLOADS = {"empty": empty, "compile": compile_one, "make": make, "jasmin": jasmin,
             "python": python, "tachyon": tachyon, "opens": opens, "pipe": pipe, "static": static,
             "crash": crash}


def peers_in(place: Place) -> dict[str, list[str]]:
    return {"strace": ["strace", "-f", "--seccomp-bpf", "-e", "trace=%file", "-o", "/dev/null"],
            "ReproZip": ["reprozip", "trace", "--overwrite", "--dont-identify-packages",
                         "--dont-find-inputs-outputs", "-d", str(place.base / "reprozip")]}


def time_once(place: Place, workload: Workload, monitor: list[str]) -> float:
    workload.prepare()
    seconds = place.time(workload.feeder + monitor + workload.command,
                         None if workload.status and monitor[1:] else workload.status)
    # What is left to the daemon must not slow the next run down, which may be a bare one.
    if monitor == ["afid"] and (workload.builds or workload.status):
        place.settle()
    return seconds


def check_recorded(place: Place, workload: Workload, runs: int) -> None:
    if workload.builds:
        revisions = {build["revision"] for build in place.ask("history")}
        expect(len(revisions) == runs, f"{runs} builds made {len(revisions)} revisions")
    faults = [(fault["state"], fault["occurrences"]) for fault in place.ask("list")]
    expect(faults == ([("open", runs)] if workload.status else []), f"the faults are {faults}")


def measure(place: Place, name: str, effort: float, with_peers: bool) -> Iterator[Figure]:
    workload = WORKLOADS[name](place)
    place.track()
    place.settle()
    peers = peers_in(place) if with_peers else {}
    monitors: dict[str, list[str]] = {"bare": [], "afid": ["afid"], **peers}
    times: dict[str, list[float]] = {monitor: [] for monitor in monitors}

    def run(monitor: str) -> None:
        try:
            times[monitor].append(time_once(place, workload, monitors[monitor]))
        except (Broken, FileNotFoundError):
            if monitor not in peers:
                raise
            del times[monitor]

    for monitor in list(times):
        run(monitor)
    for warm_up in times.values():
        warm_up.clear()
    rounds = max(3, round(workload.rounds * effort))
    stride = math.ceil(rounds / PEER_ROUNDS)
    for number in range(rounds):
        for monitor in list(times)[::-1 if number % 2 else 1]:
            if number % stride == 0 or monitor not in peers:
                run(monitor)
    check_recorded(place, workload, rounds + 1)
    remark, unit = "", "" if workload.compare is ratio else " ms"
    for peer in peers:
        values = list(map(workload.compare, times["bare"][::stride], times.get(peer, [])))
        remark += f"; {peer} {median(values):.2f}{unit}" if values else f"; {peer} does not work"
    yield against_bare(workload.what, times["bare"], times["afid"], workload.compare,
                       workload.bound, remark)
