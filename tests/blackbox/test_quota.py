"""What a developer is told when the server's quota refuses a fault."""

import random

import pytest
from conftest import CRASH
from test_sharing import repository, uploads  # noqa: F401


@pytest.mark.parametrize("repository", [["--quota", "1"]], indirect=True)
def test_push_shows_the_refusal_and_an_automatic_upload_is_held(project, repository):  # noqa: F811
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url}")
    project.reader(CRASH)
    (project.root / "in.txt").write_bytes(b"x" + random.Random(1).randbytes(1_500_000))
    project.sh("! afid ./prog in.txt")
    project.reader("")
    told = project.sh("afid wait --all && afid push --yes", status=2).stderr.decode()
    assert "fault 1 is not sent" in told and "your quota of 1 MB: it needs 1.4 MB" in told
    assert "here take 0 bytes; ask the server's operator" in told
    project.sh("afid config set upload.delay 0 && afid config set upload.mode auto")
    upload, = uploads(project)
    assert upload["state"] == "held" and "your quota" in upload["reason"]
    assert repository.uids() == []
