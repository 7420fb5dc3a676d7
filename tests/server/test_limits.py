"""Large bodies, many requests, slow clients, TLS, and mistakes on the command line."""

import contextlib
import random
import select
import ssl
import subprocess

import pytest
from bundles import Draft
from harness import FAULTS, PROGRAM, Client, read_answer, until


def test_a_large_body_is_refused_before_it_is_sent(local):
    alice = local.serve().client("alice")
    with alice.begin_upload((512 << 20) + 1) as link:
        assert read_answer(link).refuses(413, "512 MB")


def test_a_client_that_sends_all_first_still_learns_the_cause(local):
    server = local.serve("--max-upload", "1")
    alice, body = server.client("alice"), bytes(20 << 20)
    assert alice.upload(body).refuses(413, "1 MB")
    assert alice.upload(iter([body])).refuses(413, "1 MB")
    assert server.anyone.upload(body).refuses(401)
    assert local.work_dirs() == []


def first_refusal(ask):
    return next(answer for answer in (ask() for _ in range(500)) if answer.status == 429)


def test_too_many_requests_slow_down_only_their_sender(local):
    server = local.serve("--rate", "2")
    alice, bob = server.client("alice"), server.client("bob")
    answer = first_refusal(lambda: alice.get(FAULTS))
    assert answer.refuses(429, "too many") and answer.headers["Retry-After"] == "1"
    assert bob.get(FAULTS).status == 200
    until(lambda: alice.get(FAULTS).status == 200)


def test_guessing_tokens_is_slowed_down(local):
    server = local.serve()
    assert first_refusal(lambda: Client(server, "guess").get(FAULTS)).refuses(429, "not valid")
    assert server.client("alice").get(FAULTS).status == 200


@pytest.mark.parametrize("options, status", [([], 429), (["--behind-proxy"], 200)])
def test_a_proxy_is_believed_only_if_there_is_one(local, options, status):
    anyone = local.serve("--public", "--rate", "1", *options).anyone

    def ask(sender):
        return anyone.ask("GET", FAULTS, headers={"X-Forwarded-For": sender})
    first_refusal(lambda: ask(f"127.0.1.{random.randrange(250)}, 127.0.0.2"))
    assert max(ask("127.0.0.3").status for _ in range(3)) == status


def drip_until_closed(links):
    def are_closed():
        for link in list(links):
            with contextlib.suppress(OSError):
                link.send(b"x")
                if not select.select([link], [], [], 0)[0] or link.recv(1):
                    continue
            links.remove(link)
            link.close()
        return not links
    return until(are_closed)


def test_slow_clients_are_dropped_and_hold_nobody_up(local):
    server = local.serve("--timeout", "1")
    alice = server.client("alice")
    silent = [server.socket() for _ in range(100)]
    in_head, in_body = server.socket(), alice.begin_upload(1 << 20)
    in_head.sendall(b"GET / HTTP/1.1\r\nX-Slow: ")
    alice.add(Draft())
    assert drip_until_closed([in_head, in_body])
    for link in silent:
        with link:
            assert link.recv(1) == b""
    until(lambda: local.work_dirs() == [])


def test_a_body_that_starts_fast_cannot_trickle_afterwards(local):
    link = local.serve("--timeout", "1").client("alice").begin_upload(8 << 20)
    link.sendall(bytes(4 << 20))
    assert drip_until_closed([link])


def stall(stack, client, count):
    links = [stack.enter_context(client.begin_upload(1000)) for _ in range(count)]
    for link in links:
        link.sendall(b"x")
    return links


def test_stalled_uploads_hold_up_only_their_sender(server):
    alice, bob, work_dirs = server.client("alice"), server.client("bob"), server.place.work_dirs
    with contextlib.ExitStack() as stack:
        stall(stack, alice, 32)
        until(lambda: len(work_dirs()) == 32)
        for link in stall(stack, alice, 300):
            answer = read_answer(link)
            assert answer.refuses(429, "32 of them yours") and answer.headers["Retry-After"]
        bob.add(Draft("his"))
        assert bob.get("/healthz").status == 200 and len(work_dirs()) == 32
    until(lambda: work_dirs() == [])
    alice.add(Draft())


