"""The pytest plug-in that a replay loads. lib/lang/result_lines.h describes what it writes."""

import json
import os
import traceback
from typing import Any, Dict, Generator, List, Optional, Set

import pytest

Line = Dict[str, Any]


def take_back(name: str, prefix: str) -> None:
    """Removes what afid has put into a variable, so that the tests see their own."""
    value = os.environ.get(name, "")
    if value == prefix:
        del os.environ[name]
    elif value.startswith(prefix):
        os.environ[name] = value[len(prefix) + 1:]


def describe(error: BaseException) -> Line:
    # The frames before the first outside pytest are the same for each test.
    start = error.__traceback__
    while start and start.tb_next and is_framework(start.tb_frame.f_globals):
        start = start.tb_next
    report = "".join(traceback.format_exception(type(error), error, start))
    line: Line = {"report": report}
    if isinstance(error, (AssertionError, pytest.fail.Exception)):
        line.update(check=True, message=str(error))
    return line


def is_framework(names: Dict[str, Any]) -> bool:
    return str(names.get("__name__")).startswith(("_pytest", "pluggy", "importlib", "unittest"))


class Describer:
    """Runs where the tests do, which under xdist is another process than the Writer's."""

    def __init__(self, only: Optional[Set[str]]) -> None:
        self.only = only

    def pytest_collection_modifyitems(self, items: List[Any]) -> None:
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid in self.only]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed and call.excinfo:
            report.afid_failure = describe(call.excinfo.value)


class Writer:
    def __init__(self, folder: str) -> None:
        self.file = os.open(f"{folder}/results.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.results: Dict[str, Line] = {}
        self.load_errors: Dict[str, Line] = {}
        self.is_complete = True
        # Tests replace such functions with mocks.
        self.write_bytes, self.encode = os.write, json.JSONEncoder(ensure_ascii=False).encode
        self.write({"event": "begin"})

    def write(self, line: Line) -> None:
        text = self.encode(line).replace("\\u0000", "\\u2400") + "\n"
        self.write_bytes(self.file, text.encode(errors="replace"))

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            wraps = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self.load_errors[report.nodeid] = describe(error.__cause__ if wraps else error)

    def pytest_collectreport(self, report: Any) -> None:
        self.is_complete &= not report.failed
        if "::" not in report.nodeid and (report.failed or report.nodeid.endswith(".py")):
            failure = self.load_errors.get(report.nodeid) or {"message": str(report.longrepr)}
            self.write({"event": "result", "name": report.nodeid or ".", "file": report.nodeid,
                        "status": report.outcome, "setup": True,
                        **(failure if report.failed else {})})

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.results[nodeid] = {"event": "result", "name": nodeid, "status": "passed"}
        self.write({"event": "start", "name": nodeid, "file": nodeid.split("::")[0]})

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Called for the set-up, the call and the tear-down. The first failure stands."""
        result = self.results.get(report.nodeid)
        if result is None or result["status"] == "failed":
            return
        if report.failed:
            failure = getattr(report, "afid_failure", None) or {"message": str(report.longrepr)}
            result.update(failure, status="failed")
        elif report.skipped:
            result["status"] = "skipped"
        result["called"] = result.get("called") or report.when == "call"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        result = self.results.pop(nodeid, None)
        if result:
            if not result.pop("called", False) and result["status"] == "passed":
                result["status"] = "skipped"
            self.write(result)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        ran_out = exitstatus in (0, 1, 5) and not session.shouldfail and not session.shouldstop
        if ran_out and self.is_complete and not self.results:
            self.write({"event": "end"})


def pytest_configure(config: Any) -> None:
    is_worker = hasattr(config, "workerinput")
    folder = config.workerinput.get("afid") if is_worker else os.environ.pop("AFID_TEST_FOLDER", "")
    if not folder:
        return
    take_back("PYTEST_ADDOPTS", "-p afid_pytest")
    only = None
    if os.path.exists(f"{folder}/only.json"):
        with open(f"{folder}/only.json", encoding="utf-8") as file:
            only = set(json.load(file))
    config.afid_folder = folder
    config.pluginmanager.register(Describer(only))
    if not is_worker:
        config.pluginmanager.register(Writer(folder))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["afid"] = getattr(node.config, "afid_folder", "")
