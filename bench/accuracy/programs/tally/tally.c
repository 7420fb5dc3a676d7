/* Hands out tickets from several counters at once. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNTERS 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long sold;
static long each;

static void sell(FILE *log) {
    pthread_mutex_lock(&lock);
    long number = sold + 1;
    fprintf(log, "ticket %ld\n", number);
    sold = number;
    pthread_mutex_unlock(&lock);
}

static void *counter(void *unused) {
    FILE *log = fopen("/dev/null", "w");
    for (long i = 0; i < each; i++)
        sell(log);
    fclose(log);
    return unused;
}

int main(int argc, char **argv) {
    pthread_t threads[COUNTERS];
    each = argc > 1 ? atol(argv[1]) : 100;
    for (int i = 0; i < COUNTERS; i++)
        pthread_create(&threads[i], NULL, counter, NULL);
    for (int i = 0; i < COUNTERS; i++)
        pthread_join(threads[i], NULL);
    assert(sold == COUNTERS * each);
    printf("%ld sold\n", sold);
    return 0;
}
