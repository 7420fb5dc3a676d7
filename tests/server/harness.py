"""Starts afid-server and the services behind it on loopback, and talks to them."""

import contextlib
import glob
import http.client
import json
import os
import re
import socket
import subprocess
import time
from dataclasses import dataclass
from urllib.parse import urlencode

PROGRAM = os.environ["AFID_PREFIX"] + "/bin/afid-server"
FAULTS = "/api/v1/faults"
PATIENCE = 60
S3_KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "not/a+secret"}


def until(condition):
    """Polls for what has no event to wait on."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.01)
    return result


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                   for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def of(cls, response):
        return cls(response.status, response.headers, response.read())

    @property
    def json(self):
        assert self.headers["Content-Type"] == "application/json", self
        return json.loads(self.body)

    def refuses(self, status, words=""):
        assert self.status == status and words in self.json["error"], (self.status, self.body)
        return True


class Client:
    def __init__(self, server, token):
        self.server = server
        self.token = token

    def ask(self, method, path, body=None, headers=None):
        with contextlib.closing(self.server.connect()) as connection:
            bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
            connection.request(method, path, body, {**bearer, **(headers or {})})
            return Answer.of(connection.getresponse())

    def get(self, path, **query):
        return self.ask("GET", path + ("?" + urlencode(query) if query else ""))

    def upload(self, body):
        return self.ask("POST", FAULTS, body)

    def add(self, draft):
        answer = self.upload(draft.packed())
        assert answer.status == 201, answer.body
        return answer.json["uid"]

    def uids(self, **query):
        answer = self.get(FAULTS, **query)
        assert answer.status == 200, answer.body
        return [fault["uid"] for fault in answer.json["faults"]]

    def report(self, uid, result, **fields):
        return self.ask("POST", f"{FAULTS}/{uid}/verifications",
                        json.dumps({"result": result, **fields}))

    def begin_upload(self, size):
        return self.begin("POST", FAULTS, size)

    def begin(self, method, path, size=0):
        """A socket on which the head of a request has been sent."""
        link = self.server.socket()
        link.sendall(f"{method} {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {size}\r\n"
                     f"Authorization: Bearer {self.token}\r\n\r\n".encode())
        return link


def read_answer(link):
    response = http.client.HTTPResponse(link)
    response.begin()
    return Answer.of(response)


class Server:
    def __init__(self, place, options, below, stderr):
        self.place = place
        self.tls = None
        self.process = subprocess.Popen(
            [*place.below, *below, PROGRAM, "serve", "--listen", "127.0.0.1:0", *place.options(),
             *options], stdout=subprocess.PIPE, stderr=stderr, text=True, env=place.environment)
        line = self.process.stdout.readline()
        found = re.fullmatch(r"listening on (https?://127\.0\.0\.1:(\d+))\n", line)
        assert found, line
        self.url, self.port = found[1], int(found[2])
        self.anyone = Client(self, None)

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def client(self, name, role="uploader"):
        return Client(self, self.place.run("token", "add", name, "--role", role).stdout.strip())

    def peak_megabytes(self):
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(r"VmHWM:\s+(\d+)", status.read())[1]) / 1024

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        """A sanitizer's finding, leaks included, shows in the status."""
        if self.process.returncode is None:
            self.process.terminate()
            self.process.communicate(timeout=PATIENCE)
            assert self.process.returncode == 0


class Place:
    """One repository, and the servers that run on it."""

    def __init__(self, data, database=None, bucket=None, below=()):
        self.data = data
        self.below = below
        self.database = database
        self.bucket = bucket
        self.blobs = bucket and bucket.url
        self.environment = {**os.environ, **(bucket.variables if bucket else {})}
        self.servers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.ExitStack() as stack:
            for server in self.servers:
                stack.callback(server.stop)

    def options(self):
        return ["--data", self.data, *(["--database", self.database] if self.database else []),
                *(["--blobs", self.blobs] if self.blobs else [])]

    def run(self, *arguments, status=0):
        done = subprocess.run([*self.below, PROGRAM, *arguments, *self.options()], text=True,
                              capture_output=True, env=self.environment, timeout=PATIENCE)
        assert done.returncode == status, done
        return done

    def serve(self, *options, below=(), stderr=None):
        self.servers.append(Server(self, options, below, stderr))
        return self.servers[-1]

    def stored_files(self):
        """The names of the files in the file store."""
        return sorted(self.bucket.names() if self.bucket
                      else os.listdir(self.blobs or self.data / "bundles"))

    def work_dirs(self):
        return os.listdir(self.data / "incoming")

    def bytes_on_disk(self):
        return b"".join(path.read_bytes() for path in self.data.rglob("*") if path.is_file())


