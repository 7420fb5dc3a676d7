#include "symbols.h"

#include "lang/languages/rust.h"

#include <dwarf.h>

enum {
    MAX_NESTING = 200, /* of DWARF entries and references, which may be corrupt */
    MAX_FUNCTION_SIZE = 256 << 10,
};

char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

/* An index of scopes. libdw's own search reads a whole unit for each address, and overlooks the
 * functions of local classes and those that link-time optimisation has moved. The keys are the
 * `addr` of entries. */
struct Symbols {
    GHashTable *functions; /* of each unit: an array of the entries that have code */
    GHashTable *parents;   /* of each function, type and namespace in those units */
};

Symbols *symbols_new(void) {
    Symbols *symbols = g_new(Symbols, 1);
    symbols->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    symbols->parents = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return symbols;
}

void symbols_free(Symbols *symbols) {
    g_hash_table_unref(symbols->functions);
    g_hash_table_unref(symbols->parents);
    g_free(symbols);
}

static bool is_scope(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static void index_below(Symbols *symbols, Dwarf_Die *entry, Dwarf_Die *scope, GArray *functions,
                        int depth) {
    Dwarf_Die child;
    if (depth == MAX_NESTING || dwarf_child(entry, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges)))
            g_array_append_val(functions, child);
        if (is_scope(tag) && scope)
            g_hash_table_insert(symbols->parents, child.addr, g_memdup2(scope, sizeof *scope));
        if (is_scope(tag) || tag == DW_TAG_lexical_block)
            index_below(symbols, &child, is_scope(tag) ? &child : scope, functions, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static GArray *index_unit(Symbols *symbols, Dwarf_Die *unit) {
    GArray *functions = g_hash_table_lookup(symbols->functions, unit->addr);
    if (!functions) {
        functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
        g_hash_table_insert(symbols->functions, unit->addr, functions);
        index_below(symbols, unit, NULL, functions, 0);
    }
    return functions;
}

/* Returns the function, type or namespace in which the entry was declared, or NULL. */
static Dwarf_Die *scope_of(Symbols *symbols, Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    for (int i = 0; i < MAX_NESTING; i++)
        if ((!dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&entry, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &entry))
            break;
    Dwarf_Die unit;
    if (dwarf_diecu(&entry, &unit, NULL, NULL))
        index_unit(symbols, &unit);
    return g_hash_table_lookup(symbols->parents, entry.addr);
}

/* The demangler refuses a Rust symbol with the suffix that link-time optimisation adds. */
static char *readable(const char *name) {
    if (!name)
        return NULL;
    if (!g_str_has_prefix(name, "_Z")) {
        char *other = g_strdup(name);
        rust_read_v0_symbol(&other);
        return other;
    }
    const char *suffix = strstr(name, ".llvm.");
    g_autofree char *symbol = suffix ? g_strndup(name, (gsize)(suffix - name)) : g_strdup(name);
    char *plain = demangle(symbol, NULL, NULL, NULL);
    return plain ? plain : g_strdup(name);
}

/* Returns the name that the function's symbol would have if it had not been inlined. gcc records
 * none for a function that is local to a file, so that name is built from its scopes. */
static char *name_of(Symbols *symbols, Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (symbol && (g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R")))
        return readable(symbol);
    if (!dwarf_diename(function))
        return NULL;
    GString *name = g_string_new(dwarf_diename(function));
    Dwarf_Die *scope = scope_of(symbols, *function);
    for (int i = 0; scope && i < MAX_NESTING; i++, scope = scope_of(symbols, *scope)) {
        const char *part = dwarf_diename(scope);
        if (!part)
            part = dwarf_tag(scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
        g_string_prepend(g_string_prepend(name, "::"), part);
    }
    return g_string_free(name, FALSE);
}

static Dwarf_Die *function_at(Symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address) {
    GArray *functions = index_unit(symbols, unit);
    for (guint i = 0; i < functions->len; i++)
        if (dwarf_haspc(&g_array_index(functions, Dwarf_Die, i), address) > 0)
            return &g_array_index(functions, Dwarf_Die, i);
    return NULL;
}

/* Returns the inlined calls that hold the address, outermost first. */
static GArray *calls_at(Symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die *function = function_at(symbols, unit, address);
    Dwarf_Die entry;
    bool has_more = function && dwarf_child(function, &entry) == 0;
    while (has_more) {
        int tag = dwarf_tag(&entry);
        bool holds = (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
                     dwarf_haspc(&entry, address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine)
            g_array_append_val(calls, entry);
        has_more = (holds ? dwarf_child(&entry, &entry) : dwarf_siblingof(&entry, &entry)) == 0;
    }
    return calls;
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

static char *full_path(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *folder =
        unit ? dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) : NULL;
    return file && folder && folder[0] == '/' ? g_canonicalize_filename(file, folder)
                                              : g_strdup(file);
}

static bool is_system_source(Dwarf_Die *unit, const char *file) {
    g_autofree char *path = full_path(unit, file);
    return path && path[0] == '/' && path_is_system(path);
}

/* Split DWARF keeps the inlined calls in files that a replay lacks. So where the code came from a
 * system header, the line of the call is unknown, and its file is that of the function's start. */
static const char *place_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Addr start, int *line) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    if (!row)
        return NULL;
    const char *file = dwarf_linesrc(row, NULL, NULL);
    bool is_split = dwarf_hasattr(unit, DW_AT_dwo_name) || dwarf_hasattr(unit, DW_AT_GNU_dwo_name);
    if (!is_split || !is_system_source(unit, file)) {
        dwarf_lineno(row, line);
        return file;
    }
    for (; start < address && is_system_source(unit, file); start++)
        if ((row = dwarf_getsrc_die(unit, start)))
            file = dwarf_linesrc(row, NULL, NULL);
    return file;
}

static Frame *add_frame(GPtrArray *frames, Dwfl_Module *module, char *function, char *file,
                        int line) {
    Frame *frame = frame_new();
    frame->function = function;
    frame->file = file;
    frame->line = line;
    frame->module = g_strdup(dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    g_ptr_array_add(frames, frame);
    return frame;
}

/* Stripping leaves the table for unwinding, in which a function's body is one row. */
static char *position_at(Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);
    g_autofree Dwarf_Frame *row = NULL;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    if (!table || dwarf_cfi_addrframe(table, address - bias, &row) != 0 ||
        dwarf_frame_info(row, &start, &end, NULL) < 0)
        return NULL;
    return g_strdup_printf("%" PRIu64 "/%" PRIu64, address - bias - start, end - start);
}

void symbols_describe(Symbols *symbols, Dwfl_Module *module, Dwarf_Addr address,
                      GPtrArray *frames) {
    GElf_Off offset = 0;
    GElf_Sym entry;
    const char *symbol = dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias);
    Dwarf_Addr start = address - bias - (symbol ? offset : 0);
    int line = 0;
    const char *file = unit ? place_at(unit, address - bias, start, &line) : NULL;
    g_autoptr(GArray) calls = unit ? calls_at(symbols, unit, address - bias) : NULL;
    for (guint i = calls ? calls->len : 0; i > 0; i--) {
        Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i - 1);
        add_frame(frames, module, name_of(symbols, call), full_path(unit, file), line);
        Dwarf_Files *files = NULL;
        file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                   ? dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL)
                   : NULL;
        line = (int)number_of(call, DW_AT_call_line);
    }
    Frame *frame = add_frame(frames, module, readable(symbol), full_path(unit, file), line);
    if (!symbol && !file && frame->module[0] == '/' && !path_is_system(frame->module))
        frame->position = position_at(module, address);
}

void symbols_add_code_around(Symbols *symbols, Dwfl_Module *module, Dwarf_Addr address, guint level,
                             GArray *addresses) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias);
    g_autoptr(GArray) calls = unit ? calls_at(symbols, unit, address - bias) : NULL;
    if (!calls || level > calls->len)
        return;
    Dwarf_Die *function = function_at(symbols, unit, address - bias);
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
        for (uint64_t at = start + bias; at < end + bias && end - start <= MAX_FUNCTION_SIZE; at++)
            if (dwarf_haspc(&g_array_index(calls, Dwarf_Die, level - 1), at - bias) == 0)
                g_array_append_val(addresses, at);
}
