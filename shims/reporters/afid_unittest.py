"""Reports the tests of unittest, whichever runner or result class the project has."""

import os
import sys
import unittest
from typing import Any, Callable, Dict, Iterator, Optional

from afid_results import Line, ResultFile, describe, read_selection


def module_of(test: Any) -> str:
    """A script's tests have the same names as when it is imported."""
    name = type(test).__module__
    return os.path.basename(file_of(test)).split(".")[0] if name == "__main__" else str(name)


def file_of(test: Any) -> str:
    return getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""


def name_of(test: Any) -> str:
    return str(test.id()).replace("__main__", module_of(test), 1)


def stands_for_module(test: Any) -> bool:
    """The loader makes a test of a module that fails to load, or skips itself."""
    return type(test).__module__ == "unittest.loader"


def each_test(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from each_test(test) if isinstance(test, unittest.BaseTestSuite) else [test]


class Reporter:
    """Follows one TestResult, the outermost. Its methods are called before those of that."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.followed: Optional[unittest.TestResult] = None
        self.running: Optional[Line] = None
        self.setups: Dict[str, Line] = {}

    def startTestRun(self, result: unittest.TestResult) -> None:
        self.file = ResultFile(self.folder)
        self.handled = sys.exc_info()[1]  # the run may start in an `except` block

    def startTest(self, result: unittest.TestResult, test: Any) -> None:
        if stands_for_module(test):
            return
        self.running = {"event": "result", "name": name_of(test), "status": "skipped"}
        self.file.write({"event": "start", "name": name_of(test), "file": file_of(test)})
        module, group = type(test).__module__, type(test).__qualname__
        for name in (module.split(".")[-1], f"setUpModule ({module})", f"tearDownModule ({module})",
                     f"setUpClass ({module}.{group})", f"tearDownClass ({module}.{group})"):
            self.setups.setdefault(name, {"status": "passed"})

    def addSuccess(self, result: unittest.TestResult, test: Any) -> None:
        if self.running and self.running["status"] != "failed":
            self.running["status"] = "passed"

    def fail(self, test: Any, failure: Line) -> None:
        if not self.running:
            name = test.id().split(".")[-1] if stands_for_module(test) else test.id()
            self.setups[name] = dict(failure, status="failed")
        elif self.running["status"] != "failed":
            self.running.update(failure, status="failed")

    def addError(self, result: unittest.TestResult, test: Any, error: Any) -> None:
        is_check = isinstance(error[1], AssertionError)
        # The message of a module's error is the traceback of its import.
        self.fail(test, {"report": str(error[1]).strip() + "\n"} if stands_for_module(test)
                  else describe(error[1], is_check))

    addFailure = addError

    def addSubTest(self, result: unittest.TestResult, test: Any, part: Any, error: Any) -> None:
        if error:
            self.addError(result, test, error)

    def addUnexpectedSuccess(self, result: unittest.TestResult, test: Any) -> None:
        self.fail(test, {"message": "it passes, and is marked as an expected failure"})

    def stopTest(self, result: unittest.TestResult, test: Any) -> None:
        # It is also called while an exception such as KeyboardInterrupt ends the run.
        if self.running and sys.exc_info()[1] is self.handled:
            self.file.write(self.running)
            self.running = None

    def stopTestRun(self, result: unittest.TestResult) -> None:
        for name, line in self.setups.items():
            self.file.write(dict(line, event="result", name=name, setup=True))
        has_all = all(line["status"] == "passed" for line in self.setups.values())
        if has_all and not result.shouldStop and not self.running:
            self.file.write({"event": "end"})
        self.setups, self.followed = {}, None


def follow(reporter: Reporter, method: str) -> None:
    original: Callable[..., Any] = getattr(unittest.TestResult, method)

    def wrapper(result: unittest.TestResult, *arguments: Any) -> Any:
        if method == "startTestRun" and reporter.followed is None:
            reporter.followed = result
        if result is reporter.followed:
            getattr(reporter, method)(result, *arguments)
        return original(result, *arguments)

    setattr(unittest.TestResult, method, wrapper)


def install(folder: str) -> None:
    reporter = Reporter(folder)
    for method in vars(Reporter):
        if method.startswith(("start", "stop", "add")):
            follow(reporter, method)
    only = read_selection(folder)
    run = unittest.TextTestRunner.run

    def run_selected(runner: unittest.TextTestRunner, suite: Any) -> Any:
        if only is not None and reporter.followed is None:
            suite = unittest.TestSuite(test for test in each_test([suite]) if name_of(test) in only)
        return run(runner, suite)

    setattr(unittest.TextTestRunner, "run", run_selected)
