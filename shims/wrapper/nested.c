#include "nested.h"

#include "base/proc.h"
#include "base/program.h"
#include "monitor/eventlog/inject.h"
#include "monitor/home/home.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The ELF note by which an outer monitor recognises the wrapper (base/program.h). */
__attribute__((used, retain, section(".note.afid"), aligned(4))) static const struct {
    Elf64_Nhdr header;
    char owner[8];
} note = {{.n_namesz = sizeof PROGRAM_WRAPPER_NOTE, .n_type = 1}, PROGRAM_WRAPPER_NOTE};

EventLog *nested_find_outer(void) {
    static EventLog log;
    LogAddress address;
    if (!inject_read_address(getenv(INJECT_OUTER_VARIABLE), &address))
        return NULL;
    unsetenv(INJECT_OUTER_VARIABLE);
    return eventlog_attach(&log, &address) ? &log : NULL;
}

static bool shares_home(const EventLog *outer) {
    char home[HOME_PATH_MAX];
    return home_find(home) != 0 || strncmp(home, outer->header->home, sizeof home) == 0;
}

bool nested_join(EventLog *outer, const Options *options) {
    if (options->is_disabled || eventlog_has(outer, LOG_REPLAY))
        return true;
    bool is_typed = proc_stat(0).foreground == getpid();
    bool joins = shares_home(outer) && !options->expect && !is_typed;
    if (joins && outer->address.tool)
        return true;
    StartFacts facts = {.pid = getpid(),
                        .executable = "/proc/self/exe",
                        .given_path = "/proc/self/exe",
                        .arguments = options->command,
                        .flags = (joins ? START_WRAPPER : START_DELEGATED) |
                                 (outer->address.tool ? START_IN_TOOL : 0)};
    outer->address.process = eventlog_add_start(outer, &facts);
    eventlog_flag(outer, joins ? LOG_SAW_WRAPPER : 0);
    return joins;
}