def test_uploads_under_way_are_bounded_but_each_participant_gets_one(local):
    server = local.serve()
    clients = [server.client(f"user{i}") for i in range(9)]
    with contextlib.ExitStack() as stack:
        for client in clients[:8]:
            stall(stack, client, 32)
        until(lambda: len(local.work_dirs()) == 256)
        clients[8].add(Draft())
        stall(stack, clients[8], 1)
        until(lambda: len(local.work_dirs()) == 257)
        assert clients[8].upload(Draft("next").packed()).refuses(429, "257 uploads")


def test_clients_that_do_not_read_take_bounded_memory(local):
    alice, path = local.serve().client("alice"), "/api/v1/export.jsonl"
    uid, *_ = [alice.add(Draft(f"f{i}", new_line=" " * 1_000_000)) for i in range(12)]
    with contextlib.ExitStack() as stack:
        for _ in range(32):
            assert stack.enter_context(alice.begin("GET", path)).recv(12) == b"HTTP/1.1 200"
        assert alice.get(path).refuses(503, "large answers")
        assert alice.get(f"{FAULTS}/{uid}/patch").refuses(503, "large answers")
        assert len(alice.uids()) == 12
    until(lambda: alice.get(path).status == 200)


def test_tls_from_certificate_files(local, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    server = local.serve("--tls-cert", certificate, "--tls-key", key)
    assert server.url.startswith("https://")
    server.tls = ssl.create_default_context(cafile=certificate)
    alice, draft = server.client("alice"), Draft(data=random.randbytes(200_000))
    assert alice.get(f"{FAULTS}/{alice.add(draft)}/bundle").body == draft.packed()
    signed_in = server.anyone.ask("POST", "/sign-in", f"token={alice.token}")
    assert "; Secure" in signed_in.headers["Set-Cookie"]
    swapped = local.run("serve", "--listen", "127.0.0.1:0", "--tls-cert", key, "--tls-key",
                        certificate, status=2)
    assert "key.pem has no line" in swapped.stderr and "certificate" in swapped.stderr
    text = key.read_text()
    key.write_text("\ufeffFor the server:\r\n" + text.replace("\n", " \r\n  "))
    local.serve("--tls-cert", certificate, "--tls-key", key)
    key.write_text(text, encoding="utf-16")
    assert "key.pem:1: it has NUL bytes, as UTF-16" in local.run(
        "serve", "--tls-cert", certificate, "--tls-key", key, status=2).stderr


@pytest.mark.parametrize("value", ['"secret"', "secret\r", "secret "])
def test_a_variable_that_kept_its_quotes_or_line_ending_is_named(local, value):
    local.environment.update(AWS_ACCESS_KEY_ID="key", AWS_SECRET_ACCESS_KEY=value,
                             AWS_ENDPOINT_URL=local.serve().url)
    told = local.run("token", "list", "--blobs", "s3://bucket", status=2).stderr
    assert "AWS_SECRET_ACCESS_KEY has quotes, spaces or a line ending" in told


def test_a_mistake_on_the_command_line_is_named(local):
    assert "no repository" in local.run("token", "list", status=2).stderr
    taken = f"127.0.0.1:{local.serve().port}"
    for arguments, cause in [
            (["serve", "--listen", taken], "in use"), (["serve", "--listen", "8340"], "HOST:PORT"),
            (["serve", "--timeout", "0"], "--timeout"), (["serve", "--odd"], "--odd"),
            (["serve", "--quota", "-1"], "--quota"), (["serve", "--quota", "1GB"], "--quota"),
            (["serve", "--tls-key", "key.pem"], "--tls-cert"), (["dance"], "dance"),
            (["serve", "--database", "mysql://"], "postgresql://"),
            (["serve", "--blobs", "ftp://"], "s3://"), (["serve", "--blobs", "s3://b"], "AWS_"),
            (["token", "add"], "NAME"), (["token", "add", "a\x1b[2J"], "printable"),
            (["token", "add", "=1+1"], "name"), (["token", "add", "a", "--role", "x"], "reader"),
            (["token", "add", "a", "--count", "0"], "--count"), (["migrate"], "--database")]:
        done = local.run(*arguments, status=2)
        assert cause in done.stderr and done.stdout == "", arguments
    assert "--data" in subprocess.run([PROGRAM, "serve"], capture_output=True, text=True).stderr
