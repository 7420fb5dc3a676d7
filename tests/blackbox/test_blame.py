"""Finding the revision on which a case began to fail."""

import json

import pytest
from conftest import CRASH, HEADERS, READER

POINTER = "int main(void) { int x = 0, *p = &x; return *p; }\n\n\n"
BUILD = "afid gcc -g -o prog prog.c"


def blame(project):
    return json.loads(project.sh("afid blame --json").stdout)


def answer(project):
    found = blame(project)
    return [found[key] for key in ("introduced_revision", "previous_revision", "source", "exact")]


def test_among_afids_revisions(project):
    for body in ("", "/* 1 */", "assert(0);", "assert(0); broken", "assert(0); /* 2 */"):
        project.write("prog.c", HEADERS + READER.replace("BODY", body))
        project.sh("afid gcc -DNDEBUG -o prog prog.c", None)
    project.crash("assert(0); /* 3 */")
    revisions = project.revisions()
    found = blame(project)
    assert (found["introduced_revision"], found["previous_revision"]) == tuple(revisions[2:0:-1])
    assert (found["source"], found["exact"]) == ("afid", True)
    assert project.fault()["introduced_revision"] == revisions[2]


def test_among_the_developers_commits(project):
    project.write("Makefile", "prog: old.c\n\tgcc -o $@ $<\n")
    commits = []
    for number in range(12):
        if number == 8:
            project.sh("git mv old.c prog.c && sed -i s/old.c/prog.c/ Makefile")
        project.write("old.c" if number < 8 else "prog.c", HEADERS + READER.replace(
            "BODY", f"{CRASH if number >= 5 else ''} /* {number} */"))
        commits.append(project.commit(f"step {number}"))
    project.sh("echo x >in.txt && afid make && ! afid ./prog in.txt")
    before = project.sh("git status --porcelain; git reflog; ls -l --full-time").stdout
    found = blame(project)
    assert (found["introduced_revision"], found["source"]) == (commits[5], "git")
    assert b"step 5" in project.sh("afid blame").stdout
    assert project.sh("git status --porcelain; git reflog; ls -l --full-time").stdout == before


def test_a_revision_that_does_not_build_leaves_doubt(project):
    for body in ("", "broken"):
        project.write("prog.c", HEADERS + READER.replace("BODY", body))
        project.sh("afid gcc -o prog prog.c", None)
    project.crash()
    assert blame(project)["exact"] is False
    text = project.sh("afid blame").stdout.decode()
    assert f"skipped {project.revisions()[1][:10]}, which does not build" in text


def test_a_regression_in_a_script(project):
    project.write("s.py", "[][0]")
    project.sh("! afid python3 s.py")
    for text in ("[1][0]", "[1][0] # edited", "[][0] # back", "[][0] # still"):
        project.sh("afid wait")
        project.write("s.py", text)
    assert blame(project)["introduced_revision"] == project.revisions()[3]


@pytest.mark.parametrize("pull, is_built_before", [
    ("git merge -q --no-ff --no-edit topic", True),
    ("git merge -q --no-ff --no-edit topic", False),
    ("git checkout -qb next && git merge -q --no-ff --no-edit topic && git checkout -q main"
     " && git merge -q --no-ff --no-edit next", True),
], ids=["merge", "older than afid", "merge of a merge"])
def test_within_a_merged_branch(project, pull, is_built_before):
    project.write("prog.c", POINTER)
    project.commit()
    project.sh("git checkout -qb topic && echo // one >>prog.c")
    before = project.commit()
    project.edit("prog.c", "&x", "0")
    culprit = project.commit()
    project.sh("echo // two >>prog.c && git commit -qam two && git checkout -q main && echo >mine")
    project.commit()
    project.sh(f"{BUILD if is_built_before else ':'} && {pull} && {BUILD} && ! afid ./prog")
    assert answer(project) == [culprit, before, "git", True]


@pytest.mark.parametrize("theirs, exact", [("", True), ("broken", False)])
def test_a_merge_of_two_branches_that_do_not_fail(project, theirs, exact):
    project.write("prog.c", '#include "b.h"\nint a = 2;\nint main() { return 9 / (a - b) > 9; }\n')
    project.write("b.h", "int b = 0;\n")
    project.commit()
    project.sh(f"git checkout -qb topic && echo 'int b = 1; {theirs}' >b.h && git commit -qam b"
               " && git checkout -q main && sed -i s/2/1/ prog.c")
    before = project.commit()
    project.sh(f"{BUILD} && git merge -q --no-commit topic; echo 'int b = 1;' >b.h")
    merge = project.commit()
    project.sh(f"{BUILD} && ! afid ./prog")
    assert answer(project) == [merge, before, "git", exact]


@pytest.mark.parametrize("is_committed", [True, False])
def test_one_commit_and_an_uncommitted_edit(project, is_committed):
    project.write("prog.c", POINTER)
    before = project.commit()
    edits = ["sed -i 's/&x/0/' prog.c", "echo // more >>prog.c"][::1 if is_committed else -1]
    project.sh(f"{BUILD} && {edits[0]}")
    commit = project.commit()
    project.sh(f"{edits[1]} && {BUILD} && ! afid ./prog")
    assert answer(project) == ([commit, before, "git", True] if is_committed
                               else [*project.revisions()[::-1], "afid", True])
