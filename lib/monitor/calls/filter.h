/* Seccomp filters that stop the calls of calls.h until a listener answers. They cover this
 * machine's 32-bit programs as well. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stdint.h>

/* Every filter stops the calls that name a path or list a folder. These stop more. */
enum {
    /* Code that is mapped, files that are cut, exits, stderr, stdin as descriptor 0, and the first
     * step towards a connection. */
    FILTER_MONITOR = 1 << 0,
    FILTER_STDOUT = 1 << 1,
    FILTER_TERMINAL = 1 << 2, /* reads, writes and polls of any descriptor */
    /* All else that could reach outside. Calls that are newer than calls.h fail as if they were not
     * there. */
    FILTER_CONFINE = 1 << 3,
    FILTER_RANDOM =
        1 << 4, /* getrandom, and reads of the spare descriptors; the monitor has them too */
    FILTER_NETWORK = 1 << 5, /* all that gives a socket an address, or asks for one */
};

/* A filter knows a descriptor only by its number, and stopping every read would slow all of them.
 * So the monitor also stops these few, and puts on one a random device, or a stdin or terminal that
 * is opened anew. */
enum {
    FILTER_FIRST_SPARE = 240,
    FILTER_SPARES = 8,
};

/* Sets no_new_privs and installs the filter. Returns its listener, or a negative errno.
 * `holds_calls` tells whether a call that the listener has received waits for its answer even if a
 * signal arrives, which takes Linux 5.19. */
int filter_install(unsigned scope, bool *holds_calls);

/* How many of the kernel's filters filter_install makes. */
static inline unsigned filter_count(unsigned scope) {
    return scope & FILTER_CONFINE ? 2 : 1;
}

enum {
    FILTER_STRICT_LENGTH = 9
};

/* Writes a filter that allows what strict mode does to programs of one AUDIT_ARCH_ value. */
void filter_write_strict(uint32_t architecture, struct sock_filter code[FILTER_STRICT_LENGTH]);
