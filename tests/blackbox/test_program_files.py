"""Fixes in tracked files that are neither compiled nor imported."""

import pytest

RENDER = """import re, sys
user = {"name": "b"}
def render(text):
    return re.sub(r"{{user.(\\w+)}}", lambda field: user[field[1]], text)
"""


def fail_and_edit(project, path, command):
    """The command fails on a mistyped field in that file, and passes once it is corrected."""
    project.write(path, "<p>{{user.nmae}}</p>\n")
    project.commit()
    project.sh(f"! afid {command} && afid wait")
    project.edit(path, "nmae", "name")
    project.sh(f"afid {command}")


def test_a_template_in_a_folder_of_any_name(project):
    project.write("app.py", RENDER + 'print(render(open(f"screens/{sys.argv[1]}.html").read()))')
    fail_and_edit(project, "screens/home.html", "python3 app.py home")
    assert project.fault()["resolution"] == "fixed"
    assert project.patch() == ["-<p>{{user.nmae}}</p>", "+<p>{{user.name}}</p>"]


@pytest.mark.parametrize("path, script, argument", [
    ("pages/mine.html", "app.py", "pages/mine.html"),
    ("fixtures/page.tmpl", "app.py", ""),
    ("pages/page.tmpl", "test_app.py", ""),
])
def test_input_and_test_data_are_no_part_of_the_program(project, path, script, argument):
    project.write(script, RENDER + f'render(open("{path}").read())')
    fail_and_edit(project, path, f"python3 {script} {argument}")
    fault = project.proven()
    assert fault["state"] == "open" and fault["reason"].startswith(f"{path} was edited")
    project.sh(f"git checkout {path} && ! afid python3 {script} {argument}")
    assert project.fault()["reason"] is None
    project.sh("afid accept 1", status=1)


def accept(project, path):
    assert "run `afid accept 1`" in project.json("show 1")["reason"]
    project.sh("afid accept 1; afid verify 1", None)
    fault = project.json("show 1")
    assert (fault["state"], fault["accepted"], fault["verified"]) == ("fixed", True, False)
    assert f"+++ b/{path}\n" in project.sh("afid patch 1").stdout.decode()


def test_an_edit_of_what_was_taken_for_input_is_accepted(project):
    project.write("app.py", RENDER + 'print(render(open("page.txt").read()))')
    fail_and_edit(project, "page.txt", "python3 app.py")
    accept(project, "page.txt")
    # The next such edit needs the developer's word again.
    project.edit("page.txt", "name", "nmae")
    assert project.fault()["state"] == "regressed"
    project.edit("page.txt", "nmae}}", "name}}!")
    assert project.fault()["state"] == "regressed"


def test_an_obsolete_fault_of_a_compiled_program_is_accepted(project):
    project.build('int main() { return fgetc(fopen("rules.dat", "r")) == \'x\' ? 3 : 0; }')
    project.write("rules.dat", "x\n")
    project.commit()
    project.sh("! afid ./prog && afid wait && echo y >rules.dat && afid ./prog")
    assert project.json("show 1")["resolution"] == "obsolete"
    accept(project, "rules.dat")
    assert project.patch() == ["-x", "+y"] and project.export().manifest["accepted"]


def test_an_edit_that_a_suite_needed_is_accepted(project):
    project.write("app.py", 'def rate():\n    return int(open("rate.dat").read())\n')
    project.write("test_app.py", "import app, unittest\nclass T(unittest.TestCase):\n"
                                 "    def test_rate(self): self.assertEqual(app.rate(), 7)\n")
    project.write("rate.dat", "6\n")
    project.commit()
    run = "afid python3 -B -m unittest"
    project.sh(f"! {run} && afid wait && echo 7 >rate.dat && {run}")
    accept(project, "rate.dat")
