"""The way from a developer's machine to the repository, and on to a researcher's."""

import http.server
import json
import queue
import re
import ssl
import subprocess
import threading
import time

import pytest
import test_network as network
from conftest import CRASH


class Repository:
    """The real server."""

    def __init__(self, project, options=()):
        self.project = project
        self.data = project.root.parent / "repository"
        self.tokens = {role: project.sh(f"afid-server token add {role} --role {role}"
                                        f" --data {self.data}").stdout.decode().strip()
                       for role in ("uploader", "verifier")}
        self.process = subprocess.Popen(
            ["afid-server", "serve", "--data", self.data, "--listen", "127.0.0.1:0", *options],
            env=project.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.url = re.search(r"http://[\d.:]+", self.process.stdout.readline())[0]

    def visit(self, command, status=0):
        """As the verifier, who has never logged in."""
        return self.project.sh(
            f"mkdir -p ../lab && cd ../lab && export HOME=$PWD AFID_HOME=$PWD/state AFID_SERVER="
            f"{self.url} AFID_TOKEN={self.tokens['verifier']} && {command}", status).stdout

    def uids(self):
        return [fault["uid"] for fault in json.loads(self.visit("afid search --json"))]


@pytest.fixture
def repository(project, request):
    repository = Repository(project, getattr(request, "param", []))
    yield repository
    repository.process.terminate()
    repository.process.communicate()


@pytest.fixture
def stand_in():
    """A server that gives the answers in its list, and queues what it was asked."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = server.answers.pop(0)
            server.requests.put((time.time(), self.headers, body))
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_DELETE = answer

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.answers, server.requests = [], queue.Queue()
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.start = threading.Thread(target=server.serve_forever, args=[0.02]).start
    yield server
    server.shutdown()
    server.server_close()


def fix(project):
    project.crash()
    project.reader("")
    project.sh("afid wait --all")


def uploads(project):
    return project.proven(1)["uploads"]


def test_a_fault_is_pushed_found_pulled_verified_and_withdrawn(project, repository):
    fix(project)
    assert b"afid login" in project.sh("afid push --yes", status=2).stderr
    project.sh(f"echo wrong | afid login {repository.url}", status=2)
    project.settings("# mine\r\n[capture]\r\nmax-size = 1MB # small\r\n")
    project.sh(f"printf ' %s\\r\\n' {repository.tokens['uploader']} | afid login {repository.url}/")
    assert project.sh("cd ~/.config/afid && grep -c 'mine\\|small' config && stat -c %a tokens.json"
                      ).stdout == b"2\n600\n"
    assert b"--yes" in project.sh("afid push", status=2).stderr
    shell = project.shell()
    assert "in.txt" in shell.talk("afid push", (r"\[y/N\] ", "\n"))
    assert repository.uids() == [] and uploads(project) == []
    shell.talk("afid push", (r"\[y/N\] ", "y\n"))
    uid, = repository.uids()
    assert [(upload["state"], upload["uid"]) for upload in uploads(project)] == [("sent", uid)]
    assert b"no fixed fault" in project.sh("afid push").stdout
    assert b"already" in project.sh("afid push 1").stdout

    assert b"SIGSEGV in main" in repository.visit("afid search SIGSEGV --language c")
    assert repository.visit("afid search 'no&such=words'") == b""
    repository.visit(f"afid pull {uid} -o one && mkdir all"
                     f" && head -c 500 one >all/{uid}.tar.zst.part"
                     f" && afid pull --query SIGSEGV -o all && cmp one all/* &&"
                     f" echo junk >two.part && afid pull {uid} -o two && cmp one two")
    repository.visit(f"afid pull {'0' * 64} -o none", status=2)
    assert repository.visit("ls").split() == [b"all", b"one", b"state", b"two"]
    done = json.loads(repository.visit("afid verify --queue --no-sandbox --json"))
    assert [(one["uid"], one["result"]) for one in done] == [(uid, "verified")]
    assert repository.visit("afid verify --queue --no-sandbox --json") == b"[]\n"

    project.sh("afid reject 1")
    assert repository.uids() == [] and uploads(project)[0]["state"] == "withdrawn"


def test_only_the_users_own_settings_upload_and_only_after_the_delay(project, repository):
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url}")
    config = project.root.parent / "home/.config/afid/config"
    login = config.read_text()
    auto = f"[upload {project.root.parent}]\nmode = auto\n"
    now = "[upload]\ndelay = 0\n"
    project.write(".afid.conf", auto + now)
    fix(project)
    assert "is ignored" in project.json("status")["problems"][0]
    for settings in ("", auto + now + f"[upload {project.root}]\nmode = ask\n",
                     auto + now + "[upload code]\nmode = ask\n", auto + now + "not a key\n",
                     auto + "[upload]\ndelay = soon\n"):
        config.write_text(login + settings)
        assert uploads(project) == []
    config.write_text(login + auto)
    assert uploads(project)[0]["state"] == "waiting"
    project.reader(CRASH + "/* again */")
    project.sh("afid wait")
    config.write_text(login + auto + now)
    assert uploads(project) == [] and repository.uids() == []
    project.reader("/* for good */")
    assert [upload["uid"] for upload in uploads(project)] == repository.uids() != []


def upload_at_once(project, stand_in):
    stand_in.start()
    project.settings(f"[server]\nurl = {stand_in.url}\n[upload]\ndelay = 0s\n"
                     f"[upload {project.root}]\nmode = auto\n")
    (project.root.parent / "home/.config/afid/tokens.json").write_text(
        json.dumps({stand_in.url: "token"}))


@pytest.mark.parametrize("run, body, reason", [
    ("./prog /dev/stdin < <(cat in.txt)", "", "piped input"),
    ("./prog /dev/stdin <<<$(seq -f x%g 20000)", "", "piped input"),
    ("./prog ../outside", "", "outside the project"),
    ("./prog /dev/stdin <../outside", "", "outside the project"),
    ("./prog in.txt", "exit(3);", "still ends with an error")])
def test_some_fixes_are_held_for_review(project, stand_in, run, body, reason):
    upload_at_once(project, stand_in)
    project.reader(CRASH)
    project.sh(f"echo x | tee in.txt >../outside && ! afid {run}")
    project.reader(body)
    upload, = uploads(project)
    assert upload["state"] == "held" and reason in upload["reason"] and stand_in.requests.empty()


def test_typed_input_is_held_until_it_is_anonymized(project, stand_in):
    upload_at_once(project, stand_in)
    source = 'int main(void) { char s[99]; puts("Name?"); if (*fgets(s, 99, stdin) == 120) BODY }'
    project.build(source.replace("BODY", CRASH))
    project.shell().talk("afid ./prog", ("Name", "xavier quill\n"))
    project.build(source.replace("BODY", ";"))
    upload, = uploads(project)
    assert upload["state"] == "held" and "typed input" in upload["reason"]
    preview = project.sh("afid push --dry-run").stdout
    assert b"| xavier quill" in preview and b"Take care" in preview
    assert b"Take care" not in project.sh("afid push --dry-run --anonymize").stdout


def test_network_data_is_held_for_review_and_its_bundle_needs_no_peer(project, stand_in):
    upload_at_once(project, stand_in)
    client = """int main(int c, char **v) { char b[9] = "";
        read(dial("127.0.0.1", v[1], 0), b, 8); if (*b == 'x') { BODY } puts(b); }"""
    network.build(project, client.replace("BODY", CRASH))
    with network.peer(lambda link: link.sendall(b"xyz")) as port:
        project.sh(f"! afid ./prog {port}")
    network.build(project, client.replace("BODY", ""))
    upload, = uploads(project)
    assert upload["state"] == "held" and "network" in upload["reason"] and stand_in.requests.empty()
    project.export().verify()


@pytest.mark.slow
def test_the_queue_outlasts_the_daemon_and_honours_retry_after(project, stand_in):
    stand_in.answers += [(200, {}, b'{"role": "uploader"}'), (500, {}, b'{"error": "on fire"}'),
                         (429, {"Retry-After": 3}, b""), (201, {}, b'{"uid": "u"}')]
    stand_in.start()
    project.settings(f"[upload]\ndelay = 0\n[upload {project.root}]\nmode = auto\n")
    project.sh(f"echo token | afid login {stand_in.url}")
    fix(project)
    upload, = project.json("show")["uploads"]
    assert (upload["state"], upload["attempts"]) == ("waiting", 1) and "on fire" in upload["reason"]
    project.sh("afid daemon stop && afid wait --all && afid wait --all")
    _, first, refused, accepted = (stand_in.requests.get(timeout=60) for _ in range(4))
    assert accepted[0] - refused[0] >= 3 and first[2] == refused[2] == accepted[2]
    assert accepted[1]["Authorization"] == "Bearer token"
    assert uploads(project)[0]["state"] == "sent" and not any((project.home / "outbox").iterdir())


def test_a_token_needs_a_checked_certificate_or_loopback(project, stand_in):
    project.sh("openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test"
               " -addext subjectAltName=IP:127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(project.root / "cert", project.root / "key")
    stand_in.socket = context.wrap_socket(stand_in.socket, server_side=True)
    stand_in.answers += [(200, {}, b'{"faults": [], "next": null}'),
                         (200, {}, b'{"faults": [{"uid": "../../.bashrc"}]}')]
    stand_in.start()
    project.env.update(AFID_SERVER=stand_in.url.replace("http", "https"), AFID_TOKEN="token")
    assert b"certificate" in project.sh("afid search", status=2).stderr
    assert stand_in.requests.empty()
    project.settings(f"[server]\nca-file = {project.root}/cert\n")
    assert project.sh("afid search --json").stdout == b"[]\n"
    assert b"fault repository" in project.sh("afid pull --query '' -o all", status=2).stderr
    for server in "faults.invalid", "127.0.0.1.invalid", "localhost.invalid:80":
        told = project.sh(f"AFID_SERVER=http://{server} afid search", status=2).stderr
        assert b"plain HTTP only to this machine" in told
