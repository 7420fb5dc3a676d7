"""What a program received on sockets is served in replays, when its peers are long gone."""

import contextlib
import socket
import ssl
import struct
import subprocess
import threading

import pytest
from conftest import CRASH

MORE = "".join(f"#include <{name}.h>\n" for name in (
    "arpa/inet errno netdb netinet/tcp poll pthread sys/epoll sys/un").split()) + r"""
int dial(char *host, char *port, int flags) { struct addrinfo *a;
    assert(!getaddrinfo(host, port, &(struct addrinfo){0, AF_INET, SOCK_STREAM}, &a));
    int s = socket(AF_INET, SOCK_STREAM | flags, 0);
    assert(!setsockopt(s, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    return connect(s, a->ai_addr, a->ai_addrlen) && errno != EINPROGRESS ? -errno : s; }
int serve(void) { struct sockaddr_in a = {AF_INET, 0, inet_addr("127.0.0.1")};
    int s = socket(AF_INET, SOCK_STREAM, 0);
    assert(!bind(s, &a, sizeof a) && !listen(s, 5) && !getsockname(s, &a, &(int){sizeof a}));
    dprintf(1, "%d\n", ntohs(a.sin_port));
    return s; }
"""


def build(project, source, compiler="gcc"):
    project.build(MORE + source, "-g -D_GNU_SOURCE", compiler)


@contextlib.contextmanager
def peer(*talks, address=("127.0.0.1", 0), family=socket.AF_INET):
    """A server that has each of the talks with one client. Gives its port."""
    def serve():
        for talk in talks:
            with listener.accept()[0] as client, contextlib.suppress(OSError):
                talk(client)

    with socket.create_server(address, family=family) as listener:
        listener.settimeout(60)
        thread = threading.Thread(target=serve)
        thread.start()
        yield listener.getsockname()[1]
        thread.join()


def answers(*replies):
    """Sends each reply after a request, and stays until the client has gone."""
    def talk(client):
        for reply in replies:
            client.recv(1 << 16)
            client.sendall(reply)
        client.recv(1)
    return talk


