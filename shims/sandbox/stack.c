#include "init.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

enum {
    MAX_FRAMES = 256
};

char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

typedef struct {
    Dwfl *dwfl;
    GPtrArray *frames;
    int steps;
} Unwinding;

static char *readable(const char *name) {
    char *plain = name && g_str_has_prefix(name, "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
    return plain ? plain : g_strdup(name);
}

static const char *name_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name && g_str_has_prefix(name, "_Z") ? name : dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* clang writes no table of address ranges, so the units are searched. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static void add_frame(Unwinding *unwinding, Dwfl_Module *module, Dwarf_Die *unit,
                      const char *function, const char *file, int line) {
    Frame *frame = frame_new();
    Dwarf_Attribute attribute;
    const char *folder =
        unit ? dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) : NULL;
    frame->function = readable(function);
    frame->file =
        file && folder && folder[0] == '/' ? g_canonicalize_filename(file, folder) : g_strdup(file);
    frame->line = line;
    frame->module = g_strdup(dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    g_ptr_array_add(unwinding->frames, frame);
}

/* One frame for the function at the address, and one more for each that was inlined there. */
static void describe(Unwinding *unwinding, Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;
    if (row)
        dwarf_lineno(row, &line);
    g_autofree Dwarf_Die *innermost = NULL;
    g_autofree Dwarf_Die *scopes = NULL;
    int count = unit && dwarf_getscopes(unit, address - bias, &innermost) > 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    for (int i = 0; i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        add_frame(unwinding, module, unit, name_of(&scopes[i]), file, line);
        Dwarf_Files *files = NULL;
        file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                   ? dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL)
                   : NULL;
        line = (int)number_of(&scopes[i], DW_AT_call_line);
    }
    add_frame(unwinding, module, unit, dwfl_module_addrname(module, address), file, line);
}

static int on_frame(Dwfl_Frame *frame, void *context) {
    Unwinding *unwinding = context;
    Dwarf_Addr address = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;
    address -= is_exact ? 0 : 1; /* a return address lies behind its call */
    Dwfl_Module *module = dwfl_addrmodule(unwinding->dwfl, address);
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (module && !g_str_has_suffix(name, "/libafid-preload.so"))
        describe(unwinding, module, address);
    return unwinding->frames->len < MAX_FRAMES && ++unwinding->steps < 2 * MAX_FRAMES
               ? DWARF_CB_OK
               : DWARF_CB_ABORT;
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
    Unwinding unwinding = {.dwfl = dwfl_begin(&callbacks), .frames = report->frames};
    g_ptr_array_set_size(report->frames, 0);
    if (dwfl_linux_proc_report(unwinding.dwfl, thread) == 0 &&
        dwfl_report_end(unwinding.dwfl, NULL, NULL) == 0 &&
        dwfl_linux_proc_attach(unwinding.dwfl, thread, true) == 0)
        dwfl_getthread_frames(unwinding.dwfl, thread, on_frame, &unwinding);
    dwfl_end(unwinding.dwfl);
}
