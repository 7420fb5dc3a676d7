"""`afid mine` turns the commits of a history into faults."""

import json

import pytest
from test_sharing import repository  # noqa: F401

LIB = "int half(int n) { return n / 3; }\n\nint unused = 1;\n"
TEST = "#include <assert.h>\nint half(int), twice(int);\nint main() {\n%s}\n"
MAKEFILE = ("test: lib.o tests/t.o\n\tcc -o t $^\n\t./t\n\n"
            "CFLAGS = -g\n.PHONY: test\n")


def commit(project, message, files):
    for name, text in files.items():
        project.write(name, text)
    return project.sh(f"git add -A && git -c user.name=a -c user.email=a@localhost commit -qm"
                      f" '{message}' && git rev-parse HEAD").stdout.decode().strip()


def mine(project, words=""):
    report = json.loads(project.sh(f"afid mine --json {words}").stdout)
    return {one["subject"]: one for one in report["commits"]}


def results(commits):
    return {subject: one["result"] for subject, one in commits.items()}


@pytest.mark.namespaces
def test_a_history_in_c(project):
    project.sh("git init -q")
    commit(project, "start", {"lib.c": LIB, "tests/t.c": TEST % "", "Makefile": MAKEFILE})
    checks = "assert(half(8) == 4);\n"
    lib = LIB.replace("/ 3", "/ 2").replace("= 1", "= 2")
    fix = commit(project, "the secret cause", {"lib.c": lib, "tests/t.c": TEST % checks})
    lib += "int twice(int n) { return 2 * n; }\n"
    checks += "assert(twice(2) == 4);\n"
    commit(project, "feature", {"lib.c": lib, "tests/t.c": TEST % checks})
    commit(project, "tidy", {"lib.c": lib + "\n", "tests/t.c": TEST % checks + "\n"})
    commit(project, "needs", {"lib.c": "#include <absent.h>\n", "tests/t.c": TEST % "assert(0);"})
    commit(project, "code", {"lib.c": lib})
    project.write("lib.c", "uncommitted")
    state = "find . -type f | sort | xargs sha1sum"
    before = project.sh(state).stdout

    commits = mine(project)
    assert results(commits) == {
        "start": "no-parent", "the secret cause": "mined", "feature": "feature",
        "tidy": "passes-before", "needs": "missing-dependency", "code": "no-tests"}
    assert commits["needs"]["detail"] == "this machine lacks absent.h"
    assert project.sh(state).stdout == before
    fault, = project.json("list")
    assert (fault["fixed_commit"], fault["verified"], fault["mined"]) == (fix, True, True)
    assert project.patch(1) == ["-int half(int n) { return n / 3; }",
                                "+int half(int n) { return n / 2; }"]
    assert "the secret cause" in project.sh("afid show 1").stdout.decode()
    assert project.json("show 1")["fixed_commit"] == fix
    project.sh("afid verify 1 && afid replay && afid gc && afid fsck")
    assert b"was mined" in project.sh("afid blame 1", status=2).stderr
    bundle = project.export()
    assert bundle.verify() and "secret cause" not in bundle.everything()
    project.sh("afid export --all --public -o ../set")
    instance = json.loads((project.root.parent / "set/instances.jsonl").read_text())
    assert instance["base_commit"] == commits["start"]["commit"]
    assert "+assert(half(8) == 4);" in instance["test_patch"]
    assert "secret cause" not in instance["problem_statement"]
    assert mine(project, f"{fix}~..{fix}")["the secret cause"]["result"] == "known"
    assert len(project.json("list")) == 1


CALC = "def last(xs):\n    return xs[len(xs)]\n"


@pytest.mark.namespaces
def test_a_history_in_python_in_shards(project, repository):  # noqa: F811
    project.sh("git init -q")
    tests = "import calc, os, unittest\nclass T(unittest.TestCase):\n    pass\n"
    commit(project, "start", {"calc.py": CALC, "test_calc.py": tests})
    secret = project.root.parent / "home/diary"
    secret.write_text("mine")
    calc = CALC.replace("len(xs)", "-1")
    tests += ("    def test_last(self):\n        assert calc.last([1]) == 1\n"
              f"    def test_sandbox(self):\n        assert not os.path.exists('{secret}')\n")
    commit(project, "fix", {"calc.py": calc, "test_calc.py": tests})
    commit(project, "feature", {
        "calc.py": calc + "def first(xs):\n    return xs[0]\n",
        "test_calc.py": tests + "    def test_first(self):\n        assert calc.first([1])\n"})
    shards = [mine(project, f"--test 'python3 -m unittest' -j2 --shard {i}/2") for i in (1, 2)]
    assert len(shards[0]) + len(shards[1]) == 3
    commits = shards[0] | shards[1]
    assert results(commits) == {"start": "no-parent", "fix": "mined", "feature": "feature"}
    assert "first does not exist yet" in commits["feature"]["detail"]

    project.sh("afid export --all -o ../set")
    instance = json.loads((project.root.parent / "set/instances.jsonl").read_text())
    project.write("../set/gold", json.dumps({
        "instance_id": instance["instance_id"], "model_name_or_path": "m",
        "model_patch": instance["patch"]}))
    project.sh("cd ../set && afid evaluate gold --bundles . -o logs")
    scored, = (project.root.parent / "set/logs").glob("m/*/report.json")
    assert [one["tests_status"] for one in json.loads(scored.read_text()).values()] == [{
        "FAIL_TO_PASS": {"success": ["test_calc.T.test_last"], "failure": []},
        "PASS_TO_PASS": {"success": ["test_calc.T.test_sandbox"], "failure": []}}]

    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url}")
    project.sh("afid push --yes")
    assert repository.uids() == []
    assert b"already" in project.sh("afid push 1 --yes && afid push 1 --yes").stdout
    assert len(repository.uids()) == 1


def test_mistakes(project):
    assert b"no git repository" in project.sh("rm -rf .git; afid mine", status=2).stderr
    project.sh("git init -q")
    commit(project, "start", {"notes": ""})
    for words, cause in ("", b"--test"), ("--test x --shard 3/2", b"I/N"), ("-j0", b"--jobs"):
        assert cause in project.sh(f"afid mine {words}", status=2).stderr
