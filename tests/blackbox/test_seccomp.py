"""The programs that the preload library cannot enter, and both monitors against strace."""

import hashlib
import os
import re

import pytest
from conftest import CRASH, HEADERS, LEAK, READER, SEALED

GO_READER = """package main
import ("bufio"; "fmt"; "os")
func main() {
    line, _ := bufio.NewReader(os.Stdin).ReadString('\\n')
    data, _ := os.ReadFile(os.Args[1])
    if len(data) > 0 && line == "go\\n" { fmt.Fprintln(os.Stderr, "bad data"); os.Exit(3) }
}
"""


def inputs(fault):
    return {os.path.basename(file["path"]): file["sha256"] for file in fault["cases"][0]["inputs"]}


@pytest.mark.parametrize("compiler", SEALED)
@pytest.mark.parametrize("run", ["afid ./prog in.txt", "afid sh -c 'true; ./prog in.txt; exit'",
                                 "./deny afid ./prog in.txt"])
def test_the_loop(project, compiler, run):
    """The input is gone before the daemon wakes, so only the monitor can have kept it."""
    body = 'if (getchar() == \'k\' && !unlink("in.txt")) { BODY }'
    project.build(READER.replace("BODY", body.replace("BODY", CRASH)), compiler=compiler)
    project.write("in.txt", "x")
    project.deny("pidfd_getfd")  # as a container does
    project.sh(f"echo k | {run}", 139)
    fault = project.fault()
    assert (fault["state"], fault["summary"][:15]) == ("open", "SIGSEGV in main"), fault["reason"]
    assert inputs(fault) == {"in.txt": hashlib.sha256(b"x").hexdigest()}
    assert (fault["cases"][0]["stdin_size"], fault["cases"][0]["gaps"]) == (2, [])
    project.build(READER.replace("BODY", body.replace("BODY", "")), compiler=compiler)
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("build", ["CGO_ENABLED=0 afid go build", "afid go build -buildmode=pie"])
def test_go_with_stdin_and_stderr(project, build):
    project.write("go.mod", "module prog\n")
    project.write("main.go", GO_READER)
    project.sh(f"{build} && echo x >data")
    with project.daemon_paused():
        project.sh("echo go | afid ./prog data; rm data")
    assert project.summaries() == ["prog exits 3: bad data"]
    project.edit("main.go", "> 0", "> 9")
    project.sh(build)
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_stdin_by_name(project):
    project.reader(CRASH, "-static")
    project.sh("echo x | afid ./prog /dev/stdin", 139)
    fault = project.fault()
    assert (fault["state"], fault["cases"][0]["stdin_size"]) == ("open", 2)


@pytest.mark.parametrize("change", [
    'fputs("new", fopen("data", "w")); fflush(0);', 'truncate("data", 1);',
    'creat("t", 0600); rename("t", "data");', 'ftruncate(open("data", O_WRONLY | O_APPEND), 0);',
    'system("echo new >data");',
])
def test_inputs_are_as_before_the_run(project, change):
    project.build('int main() { char b[9] = ""; read(open("data", 0), b, 8);'
                  f'{change} if (!strcmp(b, "old")) {CRASH} }}', "-static")
    project.sh("printf old >data; ! afid ./prog")
    fault = project.fault()
    assert (fault["state"], inputs(fault)) == ("open", {"data": hashlib.sha256(b"old").hexdigest()})


def test_a_build_and_its_tests_below_the_filter(project):
    project.write("t.c", HEADERS + "int main() { assert(1 == 2); }")
    project.write("Makefile", "check: t\n\t./t\nt: t.c\n\tcc -g -o t t.c\n")
    project.sh("afid --monitor seccomp make", 2)
    assert project.summaries() == ["assertion `1 == 2' failed in main (t.c:11)"]
    project.edit("t.c", "1 == 2", "2 == 2")
    project.sh("afid --monitor seccomp make")
    assert project.patch() == ["-int main() { assert(1 == 2); }", "+int main() { assert(2 == 2); }"]


@pytest.mark.parametrize("flags", ["-fsanitize=address", "-fsanitize=undefined"])
def test_sanitizers_below_the_filter(project, flags):
    project.build(f"int main(int c, char **v) {{ {LEAK} c += 2147483647; }}", f"-g {flags}")
    project.sh("afid --monitor seccomp ./prog", None)
    assert (project.fault()["state"], project.fault()["kind"]) == ("open", "sanitizer")


