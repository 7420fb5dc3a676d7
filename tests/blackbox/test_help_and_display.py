"""Help, manual, completion, colour, pager and tables."""

import os
import re

import pytest
from conftest import CRASH


def commands(project):
    text = project.sh("afid --help").stdout.decode()
    return re.findall(r"^  ([a-z]+) ", text.split("Commands:")[1], re.M)


def test_each_command_has_an_example_and_a_page(project):
    names = commands(project)
    assert {"config", "fsck", "hooks", "list"} <= set(names)
    for name in names:
        assert f"Example:\n  afid {name}" in project.sh(f"afid {name} --help").stdout.decode()
    manual = project.sh(f"MANPATH={os.environ['AFID_PREFIX']}/share/man MANWIDTH=200"
                        " man --warnings afid afid.conf afid-server")
    assert manual.stderr == b"" and b"storage.quota" in manual.stdout
    assert all(re.search(rf"^ +{name}\b", manual.stdout.decode(), re.M) for name in names)


@pytest.mark.parametrize("typed, status, meant", [
    ("lsit", 127, "`afid list`"), ("help shw", 2, "`afid help show`"), ("list --jsno", 2, "--json"),
    ("--quite true", 2, "--quiet"), ("hist", 127, "`afid history`"),
    ("hooks instal git", 2, "`afid hooks install`"),
])
def test_suggestions(project, typed, status, meant):
    assert f"did you mean {meant}" in project.sh(f"afid {typed}", status=status).stderr.decode()


@pytest.mark.parametrize("shell, setup", [
    ("bash --norc", "source {}/bash-completion/completions/afid"),
    ("zsh -f", "fpath+=({}/zsh/site-functions); autoload compinit; compinit -u -D"),
])
def test_completion(project, shell, setup):
    terminal = project.shell(*shell.split())
    terminal.talk(setup.format(os.environ["AFID_PREFIX"] + "/share"))
    terminal.type("afid conf\tget storage.qu\t--js\t\n")
    terminal.until('"key": "storage.quota"')


def test_completion_in_fish(project):
    project.crash()
    project.fault()
    source = f"source {os.environ['AFID_PREFIX']}/share/fish/vendor_completions.d/afid.fish"
    offers = project.sh(f"fish -N -c '{source}; complete -C \"afid sho\";"
                        " complete -C \"afid show \"; complete -C \"afid hooks install sh\"'"
                        ).stdout.decode()
    assert re.search(r"^show\t.*^1\tSIGSEGV.*^shell", offers, re.M | re.S), offers


def test_colour_pager_and_width(project):
    project.build(f"void {'long_' * 30}(void) {{ {CRASH} }}\nint main() {{ {'long_' * 30}(); }}")
    project.sh("afid ./prog; afid wait")
    assert b"\033" not in project.sh("afid list; afid show").stdout
    terminal = project.shell()
    terminal.resize(8, 50)
    assert "\033[" in terminal.talk("afid list")
    plain = terminal.talk("NO_COLOR=1 afid list")
    assert "\033[" not in plain and "SIGSEGV" in plain
    assert max(map(len, plain.splitlines())) <= 50
    assert "paged Fault 1" in terminal.talk("NO_COLOR=1 PAGER='sed s/^/paged\\ /' afid show")
    assert "paged" not in terminal.talk("PAGER='sed s/^/pag\\ed/' afid list")
    assert "Fault 1" in terminal.talk("PAGER=no-such-pager afid show")
