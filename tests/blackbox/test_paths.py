"""In a replay, every way to name a file agrees that it is where it always was."""

import pytest
from conftest import CRASH, HEADERS, LEAK, SEALED

# Crashes only if each check holds, so an open fault means that they all did in the sandbox.
TOUR = r"""#include <errno.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <utime.h>
#define OK(x) if (!(x)) { fprintf(stderr, "%s: %s\n", #x, strerror(errno)); return 3; }
static char *at(const char *name) { char *p = malloc(PATH_MAX); sprintf(p, "%s/%s", ROOT, name);
    return p; }
static char *link_of(const char *p) { char *t = calloc(1, PATH_MAX); readlink(p, t, PATH_MAX);
    return t; }
static int first(const char *p) { char c = 0; int fd = open(p, O_RDONLY); read(fd, &c, 1);
    close(fd); return c; }
static int runs(char *p) { int s; if (!fork()) _exit(execl(p, p, "child", NULL)); wait(&s);
    return s == 7 << 8; }
int main(int c, char **v) {
    struct stat a, b; struct statvfs fs; char text[PATH_MAX]; int fd, dir, n = 0;
    if (c > 1) return strstr(v[0], "prog") && first(at("data/in")) == 'x' ? 7 : 8;
    OK(!strcmp(getcwd(text, PATH_MAX), ROOT) && !getcwd(text, 3) && errno == ERANGE)
    OK(!strcmp(realpath("way/../data/in", text), at("data/in")))
    OK(!strcmp(link_of("/proc/self/exe"), at("prog")) && !strcmp(link_of("/proc/self/cwd"), ROOT))
    OK(first("data/in") == 'x' && first(at("way/in")) == 'x' &&
        first("/proc/self/cwd/data/in") == 'x')
    OK(first("../../../../../../../../../../../.." ROOT "/data/in") == 'x' &&
        first("/usr/.." ROOT "/data/in") == 'x')
    OK(!stat("data/in", &a) && !stat(at("way/in"), &b) && a.st_ino == b.st_ino && b.st_size == 2)
    OK(!lstat(at("way"), &a) && S_ISLNK(a.st_mode) && !strcmp(link_of(at("way")), at("data")))
    OK(open(at("data/in/"), O_RDONLY) < 0 && errno == ENOTDIR && access(at("no/such"), F_OK) &&
        errno == ENOENT)
    OK(open(at("way"), O_RDONLY | O_NOFOLLOW) < 0 && errno == ELOOP && !statvfs(ROOT, &fs))
    umask(027);
    OK(!mkdir(at("new"), 0777) && !stat("new", &a) && (a.st_mode & 0777) == 0750 &&
        mkdir("/usr", 0) && errno == EEXIST)
    OK((fd = open(at("new/f"), O_WRONLY | O_CREAT | O_EXCL, 0666)) > 0 && write(fd, "abc", 3) == 3)
    sprintf(text, "/proc/self/fd/%d", fd);
    OK(!strcmp(link_of(text), at("new/f")) && !fstat(fd, &a) && (a.st_mode & 0777) == 0640)
    OK(!fchmod(fd, 0604) && !futimens(fd, (struct timespec[]){{5}, {6}}) &&
        !stat("new/f", &a) && a.st_mtime == 6)
    OK(!utime(at("new/f"), &(struct utimbuf){7, 8}) && !truncate(at("new/f"), 1) &&
        !chown("new/f", -1, -1))
    OK(!chmod(at("new/f"), 0) && open("new/f", O_RDONLY) < 0 && errno == EACCES &&
        !chmod("new/f", 0600))
    OK(!rename(at("new/f"), "new/g") && access("new/f", F_OK) && !link("new/g", at("new/h")) &&
        first(at("new/h")) == 'a')
    OK(!symlink(at("new/g"), "new/s") && first("new/s") == 'a' &&
        !symlink("/dev/null", at("new/n")))
    OK(write(open("new/n", O_WRONLY), "y", 1) == 1 && !symlink("/etc/passwd", "new/p") &&
        first("new/p") == 'r')
    OK(!unlink("new/g") && !unlink(at("new/h")) && !fchmod(fd, 0400) && first(text) == 'a')
    OK(!mkfifo(at("new/pipe"), 0600) && (fork() ? first(at("new/pipe")) == 'k' &&
        wait(0) : (write(open(at("new/pipe"), O_WRONLY), "k", 1), _exit(0), 0)))
    OK((dir = open(at("new"), O_PATH)) > 0 && !mkdirat(dir, "sub", 0700) &&
        !fstatat(dir, "../data/in", &a, 0))
    OK((fd = inotify_init()) > 0 && inotify_add_watch(fd, at("new"), IN_CREATE) > 0 &&
        creat("new/seen", 0600) > 0 && read(fd, text, PATH_MAX) > 0)
    OK(!chdir(at("new/sub")) && !strcmp(getcwd(text, PATH_MAX), at("new/sub")) && rmdir(".") &&
        first("../../data/in") == 'x')
    OK(runs("../../prog") && runs(at("prog")) && !chdir("/") && runs(at("prog") + 1) &&
        !chdir("usr/lib") && runs(at("way/../prog")))
    OK(rmdir(at("way/")) && errno == ENOTDIR && rmdir(at("new/sub/./")) && errno == EINVAL)
    OK(fchmod(99, 0) && errno == EBADF && opendir("/usr") && opendir("/dev/"))
    for (int i = 0; i < 2; i++, close(fd)) OK(!flock(fd = open(ROOT, 0), LOCK_EX | LOCK_NB))
    memset(text, 'd', 600), text[200] = text[400] = '/', text[600] = 0;
    OK(!chdir(ROOT) && !system("mkdir -p deep") && !chdir("deep"))
    for (int i = 200; i <= 600; i += 200) { text[i] = 0; OK(!mkdir(text, 0700)) text[i] = '/'; }
    text[600] = 0;
    OK(!chdir(at("deep/../deep")) && !chdir(realpath(text, 0)) && strlen(getcwd(0, 0)) > 600)
    OK(!fchdir(dir) && !rmdir("sub") && rmdir(at("new")) && errno == ENOTEMPTY)
    for (DIR *d = opendir(at("new")); readdir(d);) n++;
    OK(n == 7)
    BODY
}"""


