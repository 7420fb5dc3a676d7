"""Races that the failing run lost, and that only a disturbed replay loses too.

Each program loses for certain if it has a descriptor 9, which no replay has."""

import pytest
from conftest import CRASH

COMMON = """#include <pthread.h>
#include <threads.h>
#define FORCED !access("/proc/self/fd/9", F_OK)
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
volatile int done;
"""
CHECK_THEN_ACT = """void *claim(void *_) {
    pthread_mutex_lock(&lock); int was_done = done; pthread_mutex_unlock(&lock);
    if (was_done && !forced) return 0;
    pthread_mutex_lock(&lock); if (done++) CRASH pthread_mutex_unlock(&lock); }
int main() { pthread_t a, b; forced = FORCED;
    pthread_create(&a, 0, claim, 0); usleep(1000); pthread_create(&b, 0, claim, 0);
    return pthread_join(a, 0) || pthread_join(b, 0); }"""
SLEEP_FOR_JOIN = """int work(void *_) { done = !forced; return 0; }
int main() { thrd_t t; forced = FORCED; thrd_create(&t, work, 0); usleep(10000);
    if (!done) CRASH return thrd_join(t, 0); }"""


@pytest.mark.parametrize("source", [CHECK_THEN_ACT, SLEEP_FOR_JOIN], ids=["claim", "join"])
def test_a_race_is_lost_again(project, source):
    project.build(COMMON + "int forced;" + source.replace("CRASH", CRASH))
    project.sh("! afid ./prog 9</dev/null")
    assert project.fault()["state"] in ("flaky", "open")


def test_thread_sanitizer_still_sees_waits_on_a_condition(project):
    source = COMMON + """pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    void *work(void *_) { pthread_mutex_lock(&lock); done = 1; pthread_cond_signal(&changed);
        pthread_mutex_unlock(&lock); return 0; }
    int main() { pthread_t t; pthread_mutex_lock(&lock); pthread_create(&t, 0, work, 0);
        while (!done) pthread_cond_wait(&changed, &lock);
        pthread_mutex_unlock(&lock); pthread_join(t, 0); return STATUS; }"""
    project.build(source.replace("STATUS", "3"), "-g -fsanitize=thread")
    project.sh("afid ./prog", 3)
    assert project.outcome() == ("open", ["fail"])
