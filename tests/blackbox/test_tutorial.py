"""Keeps the tutorial and the README true: types their commands into a terminal, in order, and
compares what the terminal shows with what the page says.

Each ```console block of a page is played. A line that starts with "$ " is a command, and the lines
up to the next command are its output.
"""

import re
import shutil
from pathlib import Path

import pytest
from shell import PROMPT

SOURCE = Path(__file__).parents[2]
# The home folder that the pages show.
HOME = "/home/ann"
# What may differ from one run to the next, and what replaces it on both sides of the comparison.
FREE = [
    (r"\b[0-9a-f]{10,64}\b", "HASH"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME"),
    # A bundle is compressed, and holds hashes, times and paths.
    (r"(?<=\.tar\.zst \()[\d.]+ KB", "SIZE"),
    # `afid minimize` tries as many inputs at a time as there are processors.
    (r"(?<=found in )\d+(?= replays)", "COUNT"),
    # On a busy machine fewer similar inputs are tried in the time that they have.
    (r"\d+(?= similar inputs)", "COUNT"),
]


def steps(page):
    """Returns each command of the page, with the output that the page shows for it."""
    blocks = re.findall(r"^```console\n(.*?)^```$", page.read_text(), re.M | re.S)
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.M)


def screen(written):
    """Returns the text that stays on a terminal, where a progress line overwrites itself."""
    lines = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", written).split("\r\n")
    return "\n".join(line.rpartition("\r")[2] for line in lines)


def comparable(text):
    for pattern, name in FREE:
        text = re.sub(pattern, name, text)
    return [line.rstrip() for line in text.rstrip().splitlines()]


@pytest.mark.parametrize("page", ["docs/tutorial.md", "README.md"])
def test_the_page_shows_what_its_commands_print(project, page):
    shutil.copytree(SOURCE / "examples", project.root / "examples")
    project.sh("git config --global user.name Ann && git config --global user.email ann@localhost")
    shell = project.shell()
    played = steps(SOURCE / page)
    assert any(command.startswith("afid patch") for command, _ in played)
    for command, expected in played:
        shown = screen(shell.talk(command)).removesuffix(PROMPT)
        shown = shown.replace(project.env["HOME"], HOME)
        assert comparable(shown) == comparable(expected), f"$ {command}\n{shown}"
