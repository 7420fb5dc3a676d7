"""The git that afid starts contacts no remote, and runs no program that a repository names."""

import json

import pytest
from conftest import CRASH, HEADERS, READER


def logging_program(project, name, command):
    """A program that notes each call in ../calls, and then becomes `command`."""
    path = project.root.parent / name
    path.write_text(f'#!/bin/sh\necho {name} >>{project.root.parent}/calls\nexec {command} "$@"\n')
    path.chmod(0o755)
    return path


def partial_clone(project, options):
    """Makes the project a clone of four commits, of which the third brought the crash."""
    commits = []
    for number in range(4):
        project.write("prog.c", HEADERS + READER.replace("BODY", CRASH if number >= 2 else ""))
        project.write("notes.txt", f"version {number}")
        commits.append(project.commit())
    upload = logging_program(project, "upload-pack", "git-upload-pack")
    project.sh(f"""set -e; git clone -q --bare . ../origin; rm -rf .git .gitignore *
        git -C ../origin config uploadpack.allowFilter true
        git clone -q {options} file://$PWD/../origin .
        git config remote.origin.uploadpack {upload}; git config protocol.allow always""")
    return commits


def blame_crash(project):
    project.sh(": >../calls; echo x >in.txt; afid gcc -g -o prog prog.c && ! afid ./prog in.txt")
    project.proven()
    return json.loads(project.sh("afid blame --json").stdout)


def calls(project):
    return (project.root.parent / "calls").read_text().split()


@pytest.mark.parametrize("options, absent, knows_switch", [
    ("--filter=blob:none", "prog.c", True),
    ("--filter=blob:none", "prog.c", False),
    ("--filter=tree:0", "its folders", True),
])
def test_nothing_is_fetched_into_a_partial_clone(project, options, absent, knows_switch):
    commits = partial_clone(project, options)
    if not knows_switch:
        project.write("../old/git", '#!/bin/sh\nunset GIT_NO_LAZY_FETCH; exec /usr/bin/git "$@"')
        project.sh("chmod +x ../old/git")
        project.env["PATH"] = f"{project.root.parent}/old:{project.env['PATH']}"
    found = blame_crash(project)
    assert {"revision": commits[1], "reason": f"lacks {absent} in this partial clone"} \
        in found["skipped"]
    assert not found["exact"]
    project.reader("")
    assert project.proven()["verified"]
    project.sh("afid export -o ../fault.tar.zst && afid fsck && afid gc")
    assert calls(project) == []
    project.sh(f"git show {commits[0]}:notes.txt")
    assert calls(project)


def test_blame_does_without_absent_documents(project):
    commits = partial_clone(project, "--filter=blob:none")
    project.sh(f"git show {commits[0]}:prog.c")
    found = blame_crash(project)
    assert (found["introduced_revision"], found["exact"]) == (commits[2], True)
    assert calls(project) == []


def test_filters_and_monitors_are_not_started(project):
    """git-lfs downloads in such a filter."""
    project.write(".gitattributes", "* filter=large diff=large\n")
    for body in ("", CRASH):
        project.write("prog.c", HEADERS + READER.replace("BODY", body))
        commit = project.commit()
    for key in ("filter.large.smudge", "filter.large.clean", "diff.large.textconv",
                "core.fsmonitor"):
        project.sh(f"git config {key} {logging_program(project, key, 'cat')}")
    assert blame_crash(project)["introduced_revision"] == commit
    project.reader("")
    assert project.proven()["verified"]
    assert calls(project) == []
    project.sh("git status")
    assert calls(project)
