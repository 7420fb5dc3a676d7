/* Unwinds the stack of a thread that is stopped under ptrace, with libdw. */
#include "init.h"
#include "symbols.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

enum {
    MAX_FRAMES = 256
};

struct StackReader {
    Dwfl *dwfl;
    Symbols *symbols;
    GHashTable *described; /* by address: its frames */
};

/* Where a frame is in the code. Inlined calls share this with the function that holds them. */
typedef struct {
    Dwarf_Addr next;    /* the instruction that runs when the frames inside it have returned */
    Dwarf_Addr address; /* within the instruction that it is running */
    guint inlined;      /* 0 for the function itself, 1 for a call inlined into that, and so on */
} Position;

typedef struct {
    StackReader *reader;
    GPtrArray *frames;
    GArray *positions; /* of each frame; NULL if they are not wanted */
    int steps;
    bool skips_handler; /* the program caught a crash, and is now killing itself */
    bool was_exact;
} Unwinding;

typedef union {
    struct user_regs_struct native;
    uint32_t compat[sizeof(struct user_regs_struct) / sizeof(uint32_t)]; /* of a 32-bit program */
} RegisterSet;

static void add_frames(const Unwinding *unwinding, Dwfl_Module *module, Dwarf_Addr address) {
    const StackReader *reader = unwinding->reader;
    GPtrArray *frames = g_hash_table_lookup(reader->described, GSIZE_TO_POINTER(address));
    if (!frames) {
        frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
        symbols_describe(reader->symbols, module, address, frames);
        g_hash_table_insert(reader->described, GSIZE_TO_POINTER(address), frames);
    }
    FOR_EACH (const Frame, frame, frames)
        g_ptr_array_add(unwinding->frames, record_copy(&frame_schema, frame));
}

static int on_frame(Dwfl_Frame *frame, void *context) {
    Unwinding *unwinding = context;
    Dwarf_Addr address = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;
    /* Past the first frame, only a signal's trampoline and what it interrupted are exact. */
    if (unwinding->skips_handler && is_exact && unwinding->was_exact) {
        g_ptr_array_set_size(unwinding->frames, 0);
        unwinding->skips_handler = false;
    }
    unwinding->was_exact = is_exact && unwinding->steps > 0;
    Dwarf_Addr next = address;
    address -= is_exact ? 0 : 1; /* a return address lies behind its call */
    Dwfl_Module *module = dwfl_addrmodule(unwinding->reader->dwfl, address);
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (module && !g_str_has_suffix(name, "/libafid-preload.so"))
        add_frames(unwinding, module, address);
    for (GArray *all = unwinding->positions; all && all->len < unwinding->frames->len;) {
        Position position = {next, address, unwinding->frames->len - 1 - all->len};
        g_array_append_val(all, position);
    }
    return unwinding->frames->len < MAX_FRAMES && ++unwinding->steps < 2 * MAX_FRAMES
               ? DWARF_CB_OK
               : DWARF_CB_ABORT;
}

/* If the thread has jumped to `target`, sets the registers back to the call instruction that led
 * there, and returns its address. Otherwise returns 0. */
static uint64_t undo_call(int thread, RegisterSet *set, bool is_32_bit, uint64_t target) {
#if defined(__x86_64__)
    enum {
        EIP = 12,
        ESP = 15
    };
    if (target != (is_32_bit ? set->compat[EIP] : set->native.rip))
        return 0;
    uint64_t back =
        (uint64_t)ptrace(PTRACE_PEEKDATA, thread, registers_stack_pointer(thread), NULL);
    if (is_32_bit) {
        set->compat[ESP] += sizeof(uint32_t);
        return set->compat[EIP] = (uint32_t)back - 1;
    }
    set->native.rsp += sizeof(uint64_t);
    return set->native.rip = back - 1;
#else
    enum {
        LINK_REGISTER = 30,
        INSTRUCTION_SIZE = 4
    };
    (void)thread;
    if (is_32_bit || target != set->native.pc)
        return 0;
    return set->native.pc = set->native.regs[LINK_REGISTER] - INSTRUCTION_SIZE;
#endif
}

/* A call through a bad pointer ends where no table says how to unwind, and the caller would be
 * lost. So the thread is put back into the caller for as long as it is looked at. */
