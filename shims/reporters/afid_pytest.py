"""The plug-in that reports the tests of pytest."""

import os
import re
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


def describe_failure(error: Any) -> Line:
    kind = type(error).__name__
    if kind in ("CollectError", "ConftestImportFailure") and error.__cause__:
        return describe_failure(error.__cause__)
    if kind == "MultipleDoctestFailures":
        return describe_failure(error.failures[0])
    if kind == "UnexpectedException" and hasattr(error, "example"):
        return describe_failure(error.exc_info[1])
    if kind == "DocTestFailure":
        test, example = error.test, error.example
        line = 0 if test.lineno is None else test.lineno + example.lineno + 1
        return {"check": True, "source": example.source.strip(),
                "message": f"expected {example.want.strip()}, got {error.got.strip()}",
                "frames": [{"function": test.name, "file": test.filename, "line": line}]}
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

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            report.afid_failure = describe_failure(call.excinfo.value)


def failure_in(report: Any) -> Line:
    return getattr(report, "afid_failure", None) or {"message": str(report.longrepr)}


class Writer:
    def __init__(self, folder: str, config: Any) -> None:
        self.write = ResultFile(folder).write
        self.root = str(config.rootdir)
        self.running: Dict[str, str] = {}  # each test's status so far
        self.loads: Dict[str, str] = {}  # the status that write_load has written
        self.is_complete = True

    def write_load(self, name: str, status: str, failure: Optional[Line] = None) -> None:
        """Loading a folder, a module or a class can fail, so it has a result like a test."""
        if name not in self.loads or (failure and self.loads[name] != "failed"):
            self.loads[name] = status
            self.write(dict(failure or {}, event="result", name=name or "(collection)", setup=True,
                            file=name.split("::")[0], status=status))

    def pytest_plugin_registered(self, plugin: Any) -> None:
        path = getattr(plugin, "__file__", None)
        if isinstance(path, str) and os.path.basename(path) == "conftest.py":
            self.write_load(os.path.relpath(path, self.root), "passed")

    def pytest_collectreport(self, report: Any) -> None:
        self.is_complete &= not report.failed
        self.write_load(report.nodeid, report.outcome,
                        failure_in(report) if report.failed else None)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        # xdist passes on only the collections that fail.
        for separator in re.finditer("^|/|::", nodeid.split("[")[0]):
            self.write_load(nodeid[:separator.start()], "passed")
        self.running[nodeid] = "skipped"
        self.write({"event": "start", "name": nodeid, "file": nodeid.split("::")[0]})

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Called for the set-up, the call and the tear-down. The first failure stands."""
        if report.nodeid not in self.running:
            return
        if report.failed:
            del self.running[report.nodeid]
            self.write(dict(failure_in(report), event="result", name=report.nodeid,
                            status="failed"))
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


@hook(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    """If a conftest.py fails here, pytest ends before it has been configured."""
    raised = (yield).excinfo
    folder = take_folder() if raised and raised[0].__name__ == "ConftestImportFailure" else ""
    if folder:
        writer = Writer(folder, early_config)
        writer.write_load(os.path.relpath(raised[1].path, writer.root), "failed",
                          describe_failure(raised[1]))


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
        config.pluginmanager.register(Writer(folder, config))


@hook(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["afid"] = getattr(node.config, "afid_folder", "")
