"""What a case holds, and what is no fault."""

import hashlib

import pytest
from conftest import CRASH, HEADERS

READ = 'char b[9] = ""; int fd = open("data", 0); read(fd, b, 8); close(fd);'


@pytest.mark.parametrize("body, flags, kind, words", [
    ("assert(c == 9);", "-g", "assertion", "c == 9"),
    ("abort();", "", "signal", "SIGABRT in main"),
    ("void down(void) { down(); } down();", "-g", "signal", "stack overflow"),
    ('fputs("bad row 7\\n", stderr); exit(3);', "-g", "exit", "exits 3: bad row 7"),
    ("char *p = malloc(2); p[c] = 1;", "-g -fsanitize=address", "sanitizer",
     "heap-buffer-overflow in main (prog.c:14)"),
    ("c += 2147483647;", "-g -fsanitize=undefined", "sanitizer", "signed integer overflow in main"),
    ("assert(c == 9);", "-g -fsanitize=address", "assertion", "in main (prog.c:14)"),
])
def test_kinds(project, body, flags, kind, words):
    project.crash(body, flags)
    fault = project.fault()
    assert (fault["state"], fault["kind"]) == ("open", kind), fault["reason"]
    assert words in fault["summary"]
    project.reader("", flags)
    assert project.fault()["state"] == "fixed"


@pytest.mark.parametrize("compiler, body, summary", [
    ("g++", 'throw std::runtime_error("no");', "std::runtime_error in f (prog.cc:2)"),
    ("clang++", CRASH, "SIGSEGV in f (prog.cc:2)"),
    ("g++ -fsanitize=address", "int *p = new int; delete p; *p = 1;",
     "AddressSanitizer: heap-use-after-free in f (prog.cc:2)"),
])
def test_cxx(project, compiler, body, summary):
    project.write("prog.cc", f"#include <stdexcept>\nvoid f(int) {{{body}}}\nint main() {{f(1);}}")
    project.sh(f"afid {compiler} -g -o prog prog.cc && ! afid ./prog")
    assert project.fault()["summary"] == summary


@pytest.mark.parametrize("change", [
    READ + 'fputs("new", fopen("data", "w")); fflush(0);',
    'write(open("data", O_WRONLY | O_APPEND), "new", 3);' + READ + "b[3] = b[6];",
    'write(open("data", O_RDWR), "o", 1);' + READ,
    READ + 'unlink("data");',
    READ + 'truncate("data", 1);',
    READ + 'creat("t", 0600); rename("t", "data");',
    'rename("data", "moved");' + READ.replace("data", "moved") + 'creat("moved", 0600);',
    READ + 'system("echo new >data");',
])
def test_inputs_are_as_before_the_run(project, change):
    project.build(f'int main() {{ {change} if (!strcmp(b, "old")) {CRASH} }}')
    project.write("data", "old")
    project.sh("! afid ./prog")
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    assert fault["cases"][0]["inputs"] == [{"path": str(project.root / "data"), "size": 3,
                                            "sha256": hashlib.sha256(b"old").hexdigest()}]


def test_symlinks_listings_and_absent_files(project):
    project.sh("mkdir real && touch real/f{1..40} && ln -s real link")
    project.build("""int main() { DIR *d = opendir("link"); struct dirent *e; unsigned h = 0;
        while ((e = readdir(d))) for (char *p = e->d_name; *p; p++) h = h * 31 + *p;
        for (; h; h /= 26) fputc('a' + h % 26, stderr);
        return access("missing", F_OK) ? 3 : 0; }""")
    with project.daemon_paused():
        project.sh("! afid ./prog && rm -r real link && touch missing")
    fault = project.fault()
    assert fault["state"] == "open", fault["reason"]
    assert fault["cases"][0]["absent"] == [str(project.root / "missing")]
    assert len(fault["cases"][0]["folders"][0]["entries"]) == 42


def test_listing_order_comes_from_another_file_system(project):
    project.build("""int main(int c, char **v) { DIR *d = opendir(v[1]); struct dirent *e;
        while ((e = readdir(d))) fputs(e->d_name, stderr); return 3; }""")
    project.sh("d=$(mktemp -d -p /dev/shm); touch $d/{a..z}; afid ./prog $d; rm -r $d")
    assert project.fault()["state"] == "open"


@pytest.mark.parametrize("run", ["cat big | afid ./prog", "afid ./prog <big",
                                 "afid sh -c 'cat big | ./prog'", "afid sh -c './prog <big'"])
def test_stdin(project, run):
    source = "int main() { for (int c; (c = getchar()) != EOF;) if (c == 'x') { BODY } }"
    project.write("big", "a" * 200000 + "x")
    project.build(source.replace("BODY", CRASH))
    project.sh(f"! {run} && rm big")
    project.build(source.replace("BODY", ""))
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert project.fault()["cases"][0]["stdin_size"] == 200001


def test_variables_umask_and_limits(project):
    project.build("#include <sys/resource.h>\nint main() { struct rlimit r;"
                  'getrlimit(RLIMIT_STACK, &r); if (r.rlim_cur == 1 << 20 && umask(0) == 027'
                  f' && getenv("MODE")) {CRASH} }}')
    project.sh("ulimit -Ss 1024; umask 027; ! MODE=1 afid ./prog")
    assert project.fault()["state"] == "open"


