"""Programs that install a seccomp filter of their own. Each filter kills for any call but those
that the program makes bare, and each program fails on the input x by way of BUG."""

import pytest
from conftest import CRASH

PRELUDE = """#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#define OK(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \\
                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
static struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), ALLOWED
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
static struct sock_fprog filter = {sizeof code / sizeof *code, code};
static void confine(void) { if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || INSTALL) _exit(3); }
static void check(int fd) {
    char byte = 0;
    if (read(fd, &byte, 1) != 1) _exit(4);
    if (byte == 'x') { BUG }
    write(1, "fine\\n", 5);
}
"""
PRCTL = "prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)"
TSYNC = "syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter)"
STRICT = "prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT)"
STRICT_CALL = "syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, 0)"
INLINE = """({ long r; asm volatile("syscall" : "=a"(r) : "a"(SYS_seccomp), "d"(&filter),
    "D"(SECCOMP_SET_MODE_FILTER), "S"(0) : "rcx", "r11", "memory"); r; })"""
HEAP = "brk getrandom"
LOADER = ("execve brk mmap munmap mprotect access openat newfstatat close pread64 arch_prctl "
          "set_tid_address set_robust_list rseq prlimit64")
OPENS_INPUT = "int main(int c, char **v) { confine(); check(open(v[1], O_RDONLY)); }"


def build(project, source, calls="", install=PRCTL, bug=CRASH, compiler="gcc", flags=""):
    allowed = " ".join(f"OK({name})" for name in f"read write exit_group {calls}".split())
    prelude = PRELUDE.replace("ALLOWED", allowed).replace("INSTALL", install).replace("BUG", bug)
    project.build(prelude + source, f"-g -pthread -D_GNU_SOURCE {flags}", compiler)


def run_both(project, command, **options):
    """Runs it bare and under afid, where it must do the same."""
    bare = project.sh(f"{command}; exit", None, **options)
    wrapped = project.sh(f"afid {command}; exit", bare.returncode, **options)
    assert wrapped.stdout == bare.stdout
    return bare


def works_and_replays(project, command="./prog in.txt", status=139):
    """The program gets its input both as in.txt and through a pipe. Returns the fault."""
    project.write("in.txt", "a")
    good = run_both(project, command, input=b"a")
    assert (good.returncode, good.stdout[-5:]) == (0, b"fine\n")
    assert project.json("list") == []
    project.write("in.txt", "x")
    assert run_both(project, command, input=b"x").returncode == status
    fault = project.fault()
    assert (fault["state"], fault["reason"]) == ("open", None)
    return fault


def test_the_case_is_completed_by_its_replay_and_the_fix_verified(project):
    source = OPENS_INPUT.replace("v[1]", '"in.txt"')
    build(project, source, "openat")
    fault = works_and_replays(project, "./prog")
    assert "SIGSEGV in check" in fault["summary"]
    assert "installed a seccomp filter" in fault["cases"][0]["gaps"][0]
    project.sh("rm in.txt")
    build(project, source, "openat", bug="")
    assert project.proven()["verified"]


@pytest.mark.parametrize("install", [
    TSYNC, f'((int (*)())dlsym(dlopen("libc.so.6", RTLD_NOW), "prctl")){PRCTL[len("prctl"):]}',
    "syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)",
    "syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_LOG, &filter)"])
def test_ways_to_install(project, install):
    build(project, OPENS_INPUT, "openat", install)
    works_and_replays(project)


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
def test_one_that_is_installed_by_an_inline_system_call(project, flags):
    build(project, OPENS_INPUT, "openat", INLINE, flags=flags)
    works_and_replays(project)


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-inline -fno-ipa-cp -no-pie"])
@pytest.mark.parametrize("install", ["SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, (long)&filter",
                                     "SYS_prctl, PR_SET_SECCOMP, 2, (long)&filter"])
def test_one_that_is_installed_without_any_call_to_libc(project, flags, install):
    build(project, f"""static long raw(long number, long a, long b, long c) {{
            register long d asm("r10") = 0, e asm("r8") = 0;
            asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
                         : "rcx", "r11", "memory");
            return number; }}
        int main(int c, char **v) {{
            if (raw(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0) || raw({install})) return 3;
            check(open(v[1], O_RDONLY)); }}""", "openat", install="0", flags=flags)
    works_and_replays(project)


def test_libseccomp(project):
    project.write("rules.c", """#include <seccomp.h>
        int load(void) {
            scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
            int calls[] = {SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(openat), SCMP_SYS(exit_group)};
            for (int i = 0; i < 4; i++) seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0);
            return seccomp_load(filter);
        }""")
    build(project, OPENS_INPUT, install="load()", flags="rules.c -Wl,--no-as-needed -lseccomp")
    works_and_replays(project)