@pytest.mark.parametrize("compiler", ["gcc", *SEALED])
def test_system_calls(project, compiler):
    project.sh("mkdir data; echo x >data/in; ln -s $PWD/data way")
    flags = f"-g -D_GNU_SOURCE -DROOT='\"{project.root}\"'"
    project.build(TOUR.replace("BODY", CRASH), flags, compiler)
    with project.daemon_paused():
        project.sh("afid ./prog; [ $? = 139 ] && rm -r data way new deep")
    assert project.fault()["state"] == "open", project.fault()["reason"]
    project.build(TOUR.replace("BODY", ""), flags, compiler)
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert not (project.root / "new").exists()


@pytest.mark.parametrize("name, command, source", [
    ("s.py", "python3 $PWD/s.py", """import os, pathlib, shutil, subprocess, sys, tempfile
root = pathlib.Path(sys.argv[1])
assert pathlib.Path(__file__).resolve().parent == root == pathlib.Path.cwd()
with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(root / "data", folder + "/copy")
    os.chdir(folder)
    shutil.move("copy", root / "moved")
    shown = subprocess.check_output("pwd; cat in", shell=True, cwd=root / "moved", text=True)
    assert shown == f"{root}/moved\\nx\\n"
shutil.rmtree(root / "moved")
print(1 / 0)
"""),
    ("S.java", "java $PWD/S.java", """import java.nio.file.*;
class S { public static void main(String[] v) throws Exception { Path root = Path.of(v[0]);
    if (!Path.of("").toRealPath().equals(root)) return;
    Path copy = Files.copy(root.resolve("data/in"), Files.createTempDirectory("t").resolve("c"));
    Files.move(copy, root.resolve("data/moved"));
    if (Files.list(Path.of("data")).count() != 2) return;
    Files.delete(Path.of("data/moved"));
    System.out.println(1 / 0); } }
"""),
    ("s.go", "go run s.go", """package main
import ("os"; "os/exec")
func main() { os.Chdir("/"); os.Chdir(os.Args[1] + "/data"); list := exec.Command("ls")
    list.Dir = os.Args[1]; out, _ := list.Output(); here, _ := os.Getwd(); zero := 0
    if len(out) > 0 && here == os.Args[1] + "/data" { println(1 / zero) } }
"""),
])
def test_runtimes(project, name, command, source):
    project.write(name, source)
    with project.daemon_paused():
        project.sh(f"mkdir data; echo x >data/in; ! afid {command} $PWD && rm -r data")
    fault = project.fault()
    assert (fault["state"], fault["kind"]) == ("open", "exception"), fault["reason"]


