"""Cases that fail only sometimes."""

from conftest import CRASH

# The kernel gives each program random bytes that no library call reads.
CHANCE = """#include <sys/auxv.h>
int main() { if (*(unsigned char *)getauxval(AT_RANDOM) < 80) BODY }"""
# Each replay reads .env live, so it stands for the load on the machine.
WEATHER = """#include <sys/auxv.h>
int main() { int odds; fscanf(fopen(".env", "r"), "%d", &odds);
    if (*(unsigned char *)getauxval(AT_RANDOM) < odds) BODY }"""
# The main thread is all but sure to get there first.
RACE = """#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int value, *volatile shared;
void *use(void *unused) {
    usleep(500);
    pthread_mutex_lock(&lock);
    *shared = 1;
    return (void *)(long)pthread_mutex_unlock(&lock);
}
int main(int c, char **v) {
    pthread_t thread;
    /* EARLY */
    pthread_create(&thread, 0, use, 0);
    if (!access("/proc/self/fd/9", F_OK)) pause();
    pthread_mutex_lock(&lock);
    shared = &value;
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, 0);
}
"""


def test_the_streak_rule(project):
    def build(body):
        project.build(CHANCE.replace("BODY", body))

    build(CRASH)
    project.sh("while afid ./prog; do :; done")
    for number in range(4):
        build(f"{CRASH} /* {number} */")
    fault = project.proven()
    assert (fault["state"], fault["triples"]) == ("flaky", [])
    assert 0 < fault["failure_rate"] < 1
    assert (1 - fault["failure_rate"]) ** fault["flakiness"]["streak"] < 0.01
    build(";")
    fault = project.proven()
    assert (fault["verified"], fault["fixed_revision"]) == (True, project.revisions()[-1])


def test_a_crash_that_often_takes_another_form(project):
    # As a use after free does, with what happens to lie there. A replay has no descriptor 9.
    source = """#include <sys/auxv.h>
        int main() {
            if (fcntl(9, F_GETFD) >= 0 || *(unsigned char *)getauxval(AT_RANDOM) < 128) CRASH
            abort(); }""".replace("CRASH", CRASH)
    project.build(source)
    project.sh("! afid ./prog 9</dev/null && afid wait")
    for number in range(8):
        project.build(source + f"int spare{number};")
        project.sh("afid wait")
    assert project.outcome() == ("open", ["fail"] * 9)
    project.sh("for i in 1 2 3 4; do afid locate --json | grep -q coverage || exit; done")
    assert b"in the same way each time" in project.sh("afid minimize", status=1).stderr
    project.build("int main() {}")
    fault = project.proven()
    assert (fault["verified"], fault["buggy_revision"]) == (True, project.revisions()[-2])


def test_a_fix_is_found_at_its_revision_though_the_fault_hid_for_a_while(project):
    project.write(".env", "256")
    project.build(WEATHER.replace("BODY", CRASH))
    project.sh("! afid ./prog && afid wait")
    project.build(WEATHER.replace("BODY", ";"))
    assert project.fault()["state"] == "fixed"
    project.write(".env", "0")
    project.sh("afid verify", status=1)
    assert "the buggy revision passes too" in project.fault()["reason"]
    project.write(".env", "256")
    project.build(WEATHER.replace("BODY", "; /* edited */"))
    fault = project.proven()
    assert (fault["verified"], fault["fixed_revision"]) == (True, project.revisions()[1])


def test_the_streak_grows_when_the_fault_becomes_rarer(project):
    project.write(".env", "150")
    project.build(WEATHER.replace("BODY", CRASH))
    project.sh("while afid ./prog; do :; done; afid wait")
    project.write(".env", "20")
    project.build(WEATHER.replace("BODY", ";"))
    fault = project.proven()
    assert fault["verified"] and fault["flakiness"]["streak"] > 20


def test_a_flaky_fault_travels(project):
    project.build(CHANCE.replace("BODY", CRASH))
    project.sh("while afid ./prog; do :; done; afid wait")
    project.build(CHANCE.replace("BODY", ";"))
    assert project.proven()["verified"]
    bundle = project.export()
    steadiness = bundle.manifest["steadiness"]
    assert 0 < steadiness["failures"] < steadiness["runs"]
    assert bundle.verify()


def test_a_race_is_found_by_disturbing_the_threads(project):
    project.build(RACE)
    project.sh("! afid ./prog 9</dev/null")
    fault = project.fault()
    assert (fault["state"], fault["summary"][:14]) == ("flaky", "SIGSEGV in use")
    assert b" replays" in project.sh("afid show").stdout
    project.build(RACE + "/* edited */")
    assert project.outcome() == ("flaky", ["fail", "fail"])
    project.build(RACE.replace("/* EARLY */", "shared = &value;"))
    assert project.fault()["state"] == "fixed"


def test_a_steady_case_is_not_flaky(project):
    project.crash()
    fault = project.fault()
    assert (fault["failure_rate"], fault["flakiness"]) == (1, None)
