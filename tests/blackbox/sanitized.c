/* The program of test_sanitizers.py, as C and as C++. It uses each kind of call that afid wraps,
 * and then has the bug that BUG names if its input file starts with x. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef BUG
#define BUG crash
#endif

/* NOLINTBEGIN: the bugs are meant, and so are the shell and the unchecked calls */
static volatile int one = 1;
/* ThreadSanitizer remembers only a few accesses to each 8 bytes, so these two are kept apart. */
static int shared __attribute__((aligned(8)));
static int has_written __attribute__((aligned(8)));
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *count(void *unused) {
    pthread_mutex_lock(&lock);
    shared += time(NULL) > 0;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void use_threads_and_values(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, count, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    struct timespec now;
    struct timeval day;
    struct utsname names;
    unsigned char bytes[16];
    clock_gettime(CLOCK_MONOTONIC, &now);
    gettimeofday(&day, NULL);
    uname(&names);
    usleep(1);
    printf("%d %d %d %s ", shared, now.tv_nsec >= 0, day.tv_sec > 0, names.sysname);
    printf("%d\n", getrandom(bytes, sizeof bytes, 0) > 0 && memcmp(bytes, bytes + 8, 8) != 0);
}

static void use_files(const char *path) {
    struct stat file;
    char real[PATH_MAX];
    glob_t found;
    struct dirent **entries;
    printf("%d ", stat(path, &file) == 0 && file.st_size > 0);
    printf("%d ", realpath(path, real) && real[0] == '/');
    if (glob("in*.txt", 0, NULL, &found) == 0)
        printf("%s ", found.gl_pathv[0]);
    globfree(&found);
    for (int left = scandir("data", &entries, NULL, alphasort); left-- > 0;) {
        printf("%s ", entries[left]->d_name);
        free(entries[left]);
        if (left == 0)
            free(entries);
    }
    printf("%d\n", dlopen("libm.so.6", RTLD_NOW) != NULL);
}

static void use_processes_and_sockets(void) {
    int ends[2];
    int status = 0;
    char text[8] = "";
    struct addrinfo *address;
    putenv(strdup("LANG=C"));
    putenv(strdup("PAGER=cat"));
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    fflush(stdout);
    if (fork() == 0)
        _exit(send(ends[0], "child", 5, 0) == 5 ? 7 : 8);
    wait(&status);
    recv(ends[1], text, sizeof text - 1, 0);
    printf("%s %d %d ", text, WEXITSTATUS(status), WEXITSTATUS(system("exit 3")));
    if (getaddrinfo("127.0.0.1", NULL, NULL, &address) == 0) {
        printf("%d\n", address->ai_family);
        freeaddrinfo(address);
    }
}

void overflow(void) {
    volatile char *block = (char *)malloc(8);
    block[7 + one] = 1;
    free((char *)block);
}

void double_free(void) {
    void *volatile block = malloc(8);
    free(block);
    free(block);
}

void leak(void) {
    for (int i = 0; i < 20; i++)
        *(volatile char *)malloc(5) = 1;
}

void uninitialized(void) {
    volatile int *block = (int *)malloc(sizeof *block);
    if (*block == 12345)
        puts("by chance");
}

void signed_overflow(void) {
    volatile int largest = INT_MAX;
    largest = largest + one;
}

static void *write_shared(void *unused) {
    shared = 1;
    __atomic_store_n(&has_written, 1, __ATOMIC_RELAXED);
    return unused;
}

void race(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, write_shared, NULL);
    while (!__atomic_load_n(&has_written, __ATOMIC_RELAXED))
        usleep(1000);
    shared = 2;
    pthread_join(thread, NULL);
}

void wrong_call(void) {
    long (*volatile call)(double) = (long (*)(double))(void *)use_files;
    call(1);
}

void wrong_type(void) {
    long *block = (long *)malloc(sizeof *block);
    *block = one;
    *(volatile float *)block += 1;
    free(block);
}

void cancellation(void) {
    volatile float large = 1e8F;
    volatile float sum = large + (float)one;
    printf("%f\n", sum - large);
}

#if __clang_major__ >= 20
void blocking(void) __attribute__((nonblocking));
void blocking(void) __attribute__((nonblocking)) {
    usleep(1);
}
#endif

void crash(void) {
    *(volatile int *)(long)(one - 1) = 1;
}

int main(int argument_count, char **arguments) {
    const char *path = arguments[argument_count - 1];
    char line[32] = "";
    fputs(fgets(line, sizeof line, stdin) ? line : "no input\n", stdout);
    use_threads_and_values();
    use_files(path);
    use_processes_and_sockets();
#ifdef __cplusplus
    try {
        delete new int(1);
        throw 5;
    } catch (int thrown) {
        printf("caught %d\n", thrown);
    }
#endif
    FILE *input = fopen(path, "r");
    if (!input)
        return 2;
    if (fgetc(input) == 'x' && strcmp(line, "piped\n") == 0)
        BUG();
    return fclose(input);
}
/* NOLINTEND */
