"""Hangs. A replay has to meet a bound of 10 s, so each test does as much as it can with one."""

from conftest import READER

SPIN = "int step(int n) { return n | 1; } for (int n = 1; n; n = step(n));"


def test_ctrl_c_on_a_loop_and_its_fix(project):
    project.build(READER.replace("BODY", 'alarm(3); signal(SIGALRM, ring); ' + SPIN).replace(
        "int main", 'void ring(int s) { write(1, "still here", 10); }\nint main'))
    project.write("in.txt", "x")
    assert "possible hang" in project.shell().talk("afid ./prog in.txt", ("still here", "\x03"))
    assert project.summaries() == ["hang in main (prog.c:15)"]
    assert project.fault()["kind"] == "hang"
    project.reader("")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_timeout_around_and_within(project):
    project.write("loop.py", "while True: print('y' * 79)\n")
    project.write("loop.sh", "while :; do x=$(true); done\n")
    project.build(f"int main() {{ {SPIN} }}", "-static")
    project.sh("timeout 3 afid python3 loop.py >/dev/null & afid timeout -s KILL 3 ./prog &"
               "timeout 3 afid sh loop.sh; wait")
    assert project.summaries() == ["hang in loop.py", "hang in loop.sh", "hang in main"]


def test_idle_short_and_slow_runs_are_no_faults(project):
    project.build("""#include <time.h>
        int main(int c, char **v) { for (time_t end = time(0) + atoi(v[1]); time(0) < end;);
        if (c > 2) pause(); }""")
    project.sh("timeout 3 afid ./prog 0 idle & timeout 1 afid ./prog 99 &"
               "timeout 3 afid ./prog 6; wait")
    assert project.json("list") == []
    project.sh("! afid ./prog")
    assert project.fault()["id"] == 1
