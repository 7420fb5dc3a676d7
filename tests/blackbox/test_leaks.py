"""Marked values are planted in each channel of a run. Secret ones must reach neither the store nor
the server, and those that the fault does not need must not reach the server."""

import base64
import contextlib
import random
import socket
import string
import threading
import urllib.parse

import pytest
from conftest import CRASH, HEADERS
from researcher import Bundle
from test_sharing import repository  # noqa: F401

SECRET_VARIABLES = ["API_TOKEN", "db_password", "AWS_SECRET_ACCESS_KEY", "ServiceApiKey", "MY_PASS"]
SECRET_OPTIONS = ["--password={}", "--api-key {}", "--db-token={}", "-u ann:{}",
                  "--url=mysql://ann:{}@db/x"]
SECRET_FILES = [".env", ".ENV.local", ".env-production", ".env~", "SERVER.PEM", "deploy.key.bak",
                "secrets/db.txt", "#.env#"]
MACROS = ["DB_PASSWORD", "API_KEY", "AUTH_TOKEN"]

# Prints all that it is given. It fails if in.txt starts with x, whatever else it has seen.
C_PROGRAM = HEADERS + r"""#include <arpa/inet.h>
extern char **environ;
static void tell(const char *text) { fprintf(stderr, "saw %s\n", text); printf("saw %s\n", text); }
static void copy(FILE *from) { char line[400]; if (from && fgets(line, 400, from)) tell(line); }
int main(int count, char **words) {
    tell(MACRO);
    for (char **entry = environ; *entry; entry++) if (strstr(*entry, "mk")) tell(*entry);
    for (int i = 1; i < count; i++) tell(words[i]);
    copy(fopen("SETTINGS", "r"));
    copy(fopen("quoted.txt", "r"));
    copy(stdin);
    if (count > 2 && isatty(0)) tell(getpass("Password: "));
    int link = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in peer = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    if (count > 2 && connect(link, (void *)&peer, sizeof peer) == 0) copy(fdopen(link, "r"));
    access("probed.txt", F_OK);
    close(open("opened.txt", O_RDONLY));
    dprintf(open("appended.log", O_WRONLY | O_APPEND), "more\n");
    closedir(opendir("."));
    fclose(fopen("overwritten.txt", "r"));
    fclose(fopen("overwritten.txt", "w"));
    unlink("../../removed.txt");
    fflush(stdout);
    if (fgetc(fopen(words[1], "r")) == 'x') { BODY }
    return 0;
}
"""

PYTHON_PROGRAM = r"""import base64, getpass, os, socket, sys, urllib.parse
def tell(text):
    for form in text, urllib.parse.quote(text), base64.b64encode(text.encode()).decode():
        print("saw", form, file=sys.stderr)
told = [value for value in os.environ.values() if "mk" in value] + sys.argv[1:]
told += [open(name).readline() for name in ("SETTINGS", "quoted.txt") if os.path.exists(name)]
told.append(sys.stdin.readline())
if len(sys.argv) > 2 and os.isatty(0):
    told.append(getpass.getpass())
if len(sys.argv) > 2:
    told.append(socket.create_connection(("127.0.0.1", PORT)).makefile().readline())
for text in told:
    tell(text)
os.path.exists("probed.txt")
os.close(os.open("opened.txt", os.O_RDONLY))
open("appended.log", "a").write("more\n")
os.listdir(".")
open("overwritten.txt").close()
open("overwritten.txt", "w").close()
if os.path.exists("../../removed.txt"):
    os.unlink("../../removed.txt")
if open(sys.argv[1]).read(1) == "x":
    BODY
"""


class Marks:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.secret, self.private = {}, {}

    def new(self, kind, channel):
        channel += " again" if channel in kind else ""
        kind[channel] = "mk" + "".join(self.random.choices(string.ascii_letters + string.digits,
                                                           k=self.random.randint(8, 28))) + "7q"
        return kind[channel]

    def found_in(self, data, *kinds):
        return [channel for kind in kinds for channel, mark in kind.items()
                if any(form.encode() in data for form in spellings(mark))]


def spellings(mark):
    encoded = [base64.b64encode((" " * shift + mark).encode()).decode()[4:-4] for shift in range(3)]
    return [mark, urllib.parse.quote(mark), *encoded]


@contextlib.contextmanager
def peer(line):
    """Sends the line to its first client, a byte at a time."""
    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for byte in line.encode():
                link.send(bytes([byte]))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


