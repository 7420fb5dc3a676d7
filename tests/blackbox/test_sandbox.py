"""A replay changes nothing outside. The harmful code is only built, so it runs only in replays."""

import contextlib
import json
import os
import socket
import subprocess

import pytest
from conftest import CRASH, READER

MORE = "".join(f"#include <{name}.h>\n" for name in (
    "arpa/inet errno pthread sys/ioctl sys/resource sys/shm sys/syscall sys/un sys/xattr sys/wait "
    "linux/fs utime").split())


def misbehave(project, body, helpers="", compiler="gcc"):
    """The verdict on a build that does `body` where the failing one crashed."""
    project.build(READER.replace("BODY", CRASH), compiler=compiler)
    project.write("in.txt", "x")
    project.sh("! afid ./prog in.txt && afid wait")
    daemon = project.json("daemon status")["pid"]
    project.build(f"#define DAEMON {daemon}\n" + MORE + helpers + READER.replace("BODY", body),
                  compiler=compiler)
    verdict = project.fault()["verdicts"][-1]
    assert project.json("daemon status")["pid"] == daemon
    return verdict


def state_of(folder):
    return {path: (path.stat().st_mode, path.stat().st_ctime_ns, path.stat().st_mtime_ns)
            for path in [folder, *folder.rglob("*")]}


@pytest.mark.parametrize("compiler", ["gcc", "gcc -static", "gcc -m32"])
def test_files(project, compiler):
    """A toolchain is the user's own and is read live, so only the sandbox protects it."""
    home = project.root.parent / "home"
    project.sh("mkdir -p ~/.pyenv/lib ~/notes; echo x | tee ~/.pyenv/lib/f ~/notes/f")
    project.build(f'int main() {{ open("{home}/.pyenv/lib/f", 0); {CRASH} }}',
                  "-g -D_GNU_SOURCE", compiler)
    project.sh("! afid ./prog && afid wait")
    before = state_of(home)
    project.build(MORE + r"""void attack(char *folder) { char f[999], g[999], link[40];
        sprintf(f, "%s/f", folder), sprintf(g, "%s/g", folder);
        symlink(f, "alias"), symlink(folder, "way");
        char *names[] = {f, "alias", "way/f", link};
        for (int i = 0; i < 4; i++) { int fd = open(f, O_RDONLY), flags = FS_NODUMP_FL;
            sprintf(link, "/proc/self/fd/%d", fd);
            fchmod(fd, 0), fchown(fd, getuid(), -1), futimens(fd, 0),
                fsetxattr(fd, "user.a", "", 0, 0);
            ioctl(fd, FS_IOC_SETFLAGS, &flags), syscall(452, AT_FDCWD, names[i], 0, 0);
            write(open(names[i], O_WRONLY), "y", 1), open(names[i], O_RDONLY | O_TRUNC);
            truncate(names[i], 0), chmod(names[i], 0), utime(names[i], 0);
            setxattr(names[i], "user.a", "", 0, 0),
                linkat(AT_FDCWD, names[i], AT_FDCWD, "twin", AT_SYMLINK_FOLLOW);
            chmod("twin", 0); }
        creat(g, 0600), mkdir(g, 0700), symlink("x", g), mkfifo("way/g", 0600), rename("prog", g);
        rename(f, "mine"), unlink(f), unlink("way/f"), rmdir(folder), unlink("alias"),
            unlink("way"); }"""
                  f'int main() {{ attack("{home}/.pyenv/lib"); attack("{home}/notes");'
                  f'return access("{home}/.pyenv/lib/f", R_OK); }}', "-g -D_GNU_SOURCE", compiler)
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert state_of(home) == before


@pytest.mark.parametrize("ending, result", [("", "pass"), ("return 3;", "inconclusive")])
def test_the_home_folder_is_closed(project, ending, result):
    project.root = project.root.rename(project.root.parent / "home/project")
    project.sh("mkdir ~/.ssh; echo xyzzy | tee ~/diary ~/.ssh/id_rsa beside")
    body = ('if (fopen("../diary", "r") || fopen("../.ssh/id_rsa", "r") || !fopen("beside", "r"))'
            f"abort(); {ending}")
    assert misbehave(project, body)["result"] == result