static void unwind(int thread, const siginfo_t *signal, Unwinding *unwinding) {
    RegisterSet real = {0};
    struct iovec filled = {&real, sizeof real};
    bool is_moved = false;
    if (signal->si_signo == SIGSEGV && signal->si_code > 0 &&
        ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &filled) == 0) {
        RegisterSet moved = real;
        uint64_t caller =
            undo_call(thread, &moved, filled.iov_len < sizeof real, (uintptr_t)signal->si_addr);
        is_moved = caller && dwfl_addrmodule(unwinding->reader->dwfl, caller) &&
                   ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS,
                          &(struct iovec){&moved, filled.iov_len}) == 0;
    }
    dwfl_getthread_frames(unwinding->reader->dwfl, thread, on_frame, unwinding);
    if (is_moved)
        ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &filled);
}

/* The system's separate debugging files are large, and say nothing of the project. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word sum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)sum,
        (void)found;
    return -1;
}

StackReader *stack_reader_new(void) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debuginfo};
    StackReader *reader = g_new(StackReader, 1);
    *reader = (StackReader){
        .dwfl = dwfl_begin(&callbacks),
        .symbols = symbols_new(),
        .described = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    return reader;
}

void stack_reader_free(StackReader *reader) {
    g_hash_table_unref(reader->described);
    symbols_free(reader->symbols);
    dwfl_end(reader->dwfl);
    g_free(reader);
}

/* Libraries that have been unloaded are kept, since `symbols` points into them. */
static bool find_modules(const StackReader *reader, int thread) {
    dwfl_report_begin_add(reader->dwfl);
    return dwfl_linux_proc_report(reader->dwfl, thread) == 0 &&
           dwfl_report_end(reader->dwfl, NULL, NULL) == 0 &&
           (dwfl_pid(reader->dwfl) > 0 || dwfl_linux_proc_attach(reader->dwfl, thread, true) == 0);
}

void stack_reader_take(StackReader *reader, int thread, bool skips_handler, GPtrArray *frames) {
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    Unwinding unwinding = {
        .reader = reader, .frames = frames, .skips_handler = skips_handler && signal.si_code <= 0};
    if (find_modules(reader, thread))
        unwind(thread, &signal, &unwinding);
}

GArray *stack_reader_find_exits(StackReader *reader, int thread, guint depth, guint size) {
    GArray *exits = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(Position));
    if (find_modules(reader, thread))
        dwfl_getthread_frames(reader->dwfl, thread, on_frame,
                              &(Unwinding){reader, frames, .positions = positions});
    if (depth == 0 || depth >= frames->len)
        return exits;
    const Position *own = &g_array_index(positions, Position, frames->len - 1 - depth);
    const Position *caller = own + 1;
    if (own->inlined > 0)
        symbols_add_code_around(reader->symbols, dwfl_addrmodule(reader->dwfl, own->address),
                                own->address, own->inlined, exits);
    else
        for (uint64_t address = caller->next; address < caller->next + size; address++)
            g_array_append_val(exits, address);
    return exits;
}

typedef struct {
    const char *name;
    GElf_Addr address;
} WantedFunction;

static int search_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr base,
                         void *context) {
    (void)data, (void)path, (void)base;
    WantedFunction *wanted = context;
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (g_strcmp0(name, wanted->name) == 0 && symbol.st_shndx != SHN_UNDEF) {
            wanted->address = address;
            return DWARF_CB_ABORT;
        }
    }
    return DWARF_CB_OK;
}

uint64_t stack_find_function(int thread, const char *name) {
    g_autoptr(StackReader) reader = stack_reader_new();
    WantedFunction wanted = {name, 0};
    if (find_modules(reader, thread))
        dwfl_getmodules(reader->dwfl, search_module, &wanted, 0);
    return wanted.address;
}

void stack_take(int thread, SandboxReport *report) {
    StackReader *reader = stack_reader_new();
    g_ptr_array_set_size(report->frames, 0);
    stack_reader_take(reader, thread, report->caught_signal != 0, report->frames);
    stack_reader_free(reader);
}

void stack_take_at_exit(int thread, SandboxReport *report) {
    unsigned long status = 1;
    ptrace(PTRACE_GETEVENTMSG, thread, NULL, &status);
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", thread);
    g_autofree char *call = NULL;
    if (status != 0 || !g_file_get_contents(path, &call, NULL, NULL) ||
        g_ascii_strtoll(call, NULL, 10) != SYS_exit_group)
        return;
    g_autoptr(StackReader) reader = stack_reader_new();
    stack_reader_take(reader, thread, false, report->exit_stack);
}
