"""Each command is run bare and wrapped, and must do the same. W stands for the wrapper."""

import os
import re
import signal
import subprocess

import pytest
from conftest import CRASH, HEADERS, LEAK
from shell import PROMPT, Shell

# One program with many parts to play, chosen by its first argument.
ACTOR = HEADERS + r"""
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
static volatile int counts[NSIG];
static void count(int s) { counts[s]++; }
static void say(int s) { write(1, "signal\n", 7); }
static void suspend(int s) { write(1, "leaving\n", 8); raise(SIGSTOP); write(1, "back\n", 5); }
static void size(int s) { struct winsize w = {0}; ioctl(1, TIOCGWINSZ, &w);
                          dprintf(1, "%dx%d\n", w.ws_row, w.ws_col); }
static void on(int s, void (*f)(int)) { sigaction(s, &(struct sigaction){.sa_handler = f}, 0); }
int main(int c, char **v) {
    char b[64] = "";
    struct termios old, raw;
    sigset_t all, none;
    sigfillset(&all), sigemptyset(&none);
    switch (*v[1]) {
    case 't': printf("%d%d%d\n", isatty(0), isatty(1), isatty(2)); size(0); break;
    case 'w': signal(SIGWINCH, size); /* fall through */
    case 'l': dprintf(1, "line?"); read(0, b, 63); printf("got %s", b); break;
    case 'z': signal(SIGTSTP, suspend); dprintf(1, "line?"); read(0, b, 63); puts(b); break;
    case 'i': on(SIGINT, say); dprintf(1, "line?");
        while (read(0, b, 63) < 0) dprintf(1, "%s\n", strerror(errno));
        break;
    case 'r': tcgetattr(0, &old), raw = old, cfmakeraw(&raw), raw.c_cc[VMIN] = 0;
        raw.c_cc[VTIME] = 1, tcsetattr(0, TCSANOW, &raw);
        dprintf(1, "nothing: %d keys?", (int)read(0, b, 1));
        while (*b != 'q') if (read(0, b, 1) > 0) dprintf(1, "[%d]", *b);
        tcsetattr(0, TCSANOW, &old); break;
    case 'o': for (int i = 0; i < 2000; i++) dprintf(1 + i % 3 % 2, "%d\n", i); break;
    case 'p': read(0, b, 3); printf("took %s\n", b); break;
    case 'n': fcntl(0, F_SETFL, O_NONBLOCK); printf("%d %m\n", (int)read(0, b, 1)); break;
    case 'y': for (;;) puts("y");
    case 'd': for (int fd = 0; fd < 64; fd++) if (fcntl(fd, F_GETFD) >= 0) dprintf(2, "%d ", fd);
        break;
    case 'e': for (char **e = __environ; *e; e++) puts(*e); break;
    case 'b': if (fork()) break;
        read(open("go", O_RDONLY), b, 1);
        read(open("data", O_RDONLY), b, 63); printf("late %s", b); fflush(stdout);
        execl("./actor", "actor", "d", NULL); return 9;
    case 's': sigprocmask(SIG_SETMASK, &all, 0);
        for (int s = 1; s <= SIGRTMAX; s++) on(s, count);
        dprintf(1, "ready\n");
        while (!counts[SIGRTMIN + 1]) sigsuspend(&none);
        for (int s = 1; s <= SIGRTMAX; s++) if (counts[s]) printf("%d:%d ", s, counts[s]);
        break;
    case 'u': kill(getppid(), SIGUSR1); break;
    case 'k': puts(v[0]), fflush(stdout), raise(atoi(v[2]));
    }
    return c > 2 ? atoi(v[2]) : 0;
}
"""
WRAPPERS = ("", "afid --quiet ")


@pytest.fixture(params=["gcc", "gcc -static"])
def actor(request, project):
    project.write("actor.c", ACTOR)
    project.sh(f"{request.param} -w -g -o actor actor.c")
    return project


def compare(project, script):
    # The sanitized wrapper is not static, and would refuse to start behind a preloaded library.
    project.env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
    bare, wrapped = (project.sh(script.replace("W ", prefix), None) for prefix in WRAPPERS)
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (
        bare.returncode, bare.stdout, bare.stderr)
    return (bare.stdout + bare.stderr).decode()


def compare_on_terminal(project, command, *steps):
    shell = project.shell()
    bare, wrapped = (
        re.sub(r"afid --quiet |(?<=\[1\] )\d+", "",
               shell.talk(command.replace("W ", prefix), *steps) + shell.talk("echo $?"))
        for prefix in WRAPPERS)
    assert wrapped == bare
    return bare


