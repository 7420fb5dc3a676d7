"""`afid --expect FILE`."""

import pytest

SUM = 'int main() { int a, b; scanf("%d %d", &a, &b); fputs("log", stderr); printf("%d\\n", SUM); }'


@pytest.mark.parametrize("compiler", ["gcc", "gcc -static"])
@pytest.mark.parametrize("output", ["", ">out 2>&1", ">/dev/null"])
def test_the_loop(project, compiler, output):
    project.build(SUM.replace("SUM", "a - b"), compiler=compiler)
    project.sh(f"echo 5 >sum.txt; echo 3 2 | afid --expect sum.txt ./prog {output}; rm sum.txt")
    assert project.summaries() == ["prog: output differs from sum.txt"]
    assert b'line 1: expected "5", got "1"' in project.sh("afid show").stdout
    project.build(SUM.replace("SUM", "a * b"), compiler=compiler)
    project.build(SUM.replace("SUM", "a + b"), compiler=compiler)
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])
    assert project.fault()["kind"] == "output"


@pytest.mark.parametrize("command", ["./prog", "sh -c './prog >/dev/null; ./prog >t; cat t'",
                                     "--monitor seccomp ./prog"])
@pytest.mark.parametrize("output", ["|cat", ">out", ">/dev/null"])
def test_the_right_output_is_no_fault(project, command, output):
    project.build("int main() { for (int i = 1; i <= 300000; i++) printf(\"%d\\n\", i); }")
    project.sh(f"afid --expect <(seq 300000) {command} {output}")
    assert project.json("list") == []


def test_on_a_terminal(project):
    project.build(SUM.replace("SUM", "a + b"))
    shell = project.shell()
    assert "afid" not in shell.talk("echo 3 2 | afid --expect=<(echo 5) ./prog")
    assert "log6\r\nafid: captured" in shell.talk("echo 3 3 | afid --expect <(echo 5) ./prog")
    assert project.summaries() == ["prog: output differs from what was expected"]


@pytest.mark.parametrize("command, script", [
    ("sh s.sh", "echo log >&2; echo N; ls /none >&2; :"),
    ("node s.js", "console.error('log'); console.log('N')")])
def test_stderr_is_not_stdout_on_a_terminal(project, command, script):
    name = command.split()[1]
    project.write(name, script.replace("N", "5"))
    project.shell().talk(f"echo 5 >want; afid --expect want {command}")
    assert project.json("list") == []
    project.edit(name, "5", "4")
    project.shell().talk(f"afid --expect want {command}; afid wait")
    project.edit(name, "4", "5")
    assert project.fault()["state"] == "fixed"


@pytest.mark.parametrize("text, words", [
    (r"a\r\nb\r\n", "only in its line endings"),
    (r"\xef\xbb\xbfa\nb\n", "only by a byte order mark"),
    (r"a\nb", "only in the newline at the end"), (r"\xff\xfea\0", "saved as UTF-16")])
def test_what_an_editor_may_have_done_is_named(project, text, words):
    project.build('int main() { puts("a\\nb"); }')
    project.sh(f"printf '{text}' >want; afid --expect want ./prog")
    assert words in project.summaries()[0]


def test_a_crash_is_not_fixed_until_the_output_is_right(project):
    project.build(SUM.replace("SUM", "a / (b - 2)"))
    project.sh("echo 5 >want; echo 3 2 | afid --expect want ./prog", 136)
    project.build(SUM.replace("SUM", "a"))
    project.build(SUM.replace("SUM", "a + b"))
    assert project.outcome(others=1) == ("fixed", ["fail", "changed", "pass"])


def test_a_command_that_builds_first(project):
    project.write("main.go", 'package main\nimport "fmt"\nfunc main() { fmt.Println(4) }\n')
    project.sh("echo 5 >want; afid --expect want go run main.go")
    project.edit("main.go", "4", "5")
    project.sh("afid --expect want go run main.go")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("name, cause", [(".", "Is a directory"), ("big", "larger than 64 MB")])
def test_a_file_that_cannot_be_had(project, name, cause):
    done = project.sh(f"truncate -s 65M big; afid --expect {name} echo ran", 2)
    assert done.stdout == b"" and cause in done.stderr.decode()