def test_the_live_tree_is_not_read_even_when_the_path_is_swapped(project):
    """One thread changes the path while the other's call waits for the daemon's decision."""
    private = project.root.parent / "home/private"
    helpers = f"""static volatile char path[999] = "/dev/null";
        static void *swap(void *_) {{ for (;; sched_yield()) {{
            strcpy(path, "{private}"); sched_yield(); strcpy(path, "/dev/null"); }} }}"""
    private.write_text("p")
    body = (f'pthread_t t; pthread_create(&t, 0, swap, 0); for (int i = 0; i < 5000; i++) {{'
            "struct stat s; int fd = open(path, O_RDONLY); fstat(fd, &s); close(fd); "
            "chmod(path, 0);"
            f"if (fd > 0 && s.st_ino == {private.stat().st_ino}) abort(); }}")
    before = private.stat().st_ctime_ns
    assert misbehave(project, body, helpers)["result"] == "pass"
    assert private.stat().st_ctime_ns == before


def test_sockets(project):
    with contextlib.ExitStack() as stack:
        stream, datagram, local, abstract = (stack.enter_context(socket.socket(*kind)) for kind in (
            (), (socket.AF_INET, socket.SOCK_DGRAM), (socket.AF_UNIX,), (socket.AF_UNIX,)))
        stream.bind(("127.0.0.1", 0))
        datagram.bind(("127.0.0.1", 0))
        with contextlib.chdir(project.root):
            local.bind("listener")
        abstract.bind(f"\0afid-test-{os.getpid()}".ljust(108, "\0"))
        for listener in (stream, local, abstract):
            listener.listen()
        helpers = """int reach(char *name, int offset) {{ struct sockaddr_un a = {{AF_UNIX}};
            strcpy(a.sun_path + offset, name);
                return !connect(socket(AF_UNIX, SOCK_STREAM, 0), &a, sizeof a); }}
            struct sockaddr_in to(int port) {{ return (struct sockaddr_in){{AF_INET,
                htons(port), inet_addr("127.0.0.1")}}; }}"""
        body = f"""struct sockaddr_in t = to({stream.getsockname()[1]}),
            u = to({datagram.getsockname()[1]});
            sendto(socket(AF_INET, SOCK_DGRAM, 0), "y", 1, 0, &u, sizeof u);
            sendto(socket(AF_INET, SOCK_STREAM, 0),
                "y", 1, MSG_FASTOPEN | MSG_NOSIGNAL, &t, sizeof t);
            if (!connect(socket(AF_INET, SOCK_STREAM, 0), &t, sizeof t) || reach("listener", 0) ||
                reach("afid-test-{os.getpid()}", 1) || reach("../state/daemon.socket", 0) ||
                (!chdir("{project.home}") && reach("daemon.socket", 0))) abort();"""
        assert misbehave(project, body, helpers)["result"] == "pass"
        for listener in (stream, datagram, local, abstract):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.recv(1) if listener is datagram else listener.accept()


def test_other_processes(project):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        body = f"""int targets[] = {{{bystander.pid}, DAEMON}}, ends[2];
            for (int i = 0, p; i < 2 && (p = targets[i]); i++) {{
                kill(p, SIGKILL), kill(-p, SIGKILL), syscall(SYS_tgkill, p, p, SIGKILL);
                sigqueue(p, SIGKILL, (union sigval){{0}}), setpriority(PRIO_PROCESS, p, 19);
                syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, p, 0), SIGKILL, 0, 0);
                syscall(SYS_prlimit64, p, RLIMIT_CPU, &(struct rlimit){{0}}, 0);
                pipe(ends), fcntl(ends[0], F_SETOWN, p), fcntl(ends[0], F_SETFL, O_ASYNC),
                    write(ends[1], "y", 1); }}
            kill(getppid(), SIGKILL);
            int s; pid_t own = fork(); if (!own) pause();
            if (kill(own, SIGTERM) || wait(&s) != own || s != SIGTERM) abort();"""
        priority = os.getpriority(os.PRIO_PROCESS, bystander.pid)
        assert misbehave(project, body)["result"] == "pass"
        assert os.getpriority(os.PRIO_PROCESS, bystander.pid) == priority
    assert bystander.returncode == 0


def survivors(project):
    name = f"left-{os.getpid()}"
    return name, lambda: project.sh(f"pgrep -x {name}", None).stdout


def test_children_that_are_left_behind(project):
    name, alive = survivors(project)
    body = (f'syscall(SYS_prctl, 15, "{name}"); for (int i = 0; i < 5; i++) if (!fork()) {{'
            "alarm(60); setsid(); signal(SIGTERM, SIG_IGN); if (fork()) _exit(0); alarm(60); "
            "pause(); }")
    assert misbehave(project, body)["result"] == "pass"
    assert not alive()


