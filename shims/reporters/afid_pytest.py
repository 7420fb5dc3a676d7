"""The plug-in that reports the tests of pytest."""

import os
from typing import Any, Callable, Dict, Generator, List, Optional, Set

import pytest
from _pytest.reports import CollectReport
from afid_results import Line, ResultFile, describe, read_selection, take_folder

hook: Callable[..., Callable[[Callable[..., Any]], Callable[..., Any]]] = pytest.hookimpl


def take_back(name: str, prefix: str) -> None:
    """Removes what afid has put into a variable, so that the tests see their own."""
    value = os.environ.get(name, "")
    if value == prefix:
        del os.environ[name]
    elif value.startswith(prefix):
        os.environ[name] = value[len(prefix) + 1:]


def describe_failure(error: BaseException) -> Line:
    return describe(error, isinstance(error, (AssertionError, pytest.fail.Exception)))


class Describer:
    """Runs where the tests do, which under xdist is another process than the Writer's."""

    def __init__(self, only: Optional[Set[str]]) -> None:
        self.only = only
        self.files = {name.split("::")[0] for name in only or []}

    @hook(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """A module without a selected test is not even imported."""
        is_module = isinstance(collector, pytest.Module) and "__init__" not in collector.nodeid
        if self.only is None or not is_module or collector.nodeid in self.files:
            return None
        return CollectReport(collector.nodeid, "passed", None, [])

    def pytest_collection_modifyitems(self, items: List[Any]) -> None:
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid in self.only]

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed and call.excinfo:
            report.afid_failure = describe_failure(call.excinfo.value)


class Writer:
    def __init__(self, folder: str) -> None:
        self.write = ResultFile(folder).write
        self.running: Dict[str, str] = {}  # each test's status so far
        self.load_errors: Dict[str, Line] = {}
        self.is_complete = True

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            wraps = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self.load_errors[report.nodeid] = describe_failure(error.__cause__ if wraps else error)

    def pytest_collectreport(self, report: Any) -> None:
        self.is_complete &= not report.failed
        if "::" not in report.nodeid and (report.failed or report.nodeid.endswith(".py")):
            failure = self.load_errors.get(report.nodeid) or {"message": str(report.longrepr)}
            self.write({"event": "result", "name": report.nodeid or ".", "file": report.nodeid,
                        "status": report.outcome, "setup": True,
                        **(failure if report.failed else {})})

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.running[nodeid] = "skipped"
        self.write({"event": "start", "name": nodeid, "file": nodeid.split("::")[0]})

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Called for the set-up, the call and the tear-down. The first failure stands."""
        if report.nodeid not in self.running:
            return
        if report.failed:
            del self.running[report.nodeid]
            failure = getattr(report, "afid_failure", None) or {"message": str(report.longrepr)}
            self.write(dict(failure, event="result", name=report.nodeid, status="failed"))
        elif report.when == "call":
            self.running[report.nodeid] = "passed" if report.passed else "skipped"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid in self.running:
            self.write({"event": "result", "name": nodeid, "status": self.running.pop(nodeid)})

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        ran_out = exitstatus in (0, 1, 5) and not session.shouldfail and not session.shouldstop
        # The one file or test that the command names is not there.
        ran_out |= exitstatus == 4 and len(session.config.args) == 1 and not session.testscollected
        if ran_out and self.is_complete and not self.running:
            self.write({"event": "end"})


@hook(trylast=True)
def pytest_configure(config: Any) -> None:
    is_worker = hasattr(config, "workerinput")
    folder = config.workerinput.get("afid") if is_worker else take_folder()
    if not folder:
        return
    if is_worker or config.getoption("dist", "no") == "no":  # else the workers still need it
        take_back("PYTEST_ADDOPTS", "-p afid_pytest")
    config.afid_folder = folder
    config.pluginmanager.register(Describer(read_selection(folder)))
    if not is_worker:
        config.pluginmanager.register(Writer(folder))


@hook(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["afid"] = getattr(node.config, "afid_folder", "")