@pytest.mark.parametrize("run, why", [("./deny afid", "seccomp is denied"),
                                      ("afid --monitor preload", "preload library cannot enter")])
def test_unwatched(project, run, why):
    project.reader(CRASH, "-static")
    project.deny("seccomp")
    done = project.sh(f"echo x >in; {run} ./prog in; exit", 139)
    assert b"afid" not in done.stderr.replace(run.encode(), b"")
    fault = project.fault()
    assert fault["state"] == "open" and why in fault["cases"][0]["gaps"][0]


def test_only_the_projects_programs_get_a_filter_and_only_one(project):
    project.build('int main(int c, char **v) { if (c > 1) execvp(v[1], v + 1);'
                  'return system("grep Seccomp_filters /proc/self/status"); }', "-static")
    project.sh("mkdir ~/bin; cp prog ~/bin/tool")
    counts = [int(project.sh(f"PATH=~/bin:$PATH; {command}").stdout.split()[1])
              for command in ("./prog", "afid tool", "afid ./prog", "afid ./prog afid ./prog")]
    assert [count - counts[0] for count in counts] == [0, 0, 1, 1]


def test_a_filtered_program_outlives_a_killed_wrapper(project):
    project.build("""int main() { pid_t wrapper = getppid(); char b[9] = "";
        if (fork()) pause();
        kill(wrapper, SIGKILL); while (kill(wrapper, 0) == 0) sched_yield();
        read(open("prog.c", 0), b, 8); puts(b); }""", "-static")
    assert project.sh("afid ./prog | cat").stdout == b"#include\n"


ORACLES = {
    "python": ("python3 main.py", {
        "main.py": "import glob, json, pkg.part, sqlite3, zipfile\n"
                   "for name in glob.glob('data/*'): open(name).read()\n"
                   "sqlite3.connect('base.db').execute('select * from sqlite_master')\n"
                   "zipfile.ZipFile('data.zip')\njson.load(open('data/a'))\n",
        "pkg/part.py": ""}),
    "node": ("node main.js", {"main.js": "require('./part'); require('./set.json');"
                                         "require('fs').readFile('data/a', () => null.x)",
                              "part.js": "", "set.json": "1"}),
    "ruby": ("ruby main.rb", {"main.rb": "require_relative 'part'\n"
                                         "Dir['data/*'].each { |f| File.read(f) }; 1 / 0",
                              "part.rb": ""}),
    "perl": ("perl -I. main.pl", {"main.pl": "use Part; open F, $_ for <data/*>; die 'no'",
                                  "Part.pm": "1;"}),
    "java": ("java Main.java", {"Main.java": """import java.nio.file.*; class Main {
        public static void main(String[] a) throws Exception { Files.readString(Path.of("data/a"));
        new java.io.FileReader("data/b");
        new java.util.zip.ZipFile("data.zip"); a[0] = ""; } }"""}),
    "tools": ("sh main.sh", {"main.sh": "tar cf /dev/zero data; grep -r x data; sort <base.db\n"
                                        "sed -f edit.sed data/a; awk -f x.awk data/b; exit 3",
                             "edit.sed": "p", "x.awk": "1"}),
    "go": ("./prog data/a <data/b", {"go.mod": "module prog\n", "main.go": GO_READER}),
}


@pytest.mark.parametrize("monitor", ["auto", "seccomp"])
@pytest.mark.parametrize("name", ORACLES)
def test_all_that_strace_sees_is_in_the_case(project, name, monitor):
    command, files = ORACLES[name]
    for path, text in {**files, "data/a": "a\n", "data/b": "go\n", "base.db": ""}.items():
        project.write(path, text)
    project.sh("python3 -m zipfile -c data.zip data; if [ -e go.mod ]; then go build; fi;"
               f"! strace -ff -y -o ../calls -e trace=open,openat,openat2 {command}")
    opened = {path for log in project.root.parent.glob("calls.*")
              for path in re.findall(r"= \d+<(.*)>$", log.read_text(), re.M)
              if path.startswith(str(project.root)) and os.path.isfile(path) and ".pyc" not in path}
    assert opened
    with project.daemon_paused():
        project.sh(f"! afid --monitor {monitor} {command} && rm -r ./*")
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    case = fault["cases"][0]
    assert opened <= {file["path"] for file in case["inputs"]} | set(case["code"])
