"""A build script that git ignores stays out of revisions, however the repositories are laid out."""

import pytest
from conftest import CRASH

SETUP = """set -e
git config --global user.name a; git config --global user.email a@localhost
git config --global protocol.file.allow always
git init -q ../library; cd ../library
echo own.mk >.gitignore; touch rules.mk; git add .; git commit -qm one
cd ../project; git init -q; printf 'local.mk\\nprivate/\\nprog\\n' >.gitignore
"""


def revision_files(project, layout, scripts, variables=""):
    """Builds with a Makefile that includes the scripts. Returns those that the revision has."""
    project.write("prog.c", f"int main(void) {{ {CRASH} }}")
    project.write("Makefile", f"include {scripts}\nprog: prog.c\n\tgcc -o prog prog.c\n")
    project.sh(f"{SETUP} git add .; git commit -qm one; {layout}\n"
               f"for name in {scripts}; do [ -e $name ] || echo '# private' >$name; done")
    project.sh(f"export A=1 {variables}; afid make && ! afid ./prog && afid wait"
               " && afid checkout 1 --buggy ../buggy")
    return {name for name in scripts.split() if (project.root.parent / "buggy" / name).is_file()}


@pytest.mark.parametrize("layout", [
    "git submodule add -q ../library lib",
    "git submodule add -q ../library lib; git config submodule.lib.active false",
    "git clone -q ../library lib",
])
def test_beside_and_inside_another_repository(project, layout):
    scripts = "lib/rules.mk local.mk new.mk lib/own.mk lib/local.mk lib/new.mk"
    assert revision_files(project, layout, scripts) == {"lib/rules.mk", "new.mk", "lib/new.mk"}


def test_behind_a_symlink(project):
    layout = "mkdir private public; ln -s private a; ln -s public b"
    scripts = "a/x.mk b/local.mk local.mk new.mk private/x.mk public/local.mk"
    assert revision_files(project, layout, scripts) == {"new.mk"}


def test_a_path_that_git_refuses_does_not_spoil_the_others(project):
    layout = "git submodule add -q ../library lib; git commit -qm two; git submodule deinit -q lib"
    assert revision_files(project, layout, "lib/x.mk local.mk new.mk") == {"new.mk"}


def test_gits_variables_do_not_mislead(project):
    variables = "GIT_LITERAL_PATHSPECS=1 GIT_DIR=$PWD/../library/.git"
    assert revision_files(project, ":", "local.mk new.mk", variables) == {"new.mk"}


def test_where_git_cannot_answer_untracked_scripts_count_as_ignored(project):
    assert revision_files(project, "echo '[broken' >>.git/config", "local.mk new.mk") == set()
