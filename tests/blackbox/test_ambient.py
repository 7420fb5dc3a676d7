"""Clocks, random bytes, process ids, the host name and the time zone, in replays.

A program that fails shows on stderr what it got, and `show` has the stderr of the confirming
replay. So the two are equal if the replay got the same."""

import pytest
from conftest import CRASH

MORE = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in (
    "errno pthread semaphore sys/random sys/syscall sys/time sys/timerfd sys/times sys/utsname "
    "sys/wait threads time").split()) + r"""
/* In letters, as a signature leaves numbers out. */
void show(void *bytes, int size) {
    for (unsigned char *at = bytes; size-- > 0; at++)
        fprintf(stderr, "%c%c", 'g' + *at / 16, 'g' + *at % 16); }
#define SHOW(type, call) { type v = {0}; call; show(&v, sizeof v); }
"""


def build(project, source, compiler="gcc"):
    project.build(MORE + source, "-g -D_GNU_SOURCE", compiler)


def replays_alike(project, command="./prog", status=3):
    seen = project.sh(f"afid {command}", status).stderr.decode()
    fault = project.fault()
    assert (fault["state"], fault["stderr"].strip()) == ("open", seen.strip()), fault["reason"]
    return fault["cases"][0]["ambient"]


def test_each_source_in_each_thread_and_child(project):
    build(project, r"""void *take(void *_) {
        SHOW(time_t, time(&v)) SHOW(struct timeval, gettimeofday(&v, 0)) SHOW(clock_t, v = clock())
        SHOW(struct timespec, timespec_get(&v, TIME_UTC))
        for (int c = 0; c < 8; c++) SHOW(struct timespec, clock_gettime(c, &v))
        SHOW(long, getrandom(&v, 8, 0)) SHOW(long, getentropy(&v, 8))
        SHOW(long, syscall(SYS_getrandom, &v, 8, 0))
        SHOW(long, read(open("/dev/random", O_RDONLY), &v, 8))
        SHOW(long, fread(&v, 8, 1, fopen("/dev/urandom", "r")))
        SHOW(int, v = getpid()) SHOW(int, v = getppid()) return 0; }
        int main() { pthread_t t; take(0); pthread_create(&t, 0, take, 0); pthread_join(t, 0);
            if (!fork()) _exit(take(0));
            SHOW(int, v = wait(0)) system("date +%N >&2; od -An -N8 /dev/urandom >&2");
            fputs("end\n", stderr); return 3; }""")
    ambient = replays_alike(project)
    assert ambient["clock_readings"] >= 36 and ambient["random_size"] >= 3 * 40 and ambient["pid"]
    assert b"clock readings" in project.sh("afid show").stdout


@pytest.mark.parametrize("name, build_it, command, source", [
    ("m.py", "", "python3 m.py", "import os, random, sys, time, uuid\n"
     "print(hash('a'), random.random(), time.time(), uuid.uuid4(), os.getpid(), file=sys.stderr)\n"
     "began = time.time(); time.sleep(0.02); sys.exit(3 if time.time() - began >= 0.02 else 4)"),
    ("m.js", "", "node m.js",
     "console.error(Math.random(), Date.now(), process.pid); setTimeout(process.exit, 20, 3)"),
    ("M.java", "afid javac M.java", "java M", "class M { public static void main(String[] a) "
     'throws Exception { System.err.println(new java.util.Random().nextLong() + " " + '
     'java.time.Instant.now() + System.currentTimeMillis() + java.util.Set.of(1, 2, 3, 4, 5));'
     "Thread.sleep(20); System.exit(3); } }"),
    ("m.cc", "afid g++ -o m m.cc", "./m", "#include <chrono>\n#include <cstdio>\n"
     '#include <random>\nint main() { fprintf(stderr, "%u %ld", std::random_device()(),'
     "std::chrono::steady_clock::now().time_since_epoch().count()); return 3; }"),
], ids=["python", "node", "java", "c++"])
def test_runtimes(project, name, build_it, command, source):
    project.write(name, source)
    project.sh(build_it)
    replays_alike(project, command)


@pytest.mark.parametrize("compiler", ["gcc -static", "musl-gcc"])
def test_random_bytes_of_a_sealed_program(project, compiler):
    build(project, r"""int main() { SHOW(long, getrandom(&v, 8, 0))
        SHOW(long, fread(&v, 8, 1, fopen("/dev/urandom", "r"))) return 3; }""", compiler)
    replays_alike(project)


def test_an_added_or_removed_call_fixes_nothing(project):
    debug = "{ struct timeval t; long r; gettimeofday(&t, 0); getrandom(&r, 8, 0); }"
    source = """int main() { BEFORE SHOW(struct timeval, gettimeofday(&v, 0))
        SHOW(long, getrandom(&v, 8, 0)) DEBUG return STATUS; }""".replace("DEBUG", debug)
    build(project, source.replace("BEFORE", debug).replace("STATUS", "3"))
    project.sh("afid ./prog; afid wait")
    for before, status in ((debug * 3, "3"), ("", "3"), (debug, "0")):
        build(project, source.replace("BEFORE", before).replace("STATUS", status))
        project.sh("afid wait")
    assert project.outcome() == ("fixed", ["fail", "fail", "fail", "pass"])


