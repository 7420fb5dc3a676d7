"""try, minimize and the verifying of a bundle hold a pass to the rules of `afid verify`."""

import copy
import hashlib
import json
import shutil

from conftest import CRASH, FAILURE, HEADERS

# It prints its process id, which a replay gives it again unless other values are drawn.
WITH_PID = """int main(int c, char **v) {
    int pid = getpid();
    fprintf(stderr, "%d\\n", pid);
    if (CONDITION) { BODY }
    return 0;
}
"""


def fail_with_pid(project, condition, body, argument=""):
    project.build(WITH_PID.replace("CONDITION", condition).replace("BODY", body))
    return int(project.sh(f"! afid ./prog {argument} && afid wait").stderr.split()[0])


def try_edit(project, name, old, new):
    """What `afid try` says of the buggy side with one edit."""
    shutil.rmtree(project.root.parent / "tree", ignore_errors=True)
    project.sh("afid checkout 1 --buggy ../tree")
    path = project.root.parent / "tree" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return json.loads(project.sh("afid try 1 --tree ../tree --json", status=None).stdout)


def test_a_candidate_must_pass_with_other_values_than_the_recorded(project):
    pid = fail_with_pid(project, "c == 1", CRASH)
    lucky = try_edit(project, "prog.c", "c == 1", f"pid != {pid}")
    assert lucky["result"] == "fail" and "but with others" in lucky["reason"]
    assert try_edit(project, "prog.c", "c == 1", "0")["result"] == "pass"


def test_a_minimized_case_must_pass_with_other_values_than_the_recorded(project):
    pid = fail_with_pid(project, "c > 1 && strchr(v[1], '!')", FAILURE, "'abcdef!'")
    project.edit("prog.c", "'!')", f"'!') && strlen(v[1]) < 3 && pid != {pid}")
    project.sh("afid gcc -w -g -o prog prog.c")
    assert project.proven()["verified"]
    project.sh("afid minimize")
    assert len(project.fault()["cases"][0]["argv"][1]) == 3


def test_a_candidate_may_not_lean_on_a_script_of_the_live_tree(project):
    project.write("main.py", "x = 1 / 0\n")
    project.sh("! afid python3 main.py && afid wait")
    project.write("later.py", "one = 1\n")
    report = try_edit(project, "main.py", "x = 1 / 0", "import later")
    assert report["result"] == "fail" and "which the recipe does not make" in report["reason"]


def test_a_candidate_may_not_turn_the_crash_of_a_test_into_its_failure(project):
    project.write("tests/check.c", "int work(void);\nint main() { return work(); }\n")
    project.write("work.c", HEADERS + f"int work(void) {{ {CRASH} return 0; }}\n")
    project.sh("afid gcc -g -o prog tests/check.c work.c && ! afid ./prog && afid wait")
    report = try_edit(project, "work.c", CRASH, "return 1;")
    assert report["result"] == "fail" and "fails another way" in report["reason"]
    assert try_edit(project, "work.c", CRASH, "")["result"] == "pass"


def test_a_failure_by_chance_gets_many_draws_also_from_a_kept_build(project):
    """Each draw is a second later than the last, so 16 of them do not reach the second crash."""
    project.build("#include <time.h>\nint main(int c, char **v) {"
                  f" if (time(0) == atol(v[1])) {{ {CRASH} }} return 0; }}")
    project.sh("while afid ./prog $(date +%s); do :; done; afid wait")
    for is_reused in False, True:
        report = try_edit(project, "prog.c", "==", "- 20 >")
        assert (report["result"], report["reused_build"]) == ("fail", is_reused)
        assert "but with others" in report["reason"]


def replace_cases(bundle, cases):
    text = json.dumps({**bundle.suite, "cases": cases}).encode()
    member, = [file for file in bundle.manifest["files"] if file["name"] == "cases.json"]
    member.update(size=len(text), sha256=hashlib.sha256(text).hexdigest())
    (bundle.desk / "in/cases.json").write_bytes(text)
    (bundle.desk / "in/manifest.json").write_text(json.dumps(bundle.manifest))
    bundle.sh("cd in && find * -type f | tar --zstd -cf $B -T -")


def test_each_case_of_a_bundle_must_pass_with_other_values_than_the_recorded(project):
    pid = fail_with_pid(project, "c > 0", CRASH)
    project.edit("prog.c", "c > 0", f"c > 1 && pid != {pid}")
    project.sh("afid gcc -w -g -o prog prog.c && afid wait --all")
    bundle = project.export()
    first = bundle.suite["cases"][0]
    lucky = copy.deepcopy(first)
    lucky["run"]["argv"].append("more")
    replace_cases(bundle, [lucky])
    assert "but with others" in bundle.verify(status=1)["reason"]
    # A later case passes its first replay too, and fails only because its pass is repeated.
    replace_cases(bundle, [first, lucky])
    reason = bundle.verify(status=1)["reason"]
    assert "case 2" in reason and "but with others" in reason
