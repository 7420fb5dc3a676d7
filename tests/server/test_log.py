"""The request log on stderr."""

import contextlib
import re
import subprocess

import pytest
from bundles import Draft
from harness import FAULTS, PATIENCE, Client


@pytest.fixture
def logged(local, tmp_path):
    """Starts a server, and gives a function that stops it and returns its log."""
    def start(*options):
        with open(tmp_path / "log", "w") as log:
            server = local.serve(*options, stderr=log)
        return server, lambda: server.stop() or (tmp_path / "log").read_text()
    return start


def test_each_request_gets_a_line(logged):
    server, read_log = logged()
    alice, body = server.client("alice"), Draft().packed()
    who = alice.get("/api/v1/whoami").json["pseudonym"]
    alice.upload(body)
    server.anyone.get("/absent%0a%1b[2J")
    lines = [re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z 127\.0\.0\.1 (.*) ms=\d+", line)[1]
             for line in read_log().splitlines()]
    assert sorted(lines) == ["GET /absent%0A%1B%5B2J 404 who=- received=0",
                             f"GET /api/v1/whoami 200 who={who} received=0",
                             f"POST {FAULTS} 201 who={who} received={len(body)}"]


def test_it_has_no_token_session_or_name(logged):
    server, read_log = logged("--behind-proxy")
    alice, admin = server.client("alice"), server.client("root", "admin")
    token, digits = alice.token, alice.token.removeprefix("afid_")
    cookie = server.anyone.ask("POST", "/sign-in", f"token={token}").headers["Set-Cookie"]
    session = re.match(r"afid_session=(\w+)", cookie)[1]
    assert server.anyone.ask("GET", "/", headers={"Cookie": cookie}).status == 200
    for path in (f"/?token={token}", f"/{token}", f"/faults/{digits}", f"/{token.upper()}",
                 "/" + "".join(f"%{byte:x}" for byte in token.encode()), f"/{session}"):
        alice.get(path)
    server.anyone.ask(token, "/", headers={"X-Forwarded-For": token})
    Client(server, f'"{token}"').get(FAULTS)
    assert admin.ask("DELETE", "/api/v1/participants/alice").status == 200
    log = read_log().lower()
    assert len(log.splitlines()) == 11
    for secret in digits[8:24], admin.token[-16:], session[8:24], "alice":
        assert secret not in log


def test_it_can_be_turned_off(logged):
    server, read_log = logged("--no-request-log")
    server.client("alice").add(Draft())
    assert read_log() == ""


def serve_until_the_log_is_full(place):
    server = place.serve("--rate", "0", stderr=subprocess.PIPE)
    with contextlib.closing(server.connect()) as connection:
        for _ in range(2500):
            connection.request("GET", "/" + "%20" * 200)
            assert connection.getresponse().read()
    server.process.terminate()
    return server.process


def test_a_log_that_is_read_late_holds_up_no_request(local):
    process = serve_until_the_log_is_full(local)
    assert "lines were dropped" in process.communicate()[1] and process.returncode == 0


def test_a_log_that_is_never_read_does_not_keep_the_server_from_stopping(local):
    with serve_until_the_log_is_full(local) as process:
        assert process.wait(PATIENCE) == 0
