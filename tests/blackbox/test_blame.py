"""Finding the revision on which a case began to fail."""

import json

from conftest import CRASH, HEADERS, READER


def blame(project):
    return json.loads(project.sh("afid blame --json").stdout)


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