def visit(project, command, *requests):
    """Runs a server that prints its port, and fails at the last of the requests."""
    with subprocess.Popen(["afid", *command.split()], cwd=project.root, env=project.env,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        try:
            port = int(server.stdout.readline())
            for request in requests:
                with socket.create_connection(("127.0.0.1", port), timeout=60) as client:
                    client.sendall(request)
                    with contextlib.suppress(ConnectionResetError):
                        client.recv(1 << 16)
            assert server.wait(60) != 0
        finally:
            server.kill()


def results(project):
    return [verdict["result"] for verdict in project.fault()["verdicts"]]


def test_a_client(project):
    """Each read returns what it did, and only once the request has gone out."""
    source = r"""int main(int c, char **v) { char b[99] = ""; int s = dial("localhost", v[1], 0);
        EARLY assert(recv(s, b, 1, MSG_DONTWAIT) < 0);
        write(s, REQUEST); assert(recv(s, b, 3, MSG_PEEK) == 3 && read(s, b, 99) == 6);
        write(s, REQUEST); fgets(b, 99, fdopen(s, "r"));
        if (*b == 'x') { BODY } return 0; }"""

    def version(body, early="", request='"ask\\n", 4'):
        build(project, source.replace("BODY", body).replace("EARLY", early)
              .replace("REQUEST", request))
        project.sh("afid wait")

    version(CRASH)
    with peer(answers(b"hello\n", b"x marks\n"), answers(b"hello\n", b"xylophone\n")) as port:
        project.sh(f"! afid ./prog {port} && afid wait && ! afid ./prog {port}")
    cases = project.fault()["cases"]
    assert [case["network"]["connections"][0]["size"] for case in cases] == [14, 16]
    assert cases[0]["network"]["lookups"][0]["addresses"] == ["127.0.0.1"]
    shown = project.sh("afid show").stdout.decode()
    assert f"127.0.0.1:{port} sent 14 bytes\n      | hello\n" in shown
    version(CRASH, request='"?", 1')
    version("", early="return 0;")
    version("")
    assert project.outcome() == ("fixed", ["fail", "fail", "inconclusive", "pass"])


def test_names_are_answered_from_the_case(project):
    """Only the failing run has a resolver that knows the name."""
    project.write("resolver.c", r"""#include <dlfcn.h>
        #include <unistd.h>
        int getaddrinfo(char *name, char *port, void *hints, void *found) {
            int (*real)() = dlsym(RTLD_NEXT, "getaddrinfo"), knows = getsid(0) == SESSION;
            return *name != 'g' ? real(name, port, hints, found)
                 : knows ? real("192.0.2.7", port, hints, found) : -2; }""")
    project.sh("gcc -w -D_GNU_SOURCE -DSESSION=$(ps -o sid= $$ | xargs) -shared -o r.so resolver.c")
    source = r"""int main() { struct addrinfo *a; assert(!getaddrinfo("good.test", "80", 0, &a));
        struct sockaddr_in *to = a->ai_addr;
        assert(to->sin_addr.s_addr == inet_addr("192.0.2.7") && ntohs(to->sin_port) == 80);
        freeaddrinfo(a); BODY }"""
    build(project, source.replace("BODY", CRASH))
    project.sh("! afid env LD_PRELOAD=./r.so ./prog && afid wait")
    build(project, source.replace("BODY", 'return *gethostbyname("good.test")->h_addr != -64;'))
    assert project.outcome() == ("fixed", ["fail", "pass"])


def reset(client):
    client.recv(1)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def test_refusals_resets_and_ends(project):
    build(project, r"""int main(int c, char **v) { char b[9]; int error = 0, s;
        assert(dial("127.0.0.1", v[2], 0) == -ECONNREFUSED);
        assert((s = dial("127.0.0.1", v[2], SOCK_NONBLOCK)) > 0);
        poll(&(struct pollfd){s, POLLOUT}, 1, -1);
        assert(!getsockopt(s, SOL_SOCKET, SO_ERROR, &error, &(int){4}) && error == ECONNREFUSED);
        write(s = dial("127.0.0.1", v[1], 0), "a", 1);
        assert(read(s, b, 9) < 0 && errno == ECONNRESET);
        assert(read(dial("127.0.0.1", v[1], 0), b, 9) == 0);
        struct sockaddr_un local = {AF_UNIX, "door"};
        assert(!access("door", F_OK) && !connect(s = socket(AF_UNIX, SOCK_STREAM, 0), &local, 99));
        static char all[3 << 20];
        assert(recv(s, all, sizeof all, MSG_WAITALL) == sizeof all && all[sizeof all - 1] == 'z');
        """ + CRASH + "}")
    with socket.socket() as closed, peer(reset, lambda client: None) as port, \
            contextlib.chdir(project.root), \
            peer(lambda client: client.sendall(b"z" * (3 << 20)), address="door",
                 family=socket.AF_UNIX):
        closed.bind(("127.0.0.1", 0))
        project.sh(f"afid ./prog {port} {closed.getsockname()[1]}; [ $? = 139 ]")
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    assert [one["error"] for one in fault["cases"][0]["network"]["connections"]] == [
        "ECONNREFUSED", "ECONNREFUSED", None, None, None]


@pytest.mark.parametrize("loop", [
    "for (;;) { int c = accept(s, &from, &size); HANDLE }",
    """int e = epoll_create1(0), c; struct epoll_event v = {EPOLLIN, s};
    for (epoll_ctl(e, EPOLL_CTL_ADD, s, &v); epoll_wait(e, &v, 1, -1);)
        if ((c = v.data.fd) != s) { HANDLE }
        else v.data.fd = accept4(s, &from, &size, SOCK_NONBLOCK),
             epoll_ctl(e, EPOLL_CTL_ADD, v.data.fd, &v);""",
], ids=["blocking", "epoll"])
def test_a_server(project, loop):
    def version(body, size=99):
        handle = (f"assert(from.sin_addr.s_addr == inet_addr(\"127.0.0.1\")); read(c, b, {size});"
                  f"if (*b == 'x' && ++seen == 2) {{ {body} }} write(c, b, 1); close(c);")
        build(project, "int main() { char b[99]; struct sockaddr_in from; int size = sizeof from,"
                       f"s = serve(), seen = 0; {loop.replace('HANDLE', handle)} }}")
        project.sh("afid wait")

    version(CRASH)
    visit(project, "./prog", b"x one", b"two", b"x three")
    version("usleep(300000);" + CRASH)
    version("", size=2)
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])


