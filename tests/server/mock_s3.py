"""An S3 on loopback that can be made to fail. It checks signatures as Amazon documents them."""

import hashlib
import hmac
import http.server
import re
import threading
import time
from collections import namedtuple

from harness import S3_KEYS

Seen = namedtuple("Seen", "method name key time")
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/(\S+), SignedHeaders=(\S+), "
                           r"Signature=(\w+)")


def mac(key, text):
    return hmac.digest(key, text.encode(), "sha256")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def say(self, status, body=b"", headers=None):
        if isinstance(body, str):
            body = f"<Error><Code>{body}</Code></Error>".encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def signature(self, secret, scope, signed, body):
        request = "\n".join([
            self.command, self.path, "", *(f"{name}:{self.headers[name]}" for name in signed), "",
            ";".join(signed), hashlib.sha256(body).hexdigest()])
        key = b"AWS4" + secret.encode()
        for part in scope.split("/"):
            key = mac(key, part)
        return mac(key, "\n".join(["AWS4-HMAC-SHA256", self.headers["x-amz-date"], scope,
                                   hashlib.sha256(request.encode()).hexdigest()])).hex()

    def refusal(self, name, body):
        s3 = self.server
        key, scope, signed, given = AUTHORIZATION.fullmatch(self.headers["Authorization"]).groups()
        s3.seen.append(Seen(self.command, name, key, time.monotonic()))
        if key not in s3.keys:
            return 400, "ExpiredToken"
        secret, session = s3.keys[key]
        needed = sorted(each.lower() for each in self.headers if re.match("(?i)x-amz-|host$", each))
        if (signed.split(";") != needed or self.headers["x-amz-security-token"] != session
                or given != self.signature(secret, scope, needed, body)):
            return 403, "SignatureDoesNotMatch"
        if scope.split("/")[1] != s3.region:
            return 301, "PermanentRedirect", {"x-amz-bucket-region": s3.region}
        if self.command in s3.denied:
            return 403, "AccessDenied"
        if s3.mishaps.get(self.command):
            return s3.mishaps[self.command].pop(0)
        if self.command == "GET" and name not in s3.objects:
            return (403, "AccessDenied") if "LIST" in s3.denied else (404, "NoSuchKey")
        return None

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        name, objects = self.path.removeprefix("/faults/afid/"), self.server.objects
        if refusal := self.refusal(name, body):
            self.say(*refusal)
        elif self.command == "PUT":
            objects[name] = body
            self.say(200)
        elif self.command == "DELETE":
            objects.pop(name, None)
            self.say(204)
        else:
            start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
            self.say(206 if start else 200, objects[name][start:])

    do_GET = do_PUT = do_DELETE = answer


class MockBucket(http.server.ThreadingHTTPServer):
    """Serves as the `bucket` of a Place."""

    url = "s3://faults/afid"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        key, secret = S3_KEYS.values()
        self.keys = {key: (secret, None)}  # those that are valid, each with its session token
        self.region = "us-east-1"
        self.denied = set()  # methods, or LIST
        self.mishaps = {}  # for a method, its next answers
        self.objects = {}
        self.seen = []
        self.variables = {**S3_KEYS, "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}"}
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def names(self):
        return list(self.objects)