def plant_secret_file(project, marks):
    """Returns the name under which the program opens it."""
    name = marks.random.choice(SECRET_FILES)
    line = f"SERVICE_PASSWORD={marks.new(marks.secret, 'secret file')}\n"
    way = marks.random.choice(["file", "secret link", "link to a secret link"])
    project.write(name if way == "file" else "data/plain.txt", line)
    if way != "file":
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).symlink_to(project.root / "data/plain.txt")
    if way == "link to a secret link":
        (project.root / "settings.txt").symlink_to(name)
        return "settings.txt"
    return name


def plant_bystanders(project, marks):
    for name in ("probed.txt", "opened.txt", "appended.log", "overwritten.txt", "other.txt",
                 "../../removed.txt"):
        project.write(name, marks.new(marks.private, name) + "\n")
    project.write(marks.new(marks.private, "name in a listing"), "")
    project.env["CUSTOMER"] = marks.new(marks.private, "variable that is not needed")


class Program:
    def __init__(self, project, marks, language, port, settings):
        self.project, self.is_c = project, language == "c"
        self.command = "./prog" if self.is_c else "python3 prog.py"
        self.source = (C_PROGRAM if self.is_c else PYTHON_PROGRAM).replace(
            "PORT", str(port)).replace("SETTINGS", settings)
        self.macro = marks.random.choice(MACROS)
        self.value = marks.new(marks.secret, "-D")

    def build(self, is_fixed):
        if not self.is_c:
            body = "pass" if is_fixed else "raise ValueError(told)"
            self.project.write("prog.py", self.source.replace("BODY", body))
            return
        self.project.write("prog.c", self.source.replace("MACRO", self.macro).replace(
            "BODY", "" if is_fixed else CRASH))
        self.project.sh(f"afid gcc -w -g -c -D{self.macro}='\"{self.value}\"' prog.c &&"
                        " afid gcc -o prog prog.o")


def run_with_secrets(project, marks, command, token, is_typed):
    option = marks.random.choice(SECRET_OPTIONS).format(marks.new(marks.secret, "argument"))
    command = f"afid {command} in.txt {option} {token}"
    if is_typed:
        password = marks.new(marks.secret, "typed password")
        project.shell().talk(command, ("", f"typed {token}\n"), ("Password: ", password + "\n"))
    else:
        project.sh(f"echo piped {token} | {command}", status=None)


@pytest.mark.parametrize("seed", [0, 3] + [pytest.param(seed, marks=pytest.mark.soak)
                                           for seed in range(4, 24)])
def test_no_planted_value_leaks(project, repository, seed):  # noqa: F811
    marks = Marks(seed)
    project.root = project.root / marks.new(marks.private, "folder above") / "work" / "tool"
    project.root.mkdir(parents=True)
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url}")
    project.commit()
    token = marks.new(marks.secret, "variable")
    project.env[marks.random.choice(SECRET_VARIABLES)] = token
    project.write("quoted.txt", f"the token is {token}\n")
    needed = "x" + marks.new({}, "")
    project.write("in.txt", needed)
    settings = plant_secret_file(project, marks)
    plant_bystanders(project, marks)
    elsewhere = marks.new(marks.private, "argument of another run")
    (project.root / elsewhere).mkdir()
    for reads_secret_file in True, False:
        with peer(f"received {token}\n") as port:
            program = Program(project, marks, "python" if seed % 2 else "c", port,
                              settings if reads_secret_file else "absent")
            program.build(is_fixed=False)
            project.sh(f"afid {program.command} other.txt")
            project.sh(f"afid {program.command} ./{elsewhere}/../quoted.txt")
            for name in "../../removed.txt", "overwritten.txt":
                project.write(name, marks.private[name])
            run_with_secrets(project, marks, program.command, token, is_typed=seed % 4 > 1)
        project.sh("afid wait --timeout 150")
        program.build(is_fixed=True)
        project.sh("afid wait --all --timeout 150")
        assert marks.found_in(project.stored_bytes(), marks.secret) == []
        preview = project.sh("afid push --yes", status=None)
        assert len(repository.uids()) == (0 if reads_secret_file else 1), preview
        if reads_secret_file:
            for fault in project.json("list --all"):
                project.sh(f"afid forget {fault['id']}")

    stored, = repository.data.glob("bundles/*")
    copy = repository.data.with_name("sent.tar.zst")
    copy.write_bytes(stored.read_bytes())
    sent = Bundle(copy).everything().encode()
    sent += b"".join(path.read_bytes() for path in repository.data.glob("*.db*"))
    assert needed.encode() in sent
    assert marks.found_in(sent + preview.stdout, marks.secret, marks.private) == []
