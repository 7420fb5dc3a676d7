"""Working without the prefix, and the hooks for git and systemd."""

import os
import signal
import subprocess

import pytest
from conftest import CRASH, HEADERS, READER, await_end, await_truth

PARTS = "abcdef"


def files_below(folder):
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


def write_parts(project, body=CRASH):
    for name in PARTS:
        project.write(f"{name}.c", f"int {name}(int x) {{ return x; }}\n")
    project.write("lib.c", f"int lib(int x) {{ if (x) {{ {body} }} return 0; }}\n")
    project.write("main.c", "int lib(int);\nint main(int c, char **v) { return lib(c); }\n")


def write_makefile(project):
    objects = " ".join(f"{name}.o" for name in PARTS)
    project.write("Makefile", f"CFLAGS = -g\nprog: main.o libx.a\n\t$(GATE)\n\t$(CC) -o $@ $^\n"
                  f"libx.a: lib.o {objects}\n\t$(AR) rc $@ $^\ncheck: prog\n\t-afid ./prog\n"
                  "\tafid wait\n\tafid list\n")


def assert_one_round(project):
    fault = project.proven()
    assert (fault["state"], fault["verified"]) == ("fixed", True), fault
    assert [verdict["result"] for verdict in fault["verdicts"]] == ["fail", "pass"]
    assert len(project.json("history")) == 2


@pytest.mark.parametrize("shell, start", [("bash", ".bashrc"), ("zsh", ".zshrc")])
def test_shell(project, shell, start):
    home = project.root.parent / "home"
    (home / start).write_text("PS1='<ready>'")
    before = files_below(home)
    project.write("prog.c", HEADERS + READER.replace("BODY", CRASH))
    project.write("in.txt", "x")
    project.sh("cp -r . ../other && afid hooks install shell && afid hooks install shell")
    terminal = project.shell(shell)
    assert "afid" not in terminal.talk("(cd ../other; gcc -o prog prog.c; ./prog in.txt)")
    terminal.talk("gcc -g -o prog prog.c")
    terminal.type("./prog in.txt; echo status $?\n")
    assert "afid: captured a fault" in terminal.until("status 139")
    project.edit("prog.c", CRASH, "")
    terminal.type("gcc -g -o prog prog.c && echo built $?\n")
    terminal.until("built 0")
    assert_one_round(project)
    assert project.sh("cd ../other && afid history --json").stdout.strip() == b"[]"
    project.sh("afid hooks remove shell")
    (home / ".zcompdump").unlink(missing_ok=True)
    assert files_below(home) == before


@pytest.mark.parametrize("make", ["make CC='afid gcc' AR='afid ar'",
                                  "PATH=~/.local/share/afid/shims:$PATH make"])
def test_a_parallel_build_is_one_revision(project, make):
    write_parts(project)
    write_makefile(project)
    project.sh(f"afid hooks install shell && {make} -j4; afid ./prog; afid wait")
    project.sh("sed -i 's/x;/x + 0;/' ?.c && mkfifo there on")
    project.edit("lib.c", CRASH, "")
    # Half-way, with all but the program made.
    project.sh(f"{make} -j4 GATE='echo >there; cat on' & cat there; afid wait --timeout 60;"
               " afid history --json >../halfway; echo >on; wait")
    assert (project.root.parent / "halfway").read_text().count('"revision"') == 1
    assert_one_round(project)
    assert project.json("history")[1]["command"][0] == "make"
    assert len(project.patch()) == 2