def test_calls_that_were_not_recorded(project):
    """times() tells the real time, which is ahead of the replay's by at least a build."""
    build(project, f"int main() {{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);"
                   f"clock_gettime(CLOCK_MONOTONIC, &t); getpid(); {CRASH} }}")
    project.sh("! afid ./prog && afid wait")
    ambient = project.fault()["cases"][0]["ambient"]
    build(project, r"""long now(int clock) { struct timespec t; clock_gettime(clock, &t);
            return t.tv_sec * 1000000000 + t.tv_nsec; }
        #define WAITS(clock, call) { long end = now(clock) + 30000000, ticks = times(0); \
            struct timespec t = {end / 1000000000, end % 1000000000}; call; \
            assert(now(clock) >= end && times(0) - ticks >= 2); }
        int got; void on_signal(int s) { got++; }
        int main() { pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_cond_t c; sem_t s;
            pthread_condattr_t a; long n; struct stat f; char path[40];
            pthread_condattr_init(&a), pthread_condattr_setclock(&a, CLOCK_MONOTONIC);
            pthread_cond_init(&c, &a), pthread_mutex_lock(&m), sem_init(&s, 0, 0);
            WAITS(CLOCK_MONOTONIC, pthread_cond_timedwait(&c, &m, &t))
            WAITS(CLOCK_REALTIME, sem_timedwait(&s, &t))
            WAITS(CLOCK_MONOTONIC, clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, 0))
            WAITS(CLOCK_MONOTONIC, syscall(SYS_futex, &got, 9, 0, &t, 0, -1))
            WAITS(CLOCK_REALTIME, int fd = timerfd_create(CLOCK_REALTIME, 0); timerfd_settime(
                fd, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = t}, 0); read(fd, &n, 8))
            fstat(creat("new", 0600), &f);
            assert(f.st_mtim.tv_sec * 1000000000 + f.st_mtim.tv_nsec <= now(CLOCK_REALTIME) + 2e7);
            struct timespec set[] = {{0}, {time(0) + 5, 7}};
            utimensat(AT_FDCWD, "new", set, 0), stat("new", &f);
            assert(f.st_mtime == set[1].tv_sec && f.st_mtim.tv_nsec == 7);
            assert(getpid() == PID && gettid() == PID);
            signal(SIGUSR1, on_signal), kill(getpid(), SIGUSR1), raise(SIGUSR1);
            sprintf(path, "/proc/%d/task/%d/comm", PID, PID);
            assert(got == 2 && fgetc(fopen(path, "r")) == 'p');
            int child = fork(), status;
            if (!child) _exit(getppid() != PID);
            assert(waitpid(child, &status, 0) == child && status == 0);
            SHOW(long, getrandom(&v, 8, 0)) SHOW(long, getrandom(&v, 8, 0)) return 3; }
        """.replace("PID", str(ambient["pid"])))
    first = project.fault()["verdicts"][-1]
    words = first["detail"].split()[-1]
    assert first["result"] == "pass" and len(words) == 32 and words[:16] != words[16:], first
    assert words.encode() in project.sh("afid replay 1").stdout


def test_recording_is_bounded(project):
    project.write(".afid.conf", "[capture]\nmax-random = 1KB\n")
    build(project, f"""int main() {{ char b[512]; struct timespec t;
        for (int i = 0; i < 100000; i++) clock_gettime(CLOCK_MONOTONIC, &t);
        for (int i = 0; i < 4; i++) getrandom(b, sizeof b, 0); {CRASH} }}""")
    project.sh("! afid ./prog")
    fault = project.fault()
    case = fault["cases"][0]
    assert (case["ambient"]["clock_readings"], case["ambient"]["random_size"]) == (1024, 1024)
    assert fault["state"] == "open" and "capture.max-random" in case["gaps"][0]


@pytest.mark.namespaces
@pytest.mark.parametrize("engine", ["namespace", "redirect"])
def test_host_name_and_time_zone(project, engine):
    """The run sees an /etc of its own, and the daemon the machine's."""
    project.env["AFID_ENGINE"] = engine
    build(project, r"""int main() { char name[99]; struct utsname u; time_t t = 0;
        gethostname(name, 99), uname(&u); char link[99] = ""; readlink("/etc/localtime", link, 98);
        fprintf(stderr, "%s %s %s %d", name, u.nodename, link, localtime(&t)->tm_hour);
        return 3; }""")
    project.sh("mkdir ../etc; ln -s /usr/share/zoneinfo/Asia/Tokyo ../etc/localtime")
    seen = project.sh("bwrap --dev-bind / / --bind ../etc /etc --unshare-uts --hostname elsewhere "
                      "afid ./prog", 3).stderr.decode()
    fault = project.fault()
    assert fault["stderr"] == seen == "elsewhere elsewhere /usr/share/zoneinfo/Asia/Tokyo 9"
    ambient = fault["cases"][0]["ambient"]
    assert (fault["state"], ambient["host"], ambient["time_zone"]) == (
        "open", "elsewhere", "Asia/Tokyo")
