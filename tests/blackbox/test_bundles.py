"""A fault as a file that runs on another machine."""

import hashlib
import json
import shutil

import pytest
from conftest import CRASH

TABLE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <elfutils/libdw.h>
#include "twice.h"
int main(int c, char **v) {
    FILE *f = fopen(v[1], "r");
    char line[99];
    int total = 0;
    while (fgets(line, sizeof line, f)) {
        char *comma = strchr(line, ',');
        total += twice(atoi(comma + 1));
    }
    printf("total %d\\n", total);
    return 0;
}
"""
FIX = "sed -i 's/total +=/if (comma != NULL) total +=/' table.c"


def fixed_table(project):
    project.write("table.c", TABLE)
    project.write("twice.h", "int twice(int);\n")
    project.write("twice.c", "int twice(int x) { return 2 * x; }\n")
    project.write("Makefile", "CFLAGS = -g\ntable: table.o twice.o\n")
    project.write("COPYING", "Do as you like.\n")
    project.write("plans.txt", "world domination\n")
    project.write("good.csv", "a,1\nb,2\n")
    project.commit()
    project.write("bad.csv", "a,1\noops\nc,5\n")
    project.sh("afid make && afid ./table good.csv && ! afid ./table bad.csv")
    project.sh("echo '/* tried */' >>twice.h && touch table.c && afid make")
    project.edit("table.c", "total +=", "if (comma) total +=")
    project.sh("echo '/* aside */' >>twice.c && afid make && afid wait --all")


def test_a_bundle_has_what_its_fault_needs_and_runs_without_the_project(project):
    fixed_table(project)
    with_history = project.export("--history")
    assert with_history.sh("git -C sources rev-list --count origin/fixed") == "3\n"
    bundle = project.export()
    before = bundle.path.read_bytes()
    uid = json.loads(project.sh("afid export 1 -o ../fault.tar.zst --json").stdout)["uid"]
    assert bundle.path.read_bytes() == before
    assert uid == hashlib.sha256((bundle.desk / "in/manifest.json").read_bytes()).hexdigest()
    project.sh("afid daemon stop")
    shutil.rmtree(project.home)
    project.sh("rm -rf ./* .git")

    assert bundle.files() == bundle.files("buggy") == ["table.c", "twice.c", "twice.h"]
    assert bundle.sh("git -C sources log --format=%ae origin/fixed") == "afid@localhost\n" * 2
    assert bundle.sh("cat in/LICENSE") == "Do as you like.\n"
    assert "domination" not in bundle.everything()
    assert [moment["result"] for moment in bundle.manifest["timeline"]] == ["fail", "fail", "pass"]
    for patch, side in ("fix", "isolated"), ("full", "fixed"):
        bundle.sh(f"cd sources && git checkout -qf origin/buggy && git apply ../in/{patch}.patch"
                  f" && git diff --exit-code origin/{side}")
    assert (bundle.manifest["kept"], bundle.manifest["hunks"]) == (1, 2)
    output = bundle.suite["cases"][0]["responses"][0]["output"]
    assert bundle.sh(f"cat in/blobs/{output}") == "total 12\n"
    assert bundle.suite["guards"][0]["run"]["argv"] == ["./table", "good.csv"]
    assert [test["outcome"] for test in bundle.verify()["tests"]] == [
        "fails: SIGSEGV in main (table.c:12)", "passes"]

    assert "> " + "  12 |" in bundle.sh("afid show $B")
    assert json.loads(bundle.sh("afid show $B --json"))["uid"] == uid
    bundle.sh("afid patch $B | cmp - in/fix.patch && afid patch $B --full | cmp - in/full.patch")
    bundle.sh("afid checkout $B --buggy tree --dockerfile && ! grep -r 'if (comma' tree")
    version = bundle.sh("dpkg-query -W -f '${Version}' libdw-dev")
    assert f" libdw-dev={version} " in bundle.sh("cat tree/Dockerfile")
    assert "oops" in bundle.sh("afid debug $B --no-sandbox -- -batch -ex 'print line'")
    assert bundle.sh("ls .local/state/afid/scratch") == ""


def test_a_candidate_is_held_to_the_output_and_the_guards(project):
    fixed_table(project)
    bundle = project.export()
    first = bundle.attempt(FIX)
    assert (first["result"], first["reused_build"]) == ("pass", False)
    for edit, result, reason in [
            ("true", "fail", "SIGSEGV"),
            ("sed -i 's/FILE .f/exit(0); &/' table.c", "fail", "without reading"),
            ("sed -i 's/total +=/if (!comma) exit(0); &/' table.c", "fail", 'not "total 12"'),
            ("sed -i 's/total +=.*/total = 12;/' table.c", "fail", "guard 1 prints"),
            ("sed -i 's/total +=/total + +=/' table.c", "build-failed", "table.c:12")]:
        report = bundle.attempt(edit)
        assert (report["result"], report["reused_build"]) == (result, True)
        assert reason in report["reason"]
    assert bundle.attempt("sed -i 's/total +=/for (;;); &/' table.c", "--timeout 2")["result"] == (
        "timeout")

    bundle.sh(f"afid checkout $B --buggy tree && cd tree && cp table.c old.c && {FIX} &&"
              " { diff -u --label table.c --label table.c old.c table.c >../plain; rm old.c; }")
    bundle.sh(r"{ printf '\xef\xbb\xbf'; sed 's/$/\r/' in/fix.patch; } | head -c -2 >saved")
    ways = ["--tree tree", "--patch plain", "--patch saved", "--patch - <in/full.patch"]
    bundle.sh("rm -r .local/state/afid/built;" + "".join(
        f" afid try $B --no-sandbox --json {way} >result{number} &"
        for number, way in enumerate(ways)) + " wait")
    reports = [json.loads(bundle.sh(f"cat result{number}")) for number in range(len(ways))]
    assert sorted((one["result"], one["reused_build"]) for one in reports) == [
        ("pass", False), *[("pass", True)] * 3]
    assert "does not apply" in bundle.sh(
        "sed s/comma/colon/ plain | afid try $B --no-sandbox --patch -", status=2)
    assert "none of the fault's sources" in bundle.sh("afid try $B --no-sandbox --tree in", 2)


def test_output_that_the_clock_picks_is_not_compared(project):
    source = """#include <time.h>
        int main() { char a[99] = ""; struct timespec now; read(0, a, 98);
        if (strstr(a, "bad")) { BODY }
        clock_gettime(CLOCK_REALTIME, &now);
        printf("%s%ld", a, now.tv_nsec / 1000 % 2); }"""
    project.build(source.replace("BODY", CRASH))
    project.sh("printf 'one 1\\ntwo 2\\nbad 3\\n' | afid ./prog; afid wait")
    project.build(source.replace("BODY", ""))
    suite = project.export().suite
    outputs = [response.get("output") for run in suite["cases"] + suite.get("guards", [])
               for response in run["responses"]]
    assert set(outputs) == {None}


def test_a_fault_of_ones_own_judges_candidates_before_and_after_its_fix(project):
    project.crash(f'FILE *o = fopen("out.txt", "w"); {CRASH} fputs("done", o); fclose(o);')
    attempt = ("afid checkout 1 --buggy ../{0} && sed -i 's/.(volatile int .)0 = 1;/{1}/'"
               " ../{0}/prog.c && afid try 1 --tree ../{0}")
    project.sh("afid wait && " + attempt.format("early", ""))
    project.reader('FILE *o = fopen("out.txt", "w"); fputs("done", o); fclose(o);')
    told = project.sh("afid wait && " + attempt.format("late", "exit(0);"), status=1).stdout
    assert b"writes something else to out.txt" in told
    project.sh("afid patch | afid try 1 --patch - && afid checkout 1 --dockerfile ../box")
    assert b" libc6-dev=" in project.sh("cat ../box/Dockerfile").stdout


@pytest.mark.namespaces
def test_a_missing_package_is_named_and_foreign_code_needs_namespaces(project):
    fixed_table(project)
    bundle = project.export()
    bare = "bwrap --dev-bind / / --tmpfs /usr/include/elfutils"
    report = bundle.verify(status=1, prefix=bare)
    assert report["missing"] == ["libdw-dev"] and "libdw-dev" in report["reason"]
    assert "missing-environment: " in bundle.sh(f"{bare} afid try $B --patch in/fix.patch", 1)
    for command in "verify $B", "try $B --patch in/fix.patch", "debug $B":
        assert "--no-sandbox" in bundle.sh(f"AFID_ENGINE=redirect afid {command}", status=2)
    assert "truncated" in bundle.sh("head -c 900 $B >cut.zst && afid verify cut.zst", status=2)

    (bundle.desk / "diary").write_text("dear diary\n")
    peek = f'if (fopen("{bundle.desk}/diary", "r")) return 9;'
    assert bundle.attempt(f"{FIX} && sed -i 's|char line|{peek} &|' table.c")["result"] == "pass"


def test_a_generated_source_is_remade_by_the_top_level_command(project):
    project.write("body.in", CRASH + "\n")
    project.write("prog.c", 'int main(void) {\n#include "body.h"\nreturn 0; }\n')
    project.write("Makefile", "include flags.mk\nprog: prog.c body.h\n\t$(CC) $(F) -o $@ $<\n"
                  "body.h: body.in\n\t./generate <$< >$@\n")
    project.write(".gitignore", "prog\nbody.h\nflags.mk\ngenerate\nunused.log\n")
    project.commit()
    project.sh("echo F=-g >flags.mk && echo private >unused.log"
               " && printf '#!/bin/sh\\ncat' >generate && chmod +x generate"
               " && afid make && ! afid ./prog && echo >body.in && afid make")
    bundle = project.export()
    project.sh("rm -rf ./*")
    assert bundle.recipe["ways"][0]["command"]["argv"] == ["make"]
    assert "private" not in bundle.everything()
    bundle.verify()
    assert bundle.attempt("echo ';' >body.in")["result"] == "pass"


def test_a_script_takes_along_the_libraries_of_its_virtualenv(project):
    project.sh("python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages &&"
               " echo 'def half(n): return n // 2' >halves.py && echo 'unused = 1' >others.py")
    project.write("s.py", "import halves, sys\nprint(10 // halves.half(int(sys.argv[1])))\n")
    project.write("holiday-plans.txt", "")
    project.sh("afid .venv/bin/python s.py 4 && ! afid .venv/bin/python s.py 1 && afid wait")
    project.write("guard/__init__.py", "def least(n): return max(n, 1)\n")
    project.write("s.py", "import guard, halves, sys\n"
                  "print(10 // guard.least(halves.half(int(sys.argv[1]))))\n")
    bundle = project.export()
    project.sh("afid daemon stop && rm -rf ./* .venv")
    assert bundle.manifest["language"] == "python"
    assert (bundle.files("buggy"), bundle.files()) == (["s.py"], ["guard/__init__.py", "s.py"])
    assert not any(word in bundle.everything() for word in ("unused", "holiday"))
    bundle.verify()
    assert bundle.attempt("sed -i 's/(sys.argv.1.))/&+(sys.argv[1]==\"1\")/;s/10 ../&(/;2s/$/)/'"
                          " s.py")["result"] == "pass"
    assert bundle.attempt("echo '(' >>s.py")["result"] == "build-failed"


def test_only_a_verified_fix_becomes_a_bundle(project):
    project.crash()
    assert b"it is open" in project.sh("afid export 1 -o ../a", status=1).stderr
    assert b"usage" in project.sh("afid export 1", status=2).stderr
    assert b"cannot read no.tar.zst" in project.sh("afid show no.tar.zst", status=2).stderr
    assert not (project.root.parent / "a").exists()
