/* Wraps the calls that give random bytes, and passes the bytes through library_random. */
#include "wrap_values.h"

#include "base/sys.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"

#include <errno.h>
#include <stdlib.h>

typedef bool EntropySource(unsigned char *bytes, size_t size);

void v8_set_entropy_source(EntropySource *source) __asm__("_ZN2v82V816SetEntropySourceEPFbPhmE")
    __attribute__((weak, visibility("default")));

int openssl_random_bytes(unsigned char *bytes, int size) __asm__("RAND_bytes")
    __attribute__((weak, visibility("default")));

static void pass_through(ValueSource source, void *bytes, ssize_t count) {
    if (count <= 0)
        return;
    monitor_ensure_started();
    library_random(source, &(struct iovec){bytes, (size_t)count}, (size_t)count);
}

WRAP(ssize_t, getrandom, (void *bytes, size_t size, unsigned flags)) {
    ssize_t count = REAL(getrandom)(bytes, size, flags);
    pass_through(SOURCE_GETRANDOM, bytes, count);
    return count;
}

WRAP(int, getentropy, (void *bytes, size_t size)) {
    int result = REAL(getentropy)(bytes, size);
    pass_through(SOURCE_GETENTROPY, bytes, result == 0 ? (ssize_t)size : -1);
    return result;
}

void random_after_syscall(long number, const long *arguments, long result) {
    if (number == SYS_getrandom)
        pass_through(SOURCE_GETRANDOM, (void *)arguments[0], result);
}

static void ask_kernel(void *bytes, size_t size) {
    int device = -1;
    for (size_t done = 0; done < size;) {
        long count = device < 0 ? sys_call(SYS_getrandom, (char *)bytes + done, size - done, 0)
                                : sys_call(SYS_read, device, (char *)bytes + done, size - done);
        if (count <= 0 && count != -EINTR &&
            (device >= 0 || (device = sys_open(AT_FDCWD, "/dev/urandom", O_RDONLY)) < 0))
            abort();
        done += count > 0 ? (size_t)count : 0;
    }
    if (device >= 0)
        sys_close(device);
}

/* Under the program's own filter, only the system calls of the original function are sure to be
 * allowed. */
static void ask_original(ValueSource source, void *bytes, size_t size) {
    if (source == SOURCE_V8 && openssl_random_bytes)
        openssl_random_bytes(bytes, (int)size);
    else
        ((void (*)(void *, size_t))find_next_symbol("arc4random_buf"))(bytes, size);
}

/* Gets random bytes for the functions below. They do not call their next definitions, which may be
 * in a library that is unloaded later, and which only pass on the kernel's bytes. */
static void draw(ValueSource source, void *bytes, size_t size) {
    if (own_filter_is_installed())
        ask_original(source, bytes, size);
    else
        ask_kernel(bytes, size);
    pass_through(source, bytes, (ssize_t)size);
}

static uint32_t draw_number(ValueSource source) {
    uint32_t number = 0;
    draw(source, &number, sizeof number);
    return number;
}

REPLACE(void, arc4random_buf, (void *bytes, size_t size)) {
    draw(SOURCE_ARC4RANDOM, bytes, size);
}

REPLACE(uint32_t, arc4random, (void)) {
    return draw_number(SOURCE_ARC4RANDOM);
}

REPLACE(uint32_t, arc4random_uniform, (uint32_t bound)) {
    if (bound < 2)
        return 0;
    /* Numbers behind the last whole multiple of the bound would favour the low results. */
    uint64_t fair = (UINT64_C(1) << 32) / bound * bound;
    uint32_t number = 0;
    do {
        number = draw_number(SOURCE_ARC4RANDOM);
    } while (number >= fair);
    return number % bound;
}

/* std::random_device::_M_getval, which would ask the processor. */
REPLACE(unsigned, _ZNSt13random_device9_M_getvalEv, (void *device)) {
    if (!own_filter_is_installed())
        return draw_number(SOURCE_RANDOM_DEVICE);
    unsigned (*original)(void *) = find_next_symbol("_ZNSt13random_device9_M_getvalEv");
    unsigned number = original(device);
    pass_through(SOURCE_RANDOM_DEVICE, &number, sizeof number);
    return number;
}

static bool draw_for_v8(unsigned char *bytes, size_t size) {
    draw(SOURCE_V8, bytes, size);
    return true;
}

/* Node seeds Math.random from OpenSSL, which stirs addresses into what the kernel gave it. Node has
 * named that source by the time it makes V8's threads, and draws from it only afterwards. */
void random_hook_v8(void) {
    static int threads;
    enum {
        EARLY_THREADS = 3
    };
    if (v8_set_entropy_source && thread_label() == 0 && threads < EARLY_THREADS &&
        monitor_is_on()) {
        threads++;
        v8_set_entropy_source(draw_for_v8);
    }
}
