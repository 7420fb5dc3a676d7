/* Replaces the read and write slots of glibc's tables of FILE operations.
 *
 * The tables are exported, but their layout is private, so the slots are found by their values. */
#include "stdio_tap.h"

#include "base/sys.h"
#include "find_symbol.h"
#include "state.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    TABLE_SLOTS = 21
};

static ssize_t (*file_read)(FILE *, void *, ssize_t);
static ssize_t (*file_write)(FILE *, const void *, ssize_t);

static StdioListener *read_listener;
static StdioListener *write_listener;

static ssize_t on_read(FILE *file, void *bytes, ssize_t size) {
    ssize_t count = file_read(file, bytes, size);
    read_listener(file->_fileno, &(struct iovec){bytes, (size_t)size}, count);
    return count;
}

static ssize_t on_write(FILE *file, const void *bytes, ssize_t size) {
    ssize_t count = file_write(file, bytes, size);
    /* _IO_file_write returns 0 on failure. */
    write_listener(file->_fileno, &(struct iovec){(void *)bytes, (size_t)size},
                   count == 0 && size > 0 ? -1 : count);
    return count;
}

/* Where libc was linked without RELRO, the page is writable and must stay so. To find out, the
 * kernel is asked to store a number in the table's unused first slot, which fails if it is
 * read-only. */
static bool is_writable(void **table) {
    return table[0] == NULL && sys_call(SYS_prctl, PR_GET_CHILD_SUBREAPER, table) == 0;
}

static int replace_slots(void **table) {
    int replaced = 0;
    for (void **slot = table; slot < table + TABLE_SLOTS; slot++)
        if (*slot == (void *)file_read || *slot == (void *)file_write) {
            *slot = *slot == (void *)file_read ? (void *)on_read : (void *)on_write;
            replaced++;
        }
    return replaced;
}

/* Returns how many slots it replaced. Both tables lie in one section, so one mprotect covers
 * them. */
static int patch_tables(void **first, void **last) {
    bool writable = is_writable(first);
    uintptr_t start = (uintptr_t)first & ~(getauxval(AT_PAGESZ) - 1);
    size_t size = (uintptr_t)(last + TABLE_SLOTS) - start;
    if (!writable && sys_call(SYS_mprotect, start, size, PROT_READ | PROT_WRITE) < 0)
        return 0;
    int replaced = replace_slots(first) + replace_slots(last);
    if (!writable)
        sys_call(SYS_mprotect, start, size, PROT_READ);
    return replaced;
}

void stdio_tap_start(StdioListener *after_read, StdioListener *after_write) {
    read_listener = after_read;
    write_listener = after_write;
    file_read = find_next_symbol("_IO_file_read");
    file_write = find_next_symbol("_IO_file_write");
    void **narrow = find_next_symbol("_IO_file_jumps");
    void **wide = find_next_symbol("_IO_wfile_jumps");
    if (!file_read || !file_write || !narrow || !wide ||
        (narrow < wide ? patch_tables(narrow, wide) : patch_tables(wide, narrow)) != 4)
        eventlog_flag(&monitor.log, LOG_INPUT_LOST);
}
