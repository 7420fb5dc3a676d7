"""The package at $AFID_PACKAGE, and the prefix that all other tests use.

tools/test makes both from a clone of a local git URL, which it removes before any test runs.
"""

import os
import re

import pytest

pytestmark = pytest.mark.slow


def harvest(project, prefix):
    project.env["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
    project.crash()
    assert project.json("locate")[0]["method"] == "coverage"
    project.reader("")
    assert project.proven()["verified"]
    assert os.readlink(f"/proc/{project.daemon_pid()}/exe").startswith(str(prefix))
    assert b"afid replay --junit" in project.sh("man afid-replay | cat").stdout


def test_a_prefix_that_has_been_moved(project):
    prefix = project.root.parent / "my prefix"
    project.sh(f"cp -r {os.environ['AFID_PREFIX']} '{prefix}'")
    harvest(project, prefix)


def test_the_package(project):
    package, root = os.environ["AFID_PACKAGE"], project.root.parent / "root"
    depends = project.sh(f"dpkg-deb -f {package} Depends").stdout.decode()
    assert all(re.search(rf"\b{name}", depends) for name in
               ("bubblewrap", "git,", "libgit2", "libdw1", "libsqlite3", "libcurl", "libglib",
                "libxml2"))
    assert b"Inst afid" in project.sh(f"apt-get --simulate install {package}").stdout
    dpkg = (f"PATH=$PATH:/sbin dpkg --root {root} --log /dev/null"
            " --force-not-root,depends,script-chrootless")
    project.sh(f"mkdir -p {root}/etc/apparmor.d/abi {root}/var/lib/dpkg &&"
               f" touch {root}/etc/apparmor.d/abi/4.0 && {dpkg} -i {package}")
    profile = os.readlink(root / "etc/apparmor.d/afid")
    assert "userns," in (root / profile[1:]).read_text()
    harvest(project, root / "usr")
    project.sh(f"afid daemon stop && {dpkg} --purge afid")
    assert project.sh(f"find {root}/usr {root}/etc -name '*afid*'", status=None).stdout == b""
    project.env["PATH"] = f"{os.environ['AFID_PREFIX']}/bin:/usr/bin:/bin"