class SmallDisk:
    """A tmpfs on `folder`. Only commands that are run behind the words of `below` see it."""

    def __init__(self, folder, options):
        self.folder = folder
        folder.mkdir()
        self.holder = subprocess.Popen(
            ["unshare", "--map-current-user", "--keep-caps", "--mount", "python3", "-c",
             "import ctypes, sys\n"
             f"print(ctypes.CDLL(None).mount(b'none', {bytes(folder)}, b'tmpfs', 0,"
             f" b'{options}'), flush=True)\n"
             "sys.stdin.read()"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"0\n"
        self.below = ["nsenter", f"--target={self.holder.pid}", "--user", "--mount",
                      "--preserve-credentials"]

    def close(self):
        self.holder.communicate()

    def sh(self, script):
        return subprocess.run([*self.below, "sh", "-c", f"cd '{self.folder}' && {script}"],
                              check=True, text=True, stdout=subprocess.PIPE).stdout

    def fill(self):
        """To the last block, as another program would."""
        self.sh("! cat /dev/zero >>filler 2>/dev/null")


class Postgres:
    def __init__(self, folder, below=()):
        self.below = below
        self.tools = max(glob.glob("/usr/lib/postgresql/*/bin"))
        self.folder = folder
        self.port, = free_ports(1)
        self.count = 0
        self.tool("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-A", "trust", "-U", "afid",
                  folder)
        self.control("start")

    def tool(self, name, *arguments):
        return subprocess.run([*self.below, f"{self.tools}/{name}", *arguments], check=True,
                              text=True, stdout=subprocess.PIPE).stdout

    def control(self, action):
        self.tool("pg_ctl", action, "-D", self.folder, "-l", self.folder / "log", "-o",
                  f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off")

    def sql(self, url, statement):
        return self.tool("psql", "-XAtc", statement, url).strip()

    def new_database(self):
        """A schema of its own, which is quicker to make."""
        self.count += 1
        url = f"postgresql://afid@127.0.0.1:{self.port}/postgres"
        self.sql(url, f"CREATE SCHEMA s{self.count}")
        return f"{url}?options=-csearch_path%3Ds{self.count}"

    def load_dump(self, path):
        """Returns the URL of a new database with what pg_dump wrote."""
        self.count += 1
        cluster = f"postgresql://afid@127.0.0.1:{self.port}"
        self.sql(f"{cluster}/postgres", f"CREATE DATABASE d{self.count}")
        self.tool("psql", "-X", "--set=ON_ERROR_STOP=1", "-f", path, f"{cluster}/d{self.count}")
        return f"{cluster}/d{self.count}"


class Seaweed:
    """SeaweedFS with its S3 gateway, which checks each signature."""

    def __init__(self, folder):
        names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer")
                 for kind in ("", ".grpc")]
        ports = free_ports(len(names))
        self.endpoint = f"http://127.0.0.1:{ports[0]}"
        self.count = 0
        keys = dict(zip(["accessKey", "secretKey"], S3_KEYS.values()))
        (folder / "s3.json").write_text(json.dumps({"identities": [
            {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}]}))
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                ["weed", "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-s3",
                 f"-s3.config={folder}/s3.json", "-master.volumeSizeLimitMB=1024",
                 "-master.telemetry=false", "-s3.port.iceberg=0",
                 *(f"{name}={port}" for name, port in zip(names, ports))],
                cwd=folder, stdout=log, stderr=log)

    def await_start(self):
        until(lambda: self.curl("/faults", "-X", "PUT").returncode == 0)
        until(lambda: self.curl("/faults/ready", "-X", "PUT").returncode == 0)

    def curl(self, path, *options):
        return subprocess.run(
            ["curl", "-sf", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", ":".join(S3_KEYS.values()),
             "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *options, self.endpoint + path],
            capture_output=True, text=True)

    def new_bucket(self):
        self.count += 1
        return Bucket(self, f"test{self.count}x")

    def stop(self):
        self.process.kill()
        self.process.wait()


class Bucket:
    """One prefix of it."""

    def __init__(self, seaweed, prefix):
        self.seaweed = seaweed
        self.prefix = prefix
        self.url = f"s3://faults/{prefix}"
        self.variables = {**S3_KEYS, "AWS_ENDPOINT_URL": seaweed.endpoint}

    def names(self):
        listing = self.seaweed.curl(f"/faults?list-type=2&max-keys=10000&prefix={self.prefix}")
        assert "<IsTruncated>false" in listing.stdout, listing
        return re.findall(f"<Key>{self.prefix}/([^<]+)</Key>", listing.stdout)
