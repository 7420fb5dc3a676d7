/* The variables that carry the monitor across exec.
 *
 * They are added at each exec and taken out again when the preload library starts, so a program
 * sees exactly the variables that its parent gave it, and `env -i` does not shake the monitor off.
 * The developer's own LD_PRELOAD and ASAN_OPTIONS are kept behind ours. */
#pragma once

#include "monitor/eventlog/eventlog.h"

#define INJECT_ADDRESS_VARIABLE "AFID_EVENT_LOG"
/* For afid inside afid, which takes it out again. */
#define INJECT_OUTER_VARIABLE "AFID_OUTER_LOG"

enum {
    INJECT_VARIABLES = 3,
    INJECT_ADDRESS_SIZE = 80,
};

/* Bytes of pointer-aligned room that inject_add and inject_remove need for these variables. */
size_t inject_memory_size(char *const *variables);

/* `variables` with ours added, built in `memory`. */
char **inject_add(const EventLog *log, char *const *variables, void *memory);

/* `variables` with INJECT_OUTER_VARIABLE added, built in `memory`. */
char **inject_add_outer(const EventLog *log, char *const *variables, void *memory);

/* `variables` as they were before inject_add, built in `memory`. */
char **inject_remove(char *const *variables, void *memory);

/* Whether an entry (NAME=VALUE) is one that inject_add writes. */
bool inject_owns(const char *entry);

void inject_write_address(const LogAddress *address, char text[INJECT_ADDRESS_SIZE]);

/* False if `text` is NULL. */
bool inject_read_address(const char *text, LogAddress *address);