def test_a_script_that_installs_one_through_ctypes(project):
    """Its filter kills for getcwd alone."""
    project.write("s.py", """import ctypes, struct, sys
libc = ctypes.CDLL("libc.so.6")
rows = [(0x20, 0, 0, 0), (0x15, 0, 1, int(sys.argv[2])), (6, 0, 0, 1 << 31), (6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in rows))
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", len(rows), ctypes.addressof(code))) == 0
print({"a": "fine"}[open(sys.argv[1]).read()])
""")
    number = project.sh("echo SYS_getcwd | cpp -P -include sys/syscall.h").stdout.split()[-1]
    fault = works_and_replays(project, f"python3 s.py in.txt {number.decode()}", status=1)
    assert "KeyError" in fault["summary"]


def test_a_filter_that_is_refused_changes_nothing(project):
    build(project, OPENS_INPUT, install="!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL)")
    assert works_and_replays(project)["cases"][0]["gaps"] == []


@pytest.mark.parametrize("compiler, install", [
    ("gcc", STRICT), ("gcc", STRICT_CALL), ("gcc -static", STRICT), ("gcc -m32", STRICT_CALL)])
def test_strict_mode(project, compiler, install):
    """It also forbids the cycle counter, which all clocks but that of time() read."""
    clock = "time(0);" if compiler == "gcc" else ""
    build(project, f"""int main(int c, char **v) {{
        confine(); {clock}
        if (c > 2) syscall(SYS_getppid);
        check(0); syscall(SYS_exit, 0); }}""", install=install, compiler=compiler)
    works_and_replays(project)
    forbidden = project.sh("afid ./prog a b; exit", None, input=b"a")
    assert forbidden.returncode in (137, 159) and forbidden.stdout == b""


@pytest.mark.parametrize("compiler, monitor", [("gcc -static", ""), ("gcc", "--monitor seccomp")])
def test_below_the_seccomp_monitor(project, compiler, monitor):
    build(project, OPENS_INPUT, "openat", compiler=compiler)
    project.sh(f"echo a >in.txt; afid {monitor} ./prog in.txt")
    project.sh(f"echo x >in.txt; afid {monitor} ./prog in.txt; exit", 139)
    assert project.fault()["state"] == "open"


def test_stdin_stderr_clocks_and_random_bytes_are_still_recorded(project):
    build(project, """int main() {
        static char bytes[1 << 16];
        int device = open("/dev/urandom", O_RDONLY), got = 0;
        confine();
        unsigned own = arc4random(), other;
        struct timespec now;
        read(device, &other, sizeof other); clock_gettime(CLOCK_REALTIME, &now);
        for (size_t count; (count = fread(bytes, 1, sizeof bytes, stdin));) got += count;
        char word[49] = "";
        for (int i = 0; i < 48; i++)
            word[i] = 'g' + ((i < 16 ? own : i < 32 ? other : now.tv_nsec) >> i % 16 & 1);
        fprintf(stderr, "%s %s\\n", got == 9000000 ? "whole" : "cut", word);
        return 1; }""", f"{HEAP} newfstatat clock_gettime")
    said = project.sh("head -c 9000000 /dev/zero | afid ./prog", 1).stderr.decode().strip()
    fault = project.fault()
    assert said.startswith("whole") and fault["state"] == "open" and said in fault["summary"]


def test_every_kind_of_wrapped_call(project):
    build(project, """#include <random>
        static void say_fine(void) { check(0); }
        static void on_signal(int) { close(open("in.txt", O_RDONLY)); write(2, "signal\\n", 7); }
        int main() {
            std::random_device device("rdrand"); struct stat file; glob_t found; dirent **names;
            int ends[2]; char path[4096];
            signal(SIGALRM, on_signal); atexit(say_fine); free(malloc(1));
            confine();
            device(); alarm(1); pause();
            mkdir("d", 0777); chdir("d"); chdir(".."); chmod("d", 0755);
            FILE *out = fopen("d/a", "w"); fputs("text", out); fflush(out);
            ftruncate(fileno(out), 2); dup2(2, 9); fclose(out);
            stat("d/a", &file); access("d/b", F_OK); rename("d/a", "d/b"); symlink("b", "d/c");
            readlink("d/c", path, sizeof path); glob("d/*", 0, NULL, &found);
            printf("%zu %d\\n", found.gl_pathc, scandir("d", &names, NULL, NULL)); fflush(stdout);
            unlink("d/b"); unlink("d/c"); rmdir("d");
            socketpair(AF_UNIX, SOCK_STREAM, 0, ends); send(ends[0], "a", 1, 0);
            recv(ends[1], path, 1, 0); setpgid(0, 0);
        }""", "alarm pause rt_sigreturn mkdir chdir chmod openat newfstatat ftruncate dup2 close "
          "access rename symlink readlink getdents64 unlink rmdir socketpair sendto recvfrom "
          "setpgid sysinfo brk", compiler="g++")
    works_and_replays(project)


def test_threads_that_are_in_the_middle_of_a_call(project):
    build(project, """static _Atomic int started;
        static void *work(void *path) {
            for (int round = 0;; round++, started += round == 1) close(open(path, O_RDONLY));
        }
        int main(int c, char **v) {
            pthread_t thread;
            for (int i = 0; i < 4; i++) pthread_create(&thread, NULL, work, v[1]);
            while (started < 4) usleep(100);
            confine(); usleep(2000); check(0);
        }""", "openat close clock_nanosleep", TSYNC)
    project.sh("touch in.txt; for run in {1..40}; do echo a | afid ./prog in.txt || exit; done")
    works_and_replays(project)