def test_file_size_limit(project):
    project.build('int main() { for (FILE *f = fopen("out", "w");;) fputs("y", f); }')
    project.sh("ulimit -Sf 1; ! afid ./prog")
    fault = project.fault()
    assert (fault["state"], fault["summary"][:7]) == ("open", "SIGXFSZ")


def test_what_the_monitor_misses_is_added_when_confirming(project):
    project.write("tree/a/file", "x")
    project.build("#include <ftw.h>\nint see(const char *p, const struct stat *s, int type) {"
                  f"if (type == FTW_F) {CRASH} return 0; }}"
                  'int main() { ftw("tree", see, 4); }')
    project.sh("! afid ./prog && afid wait && rm -r tree")
    assert project.json("replay")[0]["result"] == "fail"


def test_secrets_are_never_stored(project):
    project.reader(CRASH)
    project.write(".env", "xyzzy-in-file")
    project.sh("! API_TOKEN=xyzzy-in-variable afid ./prog .env")
    assert project.fault()["state"] == "open"
    project.sh('grep -r xyzzy "$AFID_HOME"', status=1)


def test_cases_are_counted_and_grouped(project):
    project.crash(f"if (c > 2) abort(); {CRASH}")
    project.sh("afid ./prog in.txt", status=None)
    assert (project.fault()["occurrences"], len(project.fault()["cases"])) == (2, 1)
    project.sh("for n in 9 8 7 6 5 4; do printf x%${n}s >in.txt; afid ./prog in.txt; done;"
               "afid ./prog in.txt more", status=None)
    assert [fault["occurrences"] for fault in project.json("list")] == [8, 1]
    cases = project.json("show 1")["cases"]
    assert [case["inputs"][0]["size"] for case in cases] == [2, 5, 6, 7, 8]


def test_two_programs_that_crash_in_main_are_two_faults(project):
    for name in "ab":
        project.write(f"{name}.c", f"int main(void) {{ {CRASH} }}")
        project.sh(f"afid gcc -o {name} {name}.c && ! afid ./{name}")
    project.write("a.c", "int main(void) {}")
    project.sh("afid gcc -o a a.c")
    assert [fault["state"] for fault in project.json("list")] == ["fixed", "open"]


def test_a_stack_overflow_is_its_own_fault(project):
    project.crash(f"if (c > 2) *(volatile char *)alloca(1 << 28) = 1; else {CRASH}")
    project.sh("! afid ./prog in.txt deep")
    assert ["overflow" in fault["summary"] for fault in project.json("list")] == [False, True]


def test_adding_debug_information_keeps_the_fault(project):
    project.crash(flags="-O2")
    project.reader(CRASH, "-g")
    assert project.outcome() == ("open", ["fail", "fail"])


def test_odd_paths(project):
    project.root = project.root / "a b\n\udcff%41"
    project.root.mkdir()
    project.reader(CRASH)
    project.sh(r"n=$'\xfe \n\e[2J'; echo x >$'\xfe \n\e[2J'; ! afid ./prog " + '"$n"')
    project.reader("")
    assert project.fault()["state"] == "fixed"
    assert b"\x1b" not in project.sh("afid show").stdout


@pytest.mark.parametrize("run, words", [
    ("head -c 300M /dev/zero >big; afid ./prog big", ["big", "300 MB", "capture.max-size"]),
    ("head -c 17M /dev/zero | afid ./prog /dev/stdin", ["stdin", "capture.max-stdin"]),
])
def test_size_limits(project, run, words):
    project.build('int main(int c, char **v) { char b[65536]; int fd = open(v[1], 0);'
                  f"while (read(fd, b, sizeof b) > 0); {CRASH} }}")
    project.sh(run, status=None)
    fault = project.fault()
    assert fault["state"] == "unreproduced"
    assert all(word in fault["reason"] for word in words)


@pytest.mark.parametrize("run", [
    "afid gcc -c broken.c",
    "afid grep nothing in.txt",
    "afid ./prog pipe | head -1",
    "afid ./prog term",
    "afid sh -c './prog; true'",
    "echo 'cc -o t prog.c; ./t; s=$?; rm t; exit $s' >probe.sh; afid sh probe.sh",
    "printf '#!/bin/sh\\ncc -c broken.c' >b.sh; chmod +x b.sh; afid ./b.sh",
])
def test_no_fault(project, run):
    project.write("broken.c", HEADERS + "int main( {")
    project.write("in.txt", "x")
    project.build(f"""int main(int c, char **v) {{ if (c == 1) {CRASH}
        while (*v[1] == 'p') puts("y");
        if (!fork()) return kill(getppid(), SIGTERM); pause(); }}""")
    project.sh(run, status=None)
    assert project.json("list") == []


def test_a_script_from_outside_the_project_is_an_input(project):
    project.write("../tools/helper", "#!/bin/sh\n")
    project.write("job", "#!/bin/sh\n../tools/helper\nexit 3\n")
    project.sh("chmod +x job ../tools/helper && afid ./job", status=3)
    assert [file["size"] for file in project.fault()["cases"][0]["inputs"]] == [10]
