#include "monitor/eventlog/inject.h"

#include "base/str.h"

#include <string.h>

#define PRELOAD "LD_PRELOAD="
#define SANITIZER "ASAN_OPTIONS="
#define ADDRESS INJECT_ADDRESS_VARIABLE "="
/* gcc's AddressSanitizer refuses to start behind another preloaded library without this. */
#define ANY_LINK_ORDER "verify_asan_link_order=0"

bool inject_owns(const char *entry) {
    return str_after(entry, PRELOAD) || str_after(entry, SANITIZER) || str_after(entry, ADDRESS);
}

static size_t text_size_needed(char *const *variables) {
    size_t size = sizeof(((LogHeader *)NULL)->library) + sizeof PRELOAD + sizeof SANITIZER +
                  sizeof ANY_LINK_ORDER + sizeof ADDRESS + INJECT_ADDRESS_SIZE;
    for (; variables && *variables; variables++)
        if (inject_owns(*variables))
            size += strlen(*variables) + 1;
    return size;
}

static size_t pointer_count(char *const *variables) {
    return str_count(variables) + INJECT_VARIABLES + 1;
}

size_t inject_memory_size(char *const *variables) {
    return pointer_count(variables) * sizeof(char *) + text_size_needed(variables);
}

typedef struct {
    char **variables;
    size_t count;
    StrBuffer text;
} VariableList;

static VariableList builder_start(char *const *variables, void *memory) {
    char **pointers = memory;
    char *text = (char *)(pointers + pointer_count(variables));
    pointers[0] = NULL;
    return (VariableList){.variables = pointers,
                          .text = str_buffer(text, text_size_needed(variables))};
}

static void builder_keep(VariableList *builder, char *entry) {
    builder->variables[builder->count++] = entry;
    builder->variables[builder->count] = NULL;
}

/* Sets the entry with that prefix to `first`, followed by ":" and `second` unless that is NULL. */
static void builder_set(VariableList *builder, const char *prefix, const char *first,
                        const char *second) {
    char *entry = builder->text.text + builder->text.length;
    str_add(&builder->text, prefix);
    str_add(&builder->text, first);
    if (second) {
        str_add(&builder->text, ":");
        str_add(&builder->text, second);
    }
    str_add_bytes(&builder->text, "", 1);
    for (size_t i = 0; i < builder->count; i++)
        if (str_after(builder->variables[i], prefix)) {
            builder->variables[i] = entry;
            return;
        }
    builder_keep(builder, entry);
}

void inject_write_address(const LogAddress *address, char text[INJECT_ADDRESS_SIZE]) {
    const uint64_t fields[] = {(uint64_t)address->holder, (uint64_t)address->fd, address->nonce,
                               address->process, address->tool};
    StrBuffer buffer = str_buffer(text, INJECT_ADDRESS_SIZE);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        str_add_number(&buffer, fields[i], 16);
        str_add(&buffer, ".");
    }
}

bool inject_read_address(const char *text, LogAddress *address) {
    const char *cursor = text;
    if (!cursor)
        return false;
    address->holder = (int)str_take_number(&cursor, 16);
    address->fd = (int)str_take_number(&cursor, 16);
    address->nonce = str_take_number(&cursor, 16);
    address->process = (EventId)str_take_number(&cursor, 16);
    address->tool = (EventId)str_take_number(&cursor, 16);
    return true;
}

static VariableList builder_with_address(const EventLog *log, char *const *variables, void *memory,
                                         const char *prefix) {
    VariableList builder = builder_start(variables, memory);
    for (char *const *entry = variables; entry && *entry; entry++)
        builder_keep(&builder, *entry);
    char address[INJECT_ADDRESS_SIZE];
    inject_write_address(&log->address, address);
    builder_set(&builder, prefix, address, NULL);
    return builder;
}

char **inject_add_outer(const EventLog *log, char *const *variables, void *memory) {
    return builder_with_address(log, variables, memory, INJECT_OUTER_VARIABLE "=").variables;
}

char **inject_add(const EventLog *log, char *const *variables, void *memory) {
    VariableList builder = builder_with_address(log, variables, memory, ADDRESS);
    /* A runtime that reads its variables from the initial stack still sees the monitor's, and has
     * passed them on. */
    if (!environ_value(variables, INJECT_ADDRESS_VARIABLE)) {
        builder_set(&builder, PRELOAD, log->header->library,
                    environ_value(variables, "LD_PRELOAD"));
        builder_set(&builder, SANITIZER, ANY_LINK_ORDER, environ_value(variables, "ASAN_OPTIONS"));
    }

    return builder.variables;
}

char **inject_remove(char *const *variables, void *memory) {
    VariableList builder = builder_start(variables, memory);
    for (char *const *entry = variables; entry && *entry; entry++) {
        const char *colon = inject_owns(*entry) ? strchr(*entry, ':') : NULL;
        if (!inject_owns(*entry))
            builder_keep(&builder, *entry);
        else if (colon)
            builder_set(&builder, str_after(*entry, PRELOAD) ? PRELOAD : SANITIZER, colon + 1,
                        NULL);
    }
    return builder.variables;
}
