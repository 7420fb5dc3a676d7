/* The environment variables that carry the monitor across exec.
 *
 * They are added at each exec and removed again when the preload library starts. So a program sees
 * exactly the variables that its parent gave it, and `env -i` does not lose the monitor. The
 * developer's own LD_PRELOAD and ASAN_OPTIONS are kept, after afid's values. */
#pragma once

#include "monitor/eventlog/eventlog.h"

#define INJECT_ADDRESS_VARIABLE "AFID_EVENT_LOG"
/* Tells a nested `afid` where the outer one's log is. The nested one removes it. */
#define INJECT_OUTER_VARIABLE "AFID_OUTER_LOG"

enum {
    INJECT_VARIABLES = 3,
    INJECT_ADDRESS_SIZE = 80,
};

/* Returns how many bytes of pointer-aligned memory the next three functions need. */
size_t inject_memory_size(char *const *variables);

/* Returns `variables` with the monitor's added, built in `memory`. */
char **inject_add(const EventLog *log, char *const *variables, void *memory);

/* Returns `variables` with INJECT_OUTER_VARIABLE added, built in `memory`. */
char **inject_add_outer(const EventLog *log, char *const *variables, void *memory);

/* Returns `variables` as they were before inject_add, built in `memory`. */
char **inject_remove(char *const *variables, void *memory);

/* Whether an entry (NAME=VALUE) is one that inject_add writes. */
bool inject_owns(const char *entry);

void inject_write_address(const LogAddress *address, char text[INJECT_ADDRESS_SIZE]);

/* False if `text` is NULL. */
bool inject_read_address(const char *text, LogAddress *address);