@pytest.mark.parametrize("script, shown", [
    ("W ./actor t", "000"),
    ("W ./actor d 7", "0 1 2"),
    ("W ./actor d 5</dev/null 17>/dev/null <&- >&-", "2 5 17"),
    ("W sh -c './actor d 5</dev/null <&-'", "1 2 5"),
    ("W ./actor o >both 2>&1; cat both", "0\n1\n2\n3\n"),
    ("W ./actor y | head -2; echo ${PIPESTATUS[0]}", "y\ny\n141"),
    ("printf abcdefg | { W ./actor p; cat; }", "took abc\ndefg"),
    ("printf abcdefg | W sh -c './actor p; ./actor p; cat'", "took def\ng"),
    ("printf abcdefg >f; { W ./actor p; cat; } <f", "took abc\ndefg"),
    ("rm -f f; mkfifo f; W ./actor n 0<>f", "-1"),
    ("W env -i A=1 ./actor e", "A=1"),
    ("env -i HOME=$HOME AFID_HOME=$AFID_HOME PATH=$PATH W ./actor e", "HOME="),
    ("W ./actor e", "PATH="),
    ("W W W ./actor e", "PATH="),
    ("W sh -c 'W ./actor d 3; echo $?'", "3"),
    ("W sh -c 'AFID_HOME=$PWD/other W ./actor e'", "other"),
    ("trap 'echo told' USR1; W ./actor u; :", "told"),
    ("W bash -c 'exec -a name ./actor k 0'", "name"),
    ("W python3 -c 'import subprocess as s; print(s.call([\"./actor\", \"k\", \"15\"]))'", "-15"),
    ("rm -f go; mkfifo go; echo work >data; { W ./actor b; echo returned; echo >go; } 2>&1 | cat",
     "returned\nlate work\n0 1 2"),
])
def test_programs(actor, script, shown):
    assert shown in compare(actor, script)


@pytest.mark.parametrize("script, shown", [
    ("W sh -c 'kill -SEGV $$'", ""),
    ("W grep -E 'Sig(Blk|Ign)|NoNewPrivs|Seccomp:' /proc/self/status", "SigBlk"),
    ("trap '' INT CHLD; W grep SigIgn /proc/self/status", "SigIgn"),
    ("echo 'echo plain' >s; chmod +x s; W ./s", "plain"),
    ("printf 'a:\\n\\t+@W make -s -f m b c\\n"
     "b c:\\n\\t@echo $(findstring jobserver,$(MAKEFLAGS))' >m;"
     "W make -j2 -f m", "jobserver\njobserver\n"),
    ("W sudo -V", "Sudo version"),
    ("W sh -c 'sudo -V'", "Sudo version"),
    ("W chage -l $(id -un)", "Last password change"),
])
def test_tools(project, script, shown):
    assert shown in compare(project, script)


@pytest.mark.parametrize("script, shown", [
    ("W gdb -q -nx -batch -ex run -ex bt -ex 'info shared' --args ./prog prog.c x", "in main"),
    ("W valgrind -q --leak-check=full --error-exitcode=9 ./prog prog.c 2>&1 | cut -d= -f5",
     "definitely lost"),
    ("W strace ./prog prog.c 2>&1 | cut -d'(' -f1", "exit_group"),
    ("W ./asan prog.c 2>&1 | grep -o 'ERROR.*'; echo ${PIPESTATUS[0]}", "detected memory leaks"),
    ("W ./asan; echo $?", "0"),
    ("W ./tsan; echo $?", "0"),
])
def test_debugging_tools(project, script, shown):
    project.write("prog.c", HEADERS + f"int main(int c, char **v) {{ if (c > 2) {CRASH}"
                  f"if (c > 1) {LEAK} }}")
    project.sh("gcc -g -o prog prog.c; gcc -fsanitize=address -o asan prog.c;"
               "gcc -fsanitize=thread -o tsan prog.c")
    assert shown in compare(project, script.replace("W ./tsan", "setarch -R W ./tsan"))


@pytest.mark.namespaces
def test_a_child_with_another_root(project):
    assert "PATH=" in compare(project, "W bwrap --ro-bind /usr /usr --symlink usr/lib /lib "
                                       "--symlink usr/lib64 /lib64 /usr/bin/env")


