/* System calls that bypass libc.
 *
 * Code that runs inside the developer's process must not re-enter the preload library's own
 * wrappers or a sanitizer's interceptors, touch errno, or be a cancellation point. Each call here
 * returns the kernel's result: a negative errno on failure. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static inline long sys_call6(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#else
#error "afid runs on x86-64 and AArch64"
#endif
}

/* The preloaded libraries are built with SYS_GUARDED, and define this function
 * (shims/interpose/sys_guard.h). It returns SYS_WITHHELD in place of a call for which the program's
 * own seccomp filter might kill it. */
long sys_guarded_call6(long number, long a, long b, long c, long d, long e, long f);
#define SYS_WITHHELD (-ENOSYS)
#ifdef SYS_GUARDED
#define SYS_CALL6 sys_guarded_call6
#else
#define SYS_CALL6 sys_call6
#endif

#define SYS_PAD(number, a, b, c, d, e, f, ...)                                                     \
    SYS_CALL6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
/* sys_call(SYS_name, up to six arguments) */
#define sys_call(...) SYS_PAD(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline int sys_open(int dir, const char *path, int flags) {
    return (int)sys_call(SYS_openat, dir, path, flags | O_CLOEXEC | O_NOCTTY, 0600);
}

static inline void sys_close(int fd) {
    sys_call(SYS_close, fd);
}

static inline int sys_stat(int dir, const char *path, struct stat *st, int flags) {
    *st = (struct stat){0};
    return (int)sys_call(SYS_newfstatat, dir, path, st, flags);
}

static inline int sys_fstat(int fd, struct stat *st) {
    *st = (struct stat){0};
    return (int)sys_call(SYS_fstat, fd, st);
}

/* Ends the target with a NUL and returns its length. On failure, or if it does not fit, the target
 * is "". */
static inline long sys_readlink(int dir, const char *path, char *target, size_t size) {
    long length = sys_call(SYS_readlinkat, dir, path, target, size);
    if (length < 0 || (size_t)length >= size)
        length = 0;
    target[length] = '\0';
    return length;
}