@pytest.mark.parametrize("link, run", [("-Wl,-rpath,$PWD/lib", "$PWD/prog"),
                                       ("'-Wl,-rpath,$ORIGIN/lib'", "./prog"),
                                       ("", "env LD_LIBRARY_PATH=$PWD/lib PATH=$PWD prog")])
def test_a_library_of_the_build_under_test(project, link, run):
    """The live library is the fixed one by the time that the failing build is replayed."""
    project.write("prog.c", "void f(void); int main(void) { f(); }")
    project.write("f.c", f"void f(void) {{ {CRASH} }}")
    build = "afid gcc -g -shared -o lib/libf.so f.c"
    with project.daemon_paused():
        project.sh(f"mkdir lib; {build} && afid gcc -o prog prog.c -Llib -lf {link} && "
                   f"! afid {run}")
        project.edit("f.c", CRASH, "")
        project.sh(build)
    assert project.outcome() == ("fixed", ["fail", "pass"])
    assert project.fault()["summary"] == "SIGSEGV in f (f.c:1)"


def test_scripts_know_their_path_and_may_have_the_projects_interpreter(project):
    source = 'int main(int c, char **v) { if (c == 4 && !strcmp(v[2], v[3])) puts("WORD"); }'
    project.build(source.replace("WORD", "bad"))
    project.write("inner", f"#!{project.root}/prog -x y\n")
    project.write("outer", '#!/bin/sh\ncd /; [ "$0" = "$1/outer" ] || exit 0\n'
                           '[ "$("$1/inner" "$1/inner")" = good ]\n')
    project.sh("chmod +x inner outer; ! afid $PWD/outer $PWD")
    project.build(source.replace("WORD", "good"))
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_a_signal_interrupts_no_call_that_it_would_not_outside(project):
    """One signal for each round. A steady timer could keep a busy machine from ever answering."""
    project.build(f"""void ring(int s) {{}}
        int main() {{ char b[999]; struct stat s;
        sigaction(SIGALRM, &(struct sigaction){{ring}}, 0);
        for (int i = 0; i < 3000; i++) if (ualarm(1 + i % 99, 0), !getcwd(b, 999) ||
            stat(b, &s) || kill(getpid(), 0) ||
            (i % 50 == 0 && (fork() ?: (_exit(0), 0)) < 0)) return 3;
        {CRASH} }}""")
    project.sh("afid ./prog; exit", 139)
    assert project.outcome() == ("open", ["fail"])


def test_leak_checking(project):
    source = f"int main(int c, char **v) {{ chdir(v[1]); {LEAK} }}"
    project.build(source, "-g -fsanitize=address")
    project.sh("! afid $PWD/prog $PWD")
    assert project.summaries() == ["LeakSanitizer: detected memory leaks in main (prog.c:11)"]
    assert "scratch" not in project.fault()["stderr"]
    assert project.fault()["cases"][0]["inputs"] == []  # the report has read afid's own library
    project.build(source.replace("malloc(5);", "malloc(5); free(block);"), "-g -fsanitize=address")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_gdb(project):
    project.write("prog.c", HEADERS + f"int main(int c, char **v) {{ if (fopen(v[1], "
                  f"\"r\")) {CRASH} }}")
    project.write("t.sh", "! gdb -nx -batch -ex run --args ./prog $PWD/t.sh | grep SIGSEGV")
    project.sh("afid gcc -o prog prog.c && ! afid sh t.sh")
    assert project.outcome() == ("open", ["fail"])
    project.edit("prog.c", CRASH, ";")
    project.sh("afid gcc -g -o prog prog.c")
    assert project.outcome() == ("fixed", ["fail", "pass"])