def test_a_server_that_does_not_read_is_not_fixed(project):
    source = "int main() { char b[9]; for (int s = serve(), c; (c = accept(s, 0, 0));) { BODY } }"
    build(project, source.replace("BODY", "read(c, b, 9);" + CRASH))
    visit(project, "./prog", b"x")
    project.sh("afid wait")
    build(project, source.replace("BODY", "close(c);"))
    assert project.outcome() == ("open", ["fail", "inconclusive"])


def test_a_signal_reaches_a_server_in_accept(project):
    source = "int main() { int s = serve(); accept(s, 0, 0); BODY }"
    build(project, source.replace("BODY", CRASH))
    visit(project, "./prog", b"")
    project.sh("afid wait")
    build(project, "void woken(int s) {}" + source.replace("BODY", """
        sigaction(SIGALRM, &(struct sigaction){woken}, 0); ualarm(1000, 1000);
        if (accept(s, 0, 0) < 0 && errno == EINTR) """ + CRASH))
    assert results(project) == ["fail", "fail"]


def test_each_run_under_gdb_gets_the_recordings_anew(project):
    build(project, r"""int main() { char b[9] = ""; read(accept(serve(), 0, 0), b, 8);
        fprintf(stderr, "<%s %u %d>\n", b, arc4random(), getpid()); """ + CRASH + "}")
    visit(project, "./prog", b"x")
    seen = project.fault()["stderr"].strip()
    shown = project.sh("afid debug 1 -- -ex run -ex quit").stdout.decode()
    assert seen.startswith("<x ") and shown.count(seen) == 2, shown


SERVERS = {
    "python": ("s.py", "", "python3 s.py", """import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/x": BUG
        self.send_error(404)
server = http.server.HTTPServer(("localhost", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()""", "os.abort()", "pass"),
    "node": ("s.js", "", "node s.js", """const server = require("http").createServer((q, a) => {
        if (q.url == "/x") BUG; a.end("ok"); });
        server.listen(0, "127.0.0.1", () => console.log(server.address().port));""",
             "null.field", "a.statusCode = 404"),
    "java": ("S.java", "afid javac S.java", "java S", """import java.net.*;
        class S { public static void main(String[] a) throws Exception {
            var server = new ServerSocket(0, 5, InetAddress.getByName("localhost"));
            System.out.println(server.getLocalPort());
            for (;;) try (var client = server.accept()) { var b = new byte[99];
                client.getInputStream().read(b);
                if (b[5] == 'x') BUG; client.getOutputStream().write(1); } } }""",
             "b[99]++", "b[98]++"),
}


