"""gdb in the sandbox of a case."""

import pytest
from conftest import CRASH


def debug(project, *commands):
    words = " ".join(f"-ex '{command}'" for command in commands)
    return project.sh(f"afid wait && afid debug -- -batch {words}").stdout.decode()


def test_sources_inputs_and_stdin_are_those_of_the_failure(project):
    project.build(f"""void fail(int first, int typed) {{
        {CRASH} /* as it was */
        }}
        int main(int c, char **v) {{ fail(fgetc(fopen(v[1], "r")), getchar()); }}""")
    project.sh("echo x >'a b'; ! echo y | afid ./prog 'a b'")
    project.sh("rm 'a b' prog; echo gone >prog.c")
    text = debug(project, "bt", "run", "shell touch made")
    assert text.count("SIGSEGV") == 2 and "as it was" in text
    assert text.count("fail (first=120, typed=121)") == 3
    project.sh("test ! -e made")


@pytest.mark.parametrize("body, flags", [
    ("assert(!n);", "-g"),
    ("char *p = malloc(1); p[n] = 1;", "-g -fsanitize=address"),
    ("exit(n);", "-g"),
])
def test_kinds(project, body, flags):
    project.build(f"void fail(int n) {{ {body} }}\nint main() {{ fail(7); }}", flags)
    project.sh("! afid ./prog")
    assert "fail (n=7) at prog.c" in debug(project, "bt")


def test_recorded_values(project):
    project.build(f"""#include <time.h>
        int main() {{ srand(time(0) ^ getpid()); int n = rand(); printf("%d", n); fflush(0);
        {CRASH} }}""")
    number = project.sh("! afid ./prog").stdout.decode()
    assert f"$1 = {number}\n" in debug(project, "print n")


def test_on_a_terminal(project):
    project.crash("for (int go = 1; go--;) " + CRASH)
    project.sh("afid wait")
    shell = project.shell()
    shell.type("afid debug\n")
    shell.until(r"SIGSEGV[^$]*\(gdb\) ")
    shell.type("call (int)pause()\n")
    shell.until(r"pause\(\)\s")
    shell.type("\x03")
    shell.until(r"\(gdb\) ")
    shell.type("set confirm off\nquit\n")
    shell.until(r"quit")


def test_a_script_is_refused(project):
    project.sh("echo 1/0 >s.py; ! afid python3 s.py")
    assert b"gdb cannot show" in project.sh("afid wait && afid debug", 2).stderr
