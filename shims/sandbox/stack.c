/* Unwinds the stack of a thread that is stopped under ptrace, with libdw. */
#include "init.h"
#include "symbols.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum {
    MAX_FRAMES = 256
};

typedef struct {
    Dwfl *dwfl;
    Symbols *symbols;
    GPtrArray *frames;
    int steps;
    bool skips_handler; /* the program caught a crash, and is now killing itself */
    bool was_exact;
} Unwinding;

typedef union {
    struct user_regs_struct native;
    uint32_t compat[sizeof(struct user_regs_struct) / sizeof(uint32_t)]; /* of a 32-bit program */
} RegisterSet;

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
    address -= is_exact ? 0 : 1; /* a return address lies behind its call */
    Dwfl_Module *module = dwfl_addrmodule(unwinding->dwfl, address);
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (module && !g_str_has_suffix(name, "/libafid-preload.so"))
        symbols_describe(unwinding->symbols, module, address, unwinding->frames);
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
        is_moved = caller && dwfl_addrmodule(unwinding->dwfl, caller) &&
                   ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS,
                          &(struct iovec){&moved, filled.iov_len}) == 0;
    }
    dwfl_getthread_frames(unwinding->dwfl, thread, on_frame, unwinding);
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

void stack_take(int thread, SandboxReport *report) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debuginfo};
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    Unwinding unwinding = {.dwfl = dwfl_begin(&callbacks),
                           .symbols = symbols_new(),
                           .frames = report->frames,
                           .skips_handler = report->caught_signal && signal.si_code <= 0};
    g_ptr_array_set_size(report->frames, 0);
    if (dwfl_linux_proc_report(unwinding.dwfl, thread) == 0 &&
        dwfl_report_end(unwinding.dwfl, NULL, NULL) == 0 &&
        dwfl_linux_proc_attach(unwinding.dwfl, thread, true) == 0)
        unwind(thread, &signal, &unwinding);
    symbols_free(unwinding.symbols);
    dwfl_end(unwinding.dwfl);
}