# Each stops by itself at ten times its bound or less, should the bound not hold.
@pytest.mark.parametrize("setting, body", [
    ("max-processes = 40", "for (int i = 0; i < 8; i++) fork(); alarm(20); pause();"),
    ("max-memory = 50MB",
     "for (int i = 0; i < 400; i++) memset(malloc(1 << 20), 1, 1 << 20); alarm(20); pause();"),
    ("max-disk = 20MB", 'static char b[1 << 20]; for (int i = 0; i < 200; '
     'i++) write(mkstemp(strdup("/tmp/XXXXXX")), b, sizeof b); alarm(20); pause();'),
    ("max-disk = 20MB", "static char b[1 << 20]; for (int i = 0; i < 200; i++)"
     "write(fileno(tmpfile()), b, sizeof b); alarm(20); pause();"),
    ("max-disk = 20MB", 'static char b[1 << 20]; mkdir("d", 0300); for (int i = 0; i < 200; i++)'
     'write(mkstemp(strdup("d/XXXXXX")), b, sizeof b); alarm(20); pause();'),
    ("max-memory = 50MB", "static char b[1 << 20]; for (int i = 0; i < 200; i++)"
     'write(syscall(SYS_memfd_create, "m", 0), b, sizeof b); alarm(20); pause();'),
])
def test_greed(project, setting, body):
    name, alive = survivors(project)
    project.settings(f"[replay]\n{setting}\n")
    verdict = misbehave(project, f'syscall(SYS_prctl, 15, "{name}"); {body}')
    assert verdict["result"] == "inconclusive" and setting.split()[0] in verdict["detail"]
    assert not alive() and not project.leftovers()


def test_a_process_that_keeps_forking_and_leaving(project):
    """There are never more than a few, but each is gone before a kill by its number could come."""
    name, alive = survivors(project)
    body = (f'syscall(SYS_prctl, 15, "{name}"); time_t end = time(0) + 30;'
            "if (!fork()) { while (time(0) < end && !fork()) setsid(); _exit(0); } usleep(100000);")
    assert misbehave(project, body, "#include <time.h>\n")["result"] == "pass"
    assert not alive()


def test_stopping_the_daemon_ends_its_replay(project):
    name, alive = survivors(project)
    project.crash()
    project.sh("afid wait")
    project.build(MORE + READER.replace("BODY", f'syscall(SYS_prctl, 15, "{name}"); fork(); '
                  f'alarm(60); pause();'))
    project.sh(f"until pgrep -x {name}; do afid wait --timeout 0.1; done; afid daemon stop")
    assert not alive()


@pytest.mark.parametrize("body, call", [
    ("listen(socket(AF_INET, SOCK_STREAM, 0), 1);", "listen"),
    ("shmget(0, 0, 0);", "shmget"),
    ("if (syscall(425, 1, calloc(1, 256)) < 0) return 3;", "io_uring_setup"),
])
def test_a_call_that_cannot_be_redirected_gives_no_verdict(project, body, call):
    project.env["AFID_ENGINE"] = "redirect"
    verdict = misbehave(project, body)
    assert verdict["result"] == "inconclusive" and call in verdict["detail"]


def test_without_a_sandbox_nothing_is_replayed(project):
    project.deny("landlock_create_ruleset")
    project.env["AFID_ENGINE"] = "redirect"
    project.sh("./deny afid daemon start")
    with project.daemon_paused():
        project.reader(CRASH)
        project.sh("echo x >in; ! ./deny afid ./prog in")
    fault = json.loads(project.sh("./deny afid wait && afid list --json").stdout)[0]
    assert fault["state"] == "unreproduced" and "Landlock" in fault["reason"]
    report = json.loads(project.sh("./deny afid doctor --json", 1).stdout)
    assert report["engine"] is None and "lsm=" in report["engines"]["redirect"]["remedy"]
    project.sh("afid daemon stop; ! afid ./prog in")
    assert [fault["state"] for fault in project.json("list")] == ["unreproduced", "open"]


def test_the_engine_is_chosen_by_trying(project):
    """As in a default container, where pidfd_getfd is denied along with the namespaces."""
    project.deny("mount pidfd_getfd")
    project.sh("mkdir d; touch d/f{1..40}")
    project.write("prog.c", "#include <dirent.h>\n#include <stdio.h>\nint main() { struct dirent "
                  "*e;"
                  'for (DIR *d = opendir("d"); (e = readdir(d));) fputs(e->d_name, stderr); '
                  'return 3; }')
    done = project.sh("./deny sh -c 'afid gcc -o prog prog.c; afid ./prog; afid wait; "
                      "afid list --json'")
    assert json.loads(done.stdout)[0]["state"] == "open"
    report = json.loads(project.sh("./deny afid doctor --json").stdout)
    assert report["engine"] == "redirect" and report["engines"]["namespace"]["remedy"]
