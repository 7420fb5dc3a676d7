"""afid export --test: tests that run without afid, in any checkout."""

from conftest import CRASH

BARE = "PATH=/usr/bin:/bin "


def test_it_fails_and_passes_in_a_clone(project):
    source = """int main(int c, char **v) { char a[9] = "", b[9] = "", d[9] = "";
        read(open(v[1], 0), a, 8); read(open(v[2] + 5, 0), b, 8); read(0, d, 8);
        creat("out/log", 0600);
        if (*a == 'a' && !strcmp(b, "b\\r\\n") && *d == 'd' && getenv("MODE") && *v[3] == '$'
            && !access("out", 0)) { BODY } }"""
    project.build(source.replace("BODY", CRASH))
    project.commit()
    project.write("it's here/a @ROOT@", "a")
    project.sh("mkdir out && printf 'b\\r\\n' >../b && echo d | SPARE=private MODE='x y'"
               " afid ./prog \"$PWD/it's here/a @ROOT@\" --in=../b '$(touch hurt)';"
               " rm -r out it* ../b")
    project.sh("afid export --test tests/one")
    assert b"not empty" in project.sh("afid export --test tests/one", status=2).stderr
    script = (project.root / "tests/one/run.sh").read_text()
    assert "private" not in script and str(project.root.parent) not in script
    project.sh("echo stdin >>.git/info/exclude")
    project.commit()
    project.sh("shellcheck tests/one/run.sh && git -c core.autocrlf=input clone -q . '../a clone'")
    run = f"cd / && {BARE} '{project.root.parent}/a clone/tests/one/run.sh'"
    assert b"is not built" in project.sh(run, status=2).stderr
    project.sh("cp prog '../a clone'")
    assert b"exit status 139" in project.sh(run, status=1).stderr
    project.build(source.replace("BODY", ""))
    project.sh(f"cp prog '../a clone' && {run}")
    assert project.sh("git -C '../a clone' status --short").stdout == b""
    assert b"stdin is missing" in project.sh(f"rm ../a*/tests/one/stdin; {run}", status=2).stderr


def test_a_handled_fault_keeps_its_status(project):
    project.crash()
    project.reader("exit(3);")
    project.sh(f"afid export --test ../test && rm in.txt && {BARE} ../test/run.sh")
    project.reader("exit(4);")
    assert b"4, and not 3" in project.sh(f"cd .. && {BARE} test/run.sh project", status=1).stderr


def test_expected_output_of_a_script_on_a_terminal(project):
    project.write("tools/job.py", "from sums import twice\nprint(twice(int(input())))\n")
    project.write("tools/sums.py", "def twice(n): return n * n\n")
    project.write("right", "6\n")
    project.commit()
    project.shell().talk("(cd tools; afid --expect ../right python3 -B job.py >/dev/null) && :",
                         ("", "3\n"))
    project.sh("afid export --test t")
    assert b"wrong output" in project.sh(f"{BARE} t/run.sh", status=1).stderr
    project.edit("tools/sums.py", "n * n", "n + n + 0")
    project.sh(f"{BARE} t/run.sh")


def test_what_a_script_cannot_give_is_said(project):
    project.build(f'int main() {{ if (isatty(1)) {CRASH} }}')
    project.shell().talk("afid ./prog")
    assert b"it needs a terminal" in project.sh("afid export --test t", status=2).stderr
    project.build('int main() { if (!access("../far", 0)) abort(); }')
    project.sh("touch ../far; afid ./prog", status=None)
    assert b"far, which is outside" in project.sh("afid export --test t", status=2).stderr
    assert not (project.root / "t").exists()
