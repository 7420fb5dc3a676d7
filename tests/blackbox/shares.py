"""Chooses which tests run under sanitizers, on disk and under the second engine; reports the rest.

| variable              | meaning                                                                 |
| --------------------- | ----------------------------------------------------------------------- |
| AFID_TEST_SEED        | chooses the shares; tools/test gives the commit's hash                  |
| AFID_SANITIZED_PREFIX | a sanitized afid, which one test in AFID_SANITIZED_SHARE drives         |
| AFID_REDIRECT_SHARE   | this run is under the second engine, and has one test in so many        |
| AFID_MEMORY_FOLDER    | a tmpfs for the files of all tests but one in AFID_DISK_SHARE           |
| AFID_SOAK             | the variants that are marked `soak` run too                             |
| AFID_LEFT_OUT         | a file to which a line is added for each kind of test that was left out |
"""

import hashlib
import os
from collections import Counter
from pathlib import Path

# They test what the engines do differently, so they run under both each time.
ENGINE_MODULES = {"test_debug", "test_loop", "test_paths", "test_sandbox"}
# The wrapper is static, and so invisible, only where it is not sanitized. And LeakSanitizer does
# not work under strace. A sanitized program loads other libraries.
NEVER_SANITIZED = {"test_invisible", "test_libraries", "test_power_cut"}
# They depend on the kind of file system: its order of listing, reuse of inode numbers, extended
# attributes, setuid bits or sizes in blocks. So their files are on disk each time.
DISK_MODULES = {"test_capture", "test_doctor", "test_install", "test_invisible", "test_moves",
                "test_paths", "test_power_cut", "test_sandbox", "test_space"}
SEED = os.environ.get("AFID_TEST_SEED", "")


def is_in_share(item, variable):
    draw = hashlib.sha256(f"{SEED} {variable} {item.name}".encode()).hexdigest()
    return int(draw, 16) % int(os.environ.get(variable, "1")) == 0


def is_sanitized(item):
    return ("AFID_SANITIZED_PREFIX" in os.environ and item.module.__name__ not in NEVER_SANITIZED
            and is_in_share(item, "AFID_SANITIZED_SHARE"))


def is_on_disk(item):
    return ("AFID_MEMORY_FOLDER" not in os.environ or item.module.__name__ in DISK_MODULES
            or is_in_share(item, "AFID_DISK_SHARE"))


def can_run_under_redirect(item):
    """test_invisible has setuid programs, which need the real user namespace."""
    return not (item.get_closest_marker("namespaces") or item.get_closest_marker("slow")
                or item.module.__name__ == "test_invisible")


def report(items, total, what):
    """Each process of pytest-xdist collects all tests, so only the first one writes."""
    is_first = os.environ.get("PYTEST_XDIST_WORKER", "gw0") == "gw0"
    if not (items and is_first and "AFID_LEFT_OUT" in os.environ):
        return
    files = Counter(item.module.__name__.removeprefix("test_") for item in items)
    counts = ", ".join(f"{name} {count}" for name, count in sorted(files.items()))
    with open(os.environ["AFID_LEFT_OUT"], "a") as file:
        print(f"{len(items)} of {total} black-box tests {what}: {counts}.", file=file)


def keep(items, is_kept, what):
    report([item for item in items if not is_kept(item)], len(items), what)
    return [item for item in items if is_kept(item)]


def select(items):
    """The tests that are to run."""
    for name in ENGINE_MODULES | NEVER_SANITIZED | DISK_MODULES:
        assert Path(__file__).with_name(f"{name}.py").exists(), f"shares.py names no file: {name}"
    regular = [item for item in items
               if "AFID_SOAK" in os.environ or not item.get_closest_marker("soak")]
    if "AFID_REDIRECT_SHARE" in os.environ:
        possible = keep(regular, can_run_under_redirect, "do not apply to the second engine")
        return keep(possible, lambda item: item.module.__name__ in ENGINE_MODULES
                    or is_in_share(item, "AFID_REDIRECT_SHARE"),
                    f"were not drawn for the second engine by {SEED[:10]}")
    keep(items, set(regular).__contains__, "are further compilers or seeds, for bench/soak")
    if "AFID_SANITIZED_PREFIX" in os.environ:
        keep(regular, is_sanitized, f"were not drawn for the sanitizers by {SEED[:10]}")
    keep(regular, is_on_disk, f"ran on a tmpfs, and were not drawn for the disk by {SEED[:10]}")
    return regular