def test_the_developers_own_preload(actor):
    actor.write("own.c", HEADERS + """#include <errno.h>
        extern char *program_invocation_short_name;
        int isatty(int fd) { return 7; }
        __attribute__((constructor)) void hello(void) {
            if (!dlsym(0, "__asan_init"))
                dprintf(2, "in %s\\n", program_invocation_short_name); }""")
    actor.sh("gcc -w -shared -fPIC -o own.so own.c")
    shown = compare(actor, "LD_PRELOAD=$PWD/own.so W sh -c './actor t; ./actor e'")
    assert "in sh" in shown and "own.so" in shown


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(actor, send):
    """Real-time signals are queued, so one that came twice would show. The last ends the run."""
    numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGALRM, signal.SIGTERM,
               signal.SIGWINCH, signal.SIGRTMIN, signal.SIGRTMIN]
    reports = []
    for prefix in WRAPPERS:
        with subprocess.Popen([*prefix.split(), "./actor", "s"], cwd=actor.root, env=actor.env,
                              stdout=subprocess.PIPE, start_new_session=True) as process:
            process.stdout.readline()
            for number in numbers:
                send(process.pid, number)
            os.kill(process.pid, signal.SIGRTMIN + 1)
            reports.append(process.communicate(timeout=60)[0])
    assert reports[0] == reports[1] and b"34:2" in reports[0]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_killing_the_wrapper_ends_the_command(actor, number):
    for prefix in WRAPPERS:
        with subprocess.Popen([*prefix.split(), "./actor", "l"], cwd=actor.root, env=actor.env,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.read(5)
            process.send_signal(number)
            assert (process.stdout.read(), process.wait()) == (b"", -number)


@pytest.mark.parametrize("command, steps, shown", [
    ("W ./actor t", [], "111\r\n"),
    ("W sh -c './actor t </dev/null'", [], "31x97"),
    ("W ./actor r", [(r"keys\?", "a\x03\x1b[A\rq")], "0 keys?[97][3][27][91][65][13][113]"),
    ("W ./actor l; ./actor l", [(r"line\?", "one\ntwo\n")], "got one\r\nline?got two"),
    ("W ./actor l", [(r"line\?", "\x03")], "130"),
    ("W ./actor l", [(r"line\?", "\x04")], "got"),
    ("W sh -c './actor l; echo on'", [(r"line\?", "\x03")], "130"),
    ("W ./actor l", [(r"line\?", "\x1a"), (PROMPT, Shell.resume),
     ("actor l", "one\n")], "got one"),
    ("W sh -c './actor l; :'", [(r"line\?", "\x1a"), (PROMPT, Shell.resume),
     (":'", "one\n")], "got one"),
    ("W ./actor z", [(r"line\?", "\x1a"), (PROMPT, Shell.resume),
     ("back", "one\n")], "Stopped"),
    ("W ./actor l >/dev/null & wait $!; fg", [("Stopped(?s:.*)null\r\n(?s:.*)null", "one\n")], "0"),
    ("W ./actor t 4 >out & wait $! 2>/dev/null", [], "4"),
    ("W timeout 50 ./actor l", [(r"line\?", "one\n")], "got one"),
    ("W timeout 50 sh -c './actor l; ./actor l'", [(r"line\?", "\n"), (r"line\?", "\x03")], "130"),
])
def test_on_a_terminal(actor, command, steps, shown):
    assert shown in compare_on_terminal(actor, command, *steps)


def test_a_handler_interrupts_a_read(actor):
    shell = actor.shell()

    def interrupt(shell):
        """Again and again, as the first may come before the read has begun."""
        while not shell.shows_soon("Interrupted"):
            shell.type("\x03")
        shell.type("\n")

    for prefix in WRAPPERS:
        shown = shell.talk(prefix + "./actor i; echo ended $?", (r"line\?", interrupt))
        assert "Interrupted system call" in shown and "ended 0" in shown


def test_resizing(actor):
    shell = actor.shell()
    for prefix, rows in zip(WRAPPERS, (40, 50)):
        shown = shell.talk(prefix + "./actor w", (r"line\?", lambda _: shell.resize(rows, 60)),
                           (r"\dx60", "one\n"))
        assert shown.count(f"{rows}x60") == 1 and "got one" in shown


@pytest.mark.parametrize("command, steps, shown", [
    ("W ls --color=auto -d /", [], "\x1b[01;34m"),
    ("seq 100 >f; W less f", [("30\r\n.*f\x1b", "G"), ("END", "q")], "\x1b[?1049h"),
    ("W bash --norc --noediting", [(PROMPT, "stty size; exit 3\n")], "31 97"),
])
def test_screen_programs(project, command, steps, shown):
    assert shown in compare_on_terminal(project, command, *steps)
