/* Seccomp filters that stop the calls of calls.h until a listener answers. They cover this
 * machine's 32-bit programs as well. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stdint.h>

/* The scope of a filter. Every filter stops the calls that name a path or list a folder, and each
 * of these flags adds more. */
enum {
    /* For the seccomp monitor: mappings of code, ftruncate, exits, writes to stderr, reads of
     * descriptor 0, connect and listen. */
    FILTER_MONITOR = 1 << 0,
    FILTER_STDOUT = 1 << 1,
    FILTER_TERMINAL = 1 << 2, /* reads, writes and polls of any descriptor */
    /* For the redirect engine: all other calls that could reach outside the replay. Calls that are
     * newer than calls.h fail with ENOSYS. */
    FILTER_CONFINE = 1 << 3,
    /* getrandom, and reads of the spare descriptors. FILTER_MONITOR includes these. */
    FILTER_RANDOM = 1 << 4,
    FILTER_NETWORK = 1 << 5, /* calls that set or ask for a socket's address */
};

/* The spare descriptors. A filter knows a descriptor only by its number, and stopping every read
 * would be slow. So it stops the reads of these few numbers. When a program opens a random device,
 * its stdin or its terminal, it is given one of them. */
enum {
    FILTER_FIRST_SPARE = 240,
    FILTER_SPARES = 8,
};

/* Sets no_new_privs and installs the filter. Returns its listener, or a negative errno.
 * `holds_calls` is set if a signal cannot interrupt a call that the listener has received, which
 * needs Linux 5.19. */
int filter_install(unsigned scope, bool *holds_calls);

/* Returns how many kernel filters filter_install installs for that scope. */
static inline unsigned filter_count(unsigned scope) {
    return scope & FILTER_CONFINE ? 2 : 1;
}

enum {
    FILTER_STRICT_LENGTH = 9
};

/* Writes a filter that allows the same calls as seccomp's strict mode, for one AUDIT_ARCH_
 * value. */
void filter_write_strict(uint32_t architecture, struct sock_filter code[FILTER_STRICT_LENGTH]);