def test_a_failed_parallel_build_gets_no_verdict(project):
    write_parts(project)
    write_makefile(project)
    assert b"SIGSEGV" in project.sh("make -j4 CC='afid gcc' check").stdout
    project.edit("lib.c", CRASH, "")
    project.edit("f.c", "return", "retrun")
    project.sh("make -k -j4 CC='afid gcc'", status=2)
    assert project.outcome() == ("open", ["fail"])
    assert [build["ok"] for build in project.json("history")] == [True, False]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake(project, generator):
    write_parts(project)
    project.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.19)
        project(p C)
        find_package(afid REQUIRED)
        enable_testing()
        add_library(x lib.c a.c b.c)
        add_executable(prog main.c)
        target_link_libraries(prog x)
        add_test(NAME crash COMMAND prog "a;b" "")
        add_test(NAME wanted COMMAND sh -c "$<TARGET_FILE:prog> other || exit 1")
        set_tests_properties(wanted PROPERTIES WILL_FAIL ON)
        add_test(NAME missing COMMAND no-such-program)
        add_test(NAME skipped COMMAND sh -c "echo no device; $<TARGET_FILE:prog> third")
        set_tests_properties(skipped PROPERTIES SKIP_REGULAR_EXPRESSION "no device")""")
    run = project.sh(f"cmake -G '{generator}' -B ../out -DCMAKE_BUILD_TYPE=Debug &&"
                     " cmake --build ../out -j4 && ! ctest --test-dir ../out")
    assert b"missing (Not Run)" in run.stdout and b"skipped (Skipped)" in run.stdout
    assert [case["argv"][1:] for case in project.fault()["cases"]] == [["a;b", ""]]
    project.edit("lib.c", CRASH, "")
    project.sh("cmake --build ../out -j4")
    assert_one_round(project)


def test_probes_of_the_compiler_are_no_builds(project):
    write_parts(project)
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.19)\nproject(p C)\n")
    project.sh("afid hooks install shell && export PATH=~/.local/share/afid/shims:$PATH &&"
               " cmake -G Ninja -B out && touch confdefs.h && cp main.c conftest.c &&"
               " cc -c conftest.c && ! cc -o conftest conftest.c")
    assert project.json("history") == []


@pytest.mark.parametrize("folder, hook", [
    (".git/hooks", "#!/bin/sh\ntouch ../ran\nexit 0"),
    ("../hooks", "#!/usr/bin/python3\nopen('../ran', 'w')\n"),
])
def test_git(project, folder, hook):
    project.crash()
    project.commit("buggy")
    project.write(f"{folder}/post-commit", hook)
    project.sh(f"chmod +x {folder}/post-commit && git config core.hooksPath {folder}")
    before = files_below(project.root / folder)
    said = project.sh("afid hooks install git --pre-push && afid hooks install git").stdout
    assert b"working tree" not in said
    project.sh("git init -q --bare ../far")
    project.reader('puts("fine");')
    project.sh("afid wait && touch notes && git add notes && git commit -qm other")
    assert (project.root.parent / "ran").exists()
    assert project.fault()["fixed_commit"] is None
    project.edit("prog.c", "int main", "/* not built */\nint main")
    commit = project.commit("Stop the crash")
    project.commit("later")
    assert project.fault()["fixed_commit"] == commit
    assert f"{commit[:10]} has it: Stop the crash" in project.sh("afid show").stdout.decode()
    project.sh("git reset -q HEAD^ && git commit -q --amend -m Reworded && git push -q ../far main")
    assert project.fault()["fixed_commit"] == project.sh("git rev-parse @").stdout.decode().strip()
    project.reader(CRASH)
    project.commit("again")
    assert b"does not pass" in project.sh("git push -q ../far main", status=1).stderr
    project.sh("afid hooks remove git")
    assert files_below(project.root / folder) == before


def test_a_commit_before_its_build_is_linked(project):
    project.crash()
    project.commit()
    project.sh("git config core.hooksPath .githooks")
    assert b"in your working tree" in project.sh("afid hooks install git").stdout
    project.edit("prog.c", CRASH, "")
    commit = project.commit()
    project.sh("afid gcc -w -g -o prog prog.c")
    assert project.fault()["fixed_commit"] == commit


def test_a_replay_judges_the_build_just_before_it(project):
    project.crash()
    project.reader("")
    project.sh("afid wait")
    project.edit("prog.c", "int main", "int main() { " + CRASH + " }\nint unused")
    with project.daemon_paused() as daemon:
        project.sh("afid gcc -w -g -o prog prog.c")
        os.kill(daemon, signal.SIGKILL)
    project.sh("afid replay", status=1)


def test_systemd(project):
    home = project.root.parent / "home"
    project.sh("afid hooks install systemd")
    unit = home / ".config/systemd/user/default.target.wants/afid.service"
    line = next(line for line in unit.read_text().splitlines() if line.startswith("ExecStart="))
    project.sh("afid hooks remove systemd")
    assert files_below(home) == {}
    project.sh("afid daemon start")
    service = subprocess.Popen(["sh", "-c", "exec " + line.split("=", 1)[1]], env=project.env)
    await_truth(lambda: project.daemon_pid() == service.pid)
    project.crash()
    assert project.fault()["state"] == "open"
    service.terminate()
    assert service.wait() == 0


def test_the_daemon_leaves_when_idle_and_misses_nothing(project):
    project.sh("afid config set daemon.idle-time 1s")
    project.write("job.py", "print(1 / 0)\n")
    project.sh("afid python3 job.py; afid wait")
    await_end(project.daemon_pid() or 1 << 22)
    assert project.daemon_pid() is None
    project.write("job.py", "print(1 / 2)\n")
    project.sh("afid true")
    await_truth(lambda: b"fixed" in project.sh("afid list").stdout)


def test_the_daemon_gives_way_to_an_upgrade(project):
    prefix = project.root.parent / "prefix"
    old = project.json("daemon status")["pid"]
    project.sh(f"mkdir {prefix} && cp -r {os.environ['AFID_PREFIX']}/{{bin,libexec}} {prefix}")
    project.env["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
    project.crash()
    assert project.fault()["state"] == "open"
    new = project.daemon_pid()
    assert os.readlink(f"/proc/{new}/exe").startswith(str(prefix)) and new != old
    project.sh(f"cd {prefix}/libexec/afid && cp afidd new && mv new afidd")
    await_end(new)
    project.reader("")
    assert project.fault()["state"] == "fixed"