def test_an_ignored_signal_during_a_sleep(project):
    build(project, """int main() {
        if (fork() == 0) _exit(usleep(100000));
        confine(); usleep(600000); check(0); }""", "clock_nanosleep")
    works_and_replays(project)


def test_a_crash_in_a_fork_is_left_to_its_parent(project):
    build(project, """int main() {
        int status; confine();
        if (fork() == 0) assert(!"meant");
        wait(&status); check(0); }""", f"{HEAP} clone set_robust_list wait4 mmap munmap "
          "rt_sigprocmask gettid getpid tgkill", bug='assert(!"wrong");')
    assert "wrong" in works_and_replays(project, status=134)["summary"]


STARTS = {
    "exec": 'execl("./absent", "absent", NULL); execl("./child", "child", v[1], NULL);',
    "path": 'execlp("child", "child", v[1], NULL);',
    "fork": 'if (fork() == 0) execv("./child", v); wait(&status);',
    "vfork": 'if (vfork() == 0) execv("./child", v); wait(&status);',
    "spawn": 'posix_spawn(&status, "./child", NULL, NULL, v, environ); wait(&status);',
    "system": 'status = system("exec ./child in.txt");',
}


@pytest.mark.parametrize("start, compiler", [
    ("exec", "gcc"), ("vfork", "gcc"), ("system", "gcc"),
    ("exec", "gcc -static"), ("path", "gcc"), ("fork", "gcc"), ("spawn", "gcc"),
])
def test_a_program_that_inherits_the_filter(project, start, compiler):
    def build_child(bug):
        project.write("child.c", f"""int main(int c, char **v) {{ char byte = 0;
            read(open(v[1], 0), &byte, 1); if (byte == 'x') {{ {bug} }}
            return write(1, "fine\\n", 5) != 5; }}""")
        project.sh(f"afid {compiler} -g -w -o child child.c")

    project.env["PATH"] += f":{project.root}"
    build_child(CRASH)
    build(project, f"int main(int c, char **v) {{ int status = 0; confine(); {STARTS[start]}"
          "return status ? 139 : 0; }",
          f"{LOADER} clone clone3 vfork wait4 rt_sigprocmask rt_sigaction getrandom readlink "
          "getuid getgid geteuid getegid getpid getppid getcwd")
    works_and_replays(project)
    build_child("")
    assert project.fault()["state"] == "fixed"


def test_a_violation_of_the_filter_is_a_fault(project):
    build(project, OPENS_INPUT, "openat", bug="getppid();")
    assert "SIGSYS" in works_and_replays(project, status=159)["summary"]


def test_a_connection_from_before_the_filter_is_recorded_and_a_later_one_named(project):
    source = """#include <sys/un.h>
        int main(int c, char **v) {
            struct sockaddr_un address = {AF_UNIX, "door"};
            int fd = socket(AF_UNIX, SOCK_STREAM, 0);
            if (c > 1) confine();
            if (connect(fd, &address, sizeof address)) return 0;
            if (c == 1) confine();
            check(fd); }"""
    build(project, source, "connect")
    serve = ("import socket; door = socket.socket(socket.AF_UNIX); door.bind('door');"
             "door.listen(); print(flush=True); door.accept()[0].send(b'x')")
    for words in ("", "late"):
        project.sh(f'rm -f door; python3 -c "{serve}" | (read; afid ./prog {words}; exit)', 139)
    early, late = project.json("list")
    assert early["state"] == "open" and "network is missing, as it installed" in late["reason"]
    build(project, source, "connect", bug="")
    assert project.json("show 1")["state"] == "fixed"


def test_keys_are_not_stored_while_the_terminals_mode_is_unknown(project):
    build(project, f"""#include <termios.h>
        int main() {{
            struct termios mode; char line[40]; tcgetattr(0, &mode); mode.c_lflag &= ~ECHO;
            confine(); tcsetattr(0, TCSANOW, &mode); write(1, "word? ", 6);
            if (read(0, line, sizeof line) > 0) {{ {CRASH} }} }}""", "ioctl")
    project.shell().talk("afid ./prog", ("word[?] ", "hunter2-secret\n"))
    assert "stdin is missing" in " ".join(project.fault()["cases"][0]["gaps"])
    assert b"hunter2-secret" not in project.stored_bytes()


def test_locating_in_a_library_that_first_runs_below_the_filter(project):
    project.write("part.c", f"void part(int byte) {{\n if (byte == 'y')\n {CRASH}\n}}\n")
    project.sh("afid gcc -g -shared -fPIC -o libpart.so part.c")
    build(project, "int main() { confine(); part(getchar()); }", f"{HEAP} newfstatat lseek",
          flags="-Wl,--no-as-needed $PWD/libpart.so")
    project.sh("afid ./prog; exit", 139, input=b"y")
    suspects = project.json("locate")
    assert (suspects[0]["file"], suspects[0]["method"]) == ("part.c", "coverage")
