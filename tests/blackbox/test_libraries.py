"""Which libraries afid's programs load. Each one adds to the time that a program takes to start."""

import os
import re

import pytest

SLOW = {"libgit2", "libcurl", "libarchive", "libsqlite3", "libxml2"}


def loaded(project, name):
    """Directly or through another library. The names lack versions and variants such as -gnutls."""
    listing = project.sh(f"ldd '{os.environ['AFID_PREFIX']}/libexec/afid/{name}'").stdout.decode()
    return set(re.findall(r"^\s*(lib\w+)\S* => ", listing, re.M))


@pytest.mark.parametrize("program, needed", [
    ("afid-record", set()),
    ("afid-init", set()),
    ("afidd", {"libsqlite3", "libgit2"}),
    ("afid-cli", {"libsqlite3"}),
    ("afid-replay", {"libsqlite3", "libgit2"}),
    ("afid-full", SLOW)])  # libarchive brings libxml2
def test_a_program_loads_only_the_slow_libraries_that_it_needs(project, program, needed):
    assert loaded(project, program) & SLOW == needed


@pytest.mark.parametrize("library", ["libafid-preload.so", "playback/libafid-preload.so"])
def test_a_preload_library_loads_libc_alone(project, library):
    assert loaded(project, library) == {"libc"}


@pytest.mark.parametrize("command, programs", [
    ("list", ["afid-cli"]),
    ("replay", ["afid-cli", "afid-replay"]),
    ("show", ["afid-cli", "afid-full"])])
def test_a_command_runs_in_the_program_of_its_row(project, command, programs):
    done = project.sh(f"LD_SHOW_AUXV=1 afid {command} --help")
    assert f"afid {command}".encode() in done.stdout
    assert re.findall(r"^AT_EXECFN: .*/(afid-\w+)$", done.stdout.decode(), re.M) == programs