@pytest.mark.parametrize("language", SERVERS)
def test_servers_of_runtimes(project, language):
    name, build_it, command, source, bug, fix = SERVERS[language]
    project.write(name, source.replace("BUG", bug))
    project.sh(build_it)
    visit(project, command, *(b"GET /%c HTTP/1.1\r\nHost: h\r\n\r\n" % path for path in b"ax"))
    project.sh("afid wait")
    project.write(name, source.replace("BUG", fix))
    project.sh(build_it)
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("name, command, source", [
    ("c.py", "python3", "import json, sys, urllib.request\n"
     "json.load(urllib.request.urlopen(f'http://localhost:{sys.argv[1]}', timeout=60))"),
    ("c.js", "node", "require('http').get({host: 'localhost', family: 4, port: process.argv[2]},"
     "answer => answer.on('data', JSON.parse))"),
], ids=["python", "node"])
def test_clients_of_runtimes(project, name, command, source):
    project.write(name, source)
    with peer(answers(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{x")) as port:
        project.sh(f"afid {command} {name} {port}", 1)
    fault = project.fault()
    assert (fault["state"], fault["kind"]) == ("open", "exception"), fault["reason"]


def test_connections_within_the_case_are_not_input(project):
    source = r"""int s; void *answer(void *_) { write(accept(s, 0, 0), WORD, 1); }
        int main() { struct sockaddr_in a; pthread_t t; char b[9]; s = serve();
            pthread_create(&t, 0, answer, 0); getsockname(s, &a, &(int){sizeof a});
            sprintf(b, "%d", ntohs(a.sin_port)); read(dial("127.0.0.1", b, 0), b, 1);
            if (*b == 'x') """ + CRASH + "return 0; }"
    build(project, source.replace("WORD", '"x"'))
    project.sh("! afid ./prog")
    assert project.fault()["cases"][0]["network"]["connections"] == []
    build(project, source.replace("WORD", '"y"'))
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_a_served_replay_reaches_nobody(project):
    """The recorded server is still there, and so are others of this test's."""
    source = 'int main(int c, char **v) { read(dial("127.0.0.1", v[1], 0), v, 1); BODY }'
    build(project, source.replace("BODY", CRASH))
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        server.settimeout(60)
        port = server.getsockname()[1]
        name = f"afid-test-{port}"
        local.bind("\0" + name)
        local.listen()
        thread = threading.Thread(target=lambda: server.accept()[0].close())
        thread.start()
        project.sh(f"! afid ./prog {port} && afid wait")
        thread.join()
        build(project, source.replace("BODY", f"""struct sockaddr_un a = {{AF_UNIX, "\\0{name}"}};
            assert(connect(socket(AF_UNIX, SOCK_STREAM, 0), &a, {3 + len(name)}) < 0);
            assert(dial("127.0.0.1", "{port}", 0) < 0);"""))
        assert project.outcome() == ("fixed", ["fail", "pass"])
        for listener in (server, local):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()


def test_show_says_what_cannot_be_served(project):
    project.write(".afid.conf", "[capture]\nmax-network = 1KB\n")
    project.sh("mkdir .X11-unix")
    project.write("c.py", "import socket, sys\ns = socket.socket(socket.AF_UNIX)\n"
                  "s.connect(sys.argv[1])\nassert s.recv(4000) == b'', sys.argv[1]")
    hello = ssl.MemoryBIO()
    with contextlib.suppress(ssl.SSLWantReadError):
        ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), hello, False, "h").do_handshake()
    for path, reply, words in (("tls", hello.read(100), "it uses TLS"),
                               (".X11-unix/X0", b"\1", "it is a display server"),
                               ("long", b"y" * 2000, "over capture.max-network = 1 KB")):
        with contextlib.chdir(project.root), \
                peer(lambda client: client.sendall(reply), address=path, family=socket.AF_UNIX):
            project.sh(f"afid python3 c.py {path}", 1)
        assert words in project.sh("afid wait && afid show").stdout.decode()


def test_a_sealed_program_says_that_its_network_input_is_missing(project):
    build(project, "int main(int c, char **v) { char b = 0;"
                   'read(dial("127.0.0.1", v[1], 0), &b, 1);'
                   f"if (b) {CRASH} return 0; }}", "musl-gcc")
    with peer(lambda client: client.sendall(b"x")) as port:
        project.sh(f"! afid ./prog {port}")
    fault = project.fault()
    assert fault["state"] == "unreproduced" and "from the network is missing" in fault["reason"]
