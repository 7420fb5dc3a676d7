"""`afid evaluate` scores files of SWE-bench predictions."""

import hashlib
import json
import signal
import subprocess

import pytest
from conftest import await_truth

PART = "share() {\n  [ $1 != 0 ] || { echo zero >&2; exit 3; }\n  echo $1\n}\n"
EVALUATE = "afid evaluate p --bundles set --no-sandbox"


@pytest.fixture
def bundle(project):
    """Two instances of one fault, whose IDs are `ids`."""
    project.write("main.sh", ". ./part.sh; read n <in.txt; share $n\n")
    project.write("part.sh", PART)
    project.sh("echo 0 >in.txt; afid sh main.sh; afid wait; sed -i 's/!= 0/-ge 0/' part.sh")
    assert project.proven()["verified"]
    bundle = project.export()
    project.sh("mkdir -p ../desk/set/more && cp ../fault.tar.zst ../desk/set &&"
               " afid note 1 again && afid export -o ../desk/set/more/other.tar.zst")
    manifests = [bundle.sh(f"tar -xOf set/{name}.tar.zst manifest.json")
                 for name in ("fault", "more/other")]
    bundle.ids = sorted("project__" + hashlib.sha256(text.encode()).hexdigest()[:16]
                        for text in manifests)
    bundle.fix = (bundle.desk / "in/fix.patch").read_text()
    return bundle


def entry(name, patch, model="org/m"):
    return {"instance_id": name, "model_name_or_path": model, "model_patch": patch}


def lines(*entries):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in entries)


def evaluate(bundle, content, options="", status=0):
    (bundle.desk / "p").write_bytes(content.encode() if isinstance(content, str) else content)
    return json.loads(bundle.sh(f"{EVALUATE} --json {options} 2>errors", status))


def check_results_logs_and_resuming(bundle):
    a, b = bundle.ids
    wrong = bundle.fix.replace("-ge 0", "-gt 0")
    report = evaluate(bundle, lines(entry(a, bundle.fix), entry(b, wrong)), "--jobs 2")
    assert report == {
        "model_name_or_path": "org/m", "total_instances": 2, "submitted_instances": 2,
        "completed_instances": 2, "resolved_instances": 1, "unresolved_instances": 1,
        "empty_patch_instances": 0, "error_instances": 0, "incomplete_instances": 0,
        "unknown_instances": 0, "submitted_ids": [a, b], "completed_ids": [a, b],
        "resolved_ids": [a], "unresolved_ids": [b], "empty_patch_ids": [], "error_ids": [],
        "incomplete_ids": [], "unknown_ids": [], "problems": [], "schema_version": 2}
    logs = bundle.desk / "evaluation/org__m"
    assert json.loads((logs / "report.json").read_text()) == report
    assert (logs / b / "patch.diff").read_text() == wrong
    assert "unresolved: case 1 " in (logs / b / "run_instance.log").read_text()
    assert json.loads((logs / b / "report.json").read_text())[b]["tests_status"][
        "FAIL_TO_PASS"] == {"success": [], "failure": ["case 1: sh main.sh"]}

    entries = [entry(a, bundle.fix), entry(b, wrong)]
    for saved in ("\ufeff" + lines(*entries).replace("\n", "\r\n\r\n"),
                  lines(*entries).encode("utf-16"),
                  json.dumps(entries, indent=2),
                  json.dumps({item["instance_id"]: item for item in entries}),
                  "".join(json.dumps(item, indent=2) for item in entries * 2)):
        assert evaluate(bundle, saved) == report

    (bundle.desk / "p").write_text(lines(entry(a, bundle.fix), entry(b, bundle.fix)))
    assert bundle.sh(EVALUATE).splitlines() == [
        f"resolved    {a} (scored earlier)", f"resolved    {b}",
        "2 of 2 resolved; 0 unresolved, 0 empty, 0 with an error, 0 without a prediction",
        "the report is evaluation/org__m/report.json"]

    report = evaluate(bundle, lines(entry(a, None), entry(b, "I cannot fix this.")))
    assert (report["empty_patch_ids"], report["error_ids"]) == ([a], [b])
    assert report["completed_ids"] == [] and not list(logs.glob("*/report.json"))


def check_what_is_left_out_is_named(bundle):
    a, b = bundle.ids
    bundle.sh("echo junk >set/bad.tar.zst")
    report = evaluate(bundle, lines(
        entry(a, ""), json.dumps(entry(b, "x"))[:30], entry("../nobody", "x"),
        {"instance_id": b, "patch": "x"}, entry(a, bundle.fix)), status=1)
    assert [report[f"{name}_ids"] for name in ("resolved", "incomplete", "unknown")] == [
        [a], [b], ["../nobody"]]
    starts = ["p:2 is left out: it is no JSON", "p:4 is left out: it has no model_patch",
              f"p:1 is left out: p:5 has a later patch for {a}",
              "a bundle is left out: set/bad.tar.zst: it is no bundle",
              "p:3 is left out: no bundle has the ID ../nobody"]
    assert [text[:len(start)] for text, start in zip(report["problems"], starts)] == starts
    assert bundle.sh("cat errors").splitlines() == [f"afid: {text}" for text in report["problems"]]
    bundle.sh("rm set/bad.tar.zst")

    both = lines(entry(a, bundle.fix), entry(a, "", ".."))
    assert evaluate(bundle, both, "--model ..")["empty_patch_ids"] == [a]
    bundle.sh("test -f evaluation/_./report.json")
    assert "2 models (.., org/m); choose one by --model" in bundle.sh(EVALUATE, 2)
    assert "only in namespaces" in bundle.sh(
        "AFID_ENGINE=redirect afid evaluate p --bundles set --model ..", 2)
    assert "stdin has no prediction" in bundle.sh("echo [] | afid evaluate - --bundles set", 2)


def check_interruption(bundle):
    """A run keeps what it has scored, and nothing of what it has not."""
    a, b = bundle.ids
    bundle.sh(f"rm -r evaluation/org__m/{b}")
    endless = bundle.fix.replace("[ $1 -ge 0 ]", "sleep 100")
    (bundle.desk / "p").write_text(lines(entry(a, bundle.fix), entry(b, endless)))
    logs = bundle.desk / "evaluation/org__m"
    with subprocess.Popen(["sh", "-c", f"exec {EVALUATE}"], cwd=bundle.desk, env=bundle.env,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        await_truth((logs / b / "patch.diff").exists)
        assert "another `afid evaluate`" in bundle.sh(EVALUATE, 2)
        run.terminate()
        assert b"interrupted after 1 of 2" in run.stderr.read()
    assert run.returncode == -signal.SIGTERM
    assert list(logs.rglob("report.json")) == [logs / a / "report.json"]


def test_evaluate(bundle):
    """The checks share the bundles, which take longer to make than to score."""
    check_results_logs_and_resuming(bundle)
    check_what_is_left_out_is_named(bundle)
    check_interruption(bundle)
