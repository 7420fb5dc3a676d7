/* Finds the counters in machine code, and their lines in DWARF. A block reaches from one call of
 * the counter to the next, or to the end of its function. */
#include "analysis/locate/coverage_map.h"

#include "analysis/locate/coverage_format.h"
#include "analysis/locate/jumps.h"
#include "util/path_cursor.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

typedef struct {
    uint64_t start; /* of its call */
    uint64_t end;
    guint cell;
    GArray *places; /* their indices, in the order of their addresses; or NULL */
    /* If it ends with a condition: the cell that it may jump to instead of going on to the next
     * block, and the first of the two places that stand for its outcomes. */
    guint other_cell;
    guint outcomes;
} Block;

typedef struct {
    uint64_t start; /* of its call */
    guint cell;
    guint line;  /* 1 + the index of its line's place, or 0 */
    guint edges; /* the first of the places that stand for its edges */
} Comparison;

typedef struct {
    GArray *blocks;
    GArray *comparisons;
} Probes;

typedef struct {
    uint64_t start;
    uint64_t end;
} Function;

typedef struct {
    CoverageMap *coverage;
    Elf *elf;
    uint64_t base;     /* the address of the ELF header */
    uint64_t counter;  /* 0 if it has none */
    GArray *comparers; /* their addresses, in order */
    GArray *functions;
    GArray *blocks;
    GArray *comparisons;
} Module;

static void probes_free(Probes *probes) {
    g_array_unref(probes->blocks);
    g_array_unref(probes->comparisons);
    g_free(probes);
}

static void block_clear(Block *block) {
    g_clear_pointer(&block->places, g_array_unref);
}

CoverageMap *coverage_map_new(const char *root, Tree *tree) {
    CoverageMap *coverage = g_new0(CoverageMap, 1);
    *coverage = (CoverageMap){root, tree, g_array_new(FALSE, FALSE, sizeof(Place)), table_new(NULL),
                              table_new((GDestroyNotify)probes_free)};
    return coverage;
}

void coverage_map_free(CoverageMap *coverage) {
    g_array_unref(coverage->places);
    g_hash_table_unref(coverage->numbers);
    g_hash_table_unref(coverage->modules);
    g_free(coverage);
}

/* Compares addresses, or structs whose first member is an address. */
static int by_start(gconstpointer a, gconstpointer b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The number of elements that start at or before the address. */
static guint count_up_to(GArray *sorted, uint64_t address) {
    guint size = g_array_get_element_size(sorted);
    guint low = 0;
    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (by_start(sorted->data + (gsize)middle * size, &address) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Function *function_at(const Module *module, uint64_t address) {
    guint count = count_up_to(module->functions, address);
    const Function *function =
        count ? &g_array_index(module->functions, Function, count - 1) : NULL;
    return function && address < function->end ? function : NULL;
}

static void read_symbols(Module *module, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0)
            continue;
        g_array_append_vals(module->functions,
                            &(Function){symbol.st_value, symbol.st_value + symbol.st_size}, 1);
        const char *name = elf_strptr(module->elf, header->sh_link, symbol.st_name);
        if (g_strcmp0(name, COVERAGE_COUNTER) == 0)
            module->counter = symbol.st_value;
        if (name && g_str_has_prefix(name, COVERAGE_COMPARERS))
            g_array_append_val(module->comparers, symbol.st_value);
    }
    g_array_sort(module->comparers, by_start);
    g_array_sort(module->functions, by_start);
}

static void find_probes(const Module *module, Elf_Scn *section, const GElf_Shdr *header) {
    const Elf_Data *data = elf_getdata(section, NULL);
    for (size_t at = 0; data && data->d_buf && at + CALL_SIZE <= data->d_size;
         at += CALL_ALIGNMENT) {
        uint64_t address = header->sh_addr + at;
        uint64_t cell = (address + CALL_SIZE - module->base) / COVERAGE_SPACING;
        uint64_t target = call_target((const guint8 *)data->d_buf + at, address);
        const Function *function =
            target && cell < COVERAGE_CELLS ? function_at(module, address) : NULL;
        if (function && target == module->counter)
            g_array_append_vals(module->blocks,
                                &(Block){address, function->end, .cell = (guint)cell}, 1);
        if (function && g_array_binary_search(module->comparers, &target, by_start, NULL))
            g_array_append_vals(module->comparisons, &(Comparison){address, .cell = (guint)cell},
                                1);
    }
}

/* Finds the blocks that end with a conditional jump. Only a jump to the start of a block counts,
 * which rules out bytes that merely look like one. */
static void find_branches(const Module *module, Elf_Scn *section, const GElf_Shdr *header) {
    const Elf_Data *data = elf_getdata(section, NULL);
    Block *blocks = (Block *)module->blocks->data;
    for (guint i = 0; data && data->d_buf && i + 1 < module->blocks->len; i++) {
        uint64_t next = blocks[i + 1].start;
        uint64_t at = next - header->sh_addr;
        if (next >= blocks[i].end || at <= CALL_SIZE || at >= data->d_size)
            continue;
        uint64_t target = branch_target((const guint8 *)data->d_buf + at, next);
        guint count = count_up_to(module->blocks, target);
        if (count && blocks[count - 1].start == target)
            blocks[i].other_cell = blocks[count - 1].cell;
    }
}

static void read_sections(Module *module) {
    GElf_Phdr segment;
    GElf_Shdr header;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            module->base = segment.p_vaddr;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            read_symbols(module, section, &header);
    for (Elf_Scn *section = NULL; module->counter && (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            find_probes(module, section, &header);
    g_array_sort(module->blocks, by_start);
    g_array_sort(module->comparisons, by_start);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            find_branches(module, section, &header);
}

char *place_key(const char *file, int64_t line) {
    return g_strdup_printf("%" G_GINT64_FORMAT " %s", line, file);
}

guint coverage_map_number_of(const CoverageMap *coverage, const char *file, int64_t line) {
    g_autofree char *key = place_key(file, line);
    return GPOINTER_TO_UINT(g_hash_table_lookup(coverage->numbers, key));
}

static guint add_place(const CoverageMap *coverage, const char *file, int line) {
    if (!coverage_map_number_of(coverage, file, line)) {
        g_array_append_vals(coverage->places, &(Place){.file = file, .line = line}, 1);
        g_hash_table_insert(coverage->numbers, place_key(file, line),
                            GUINT_TO_POINTER(coverage->places->len));
    }
    return coverage_map_number_of(coverage, file, line) - 1;
}

/* Adds a row of the line table: the instructions from `start` up to `end` belong to `place`. */
static void add_row(const Module *module, uint64_t start, uint64_t end, guint place) {
    const Function *function = function_at(module, start);
    guint next = count_up_to(module->blocks, start);
    if (function && function->start == start) {
        g_array_index(module->coverage->places, Place, place).opens_function = true;
        /* A function's prologue comes before its first counter, and is counted with it. */
        const Block *first = &g_array_index(module->blocks, Block, next);
        if (next < module->blocks->len && first->start < function->end)
            end = MAX(end, first->start + CALL_SIZE + 1);
    }
    for (guint i = MAX(next, 1) - 1; function && i < module->blocks->len; i++) {
        Block *block = &g_array_index(module->blocks, Block, i);
        if (block->start >= end)
            break;
        /* A row that covers only a block's call of the counter belongs to the block before. */
        if (block->end <= start || (start < block->start && end <= block->start + CALL_SIZE))
            continue;
        if (!block->places)
            block->places = g_array_new(FALSE, FALSE, sizeof(guint));
        g_array_append_val(block->places, place);
    }
}

static void place_comparisons(const Module *module, uint64_t start, uint64_t end, guint place) {
    Comparison *comparisons = (Comparison *)module->comparisons->data;
    for (guint i = count_up_to(module->comparisons, end - 1);
         i-- > 0 && comparisons[i].start >= start;)
        comparisons[i].line = place + 1;
}

/* The path of a source as the tree spells it, or NULL if the tree does not have it. */
static const char *own_file(const CoverageMap *coverage, const char *name, const char *folder,
                            GHashTable *known) {
    gpointer own = NULL;
    if (!name || g_hash_table_lookup_extended(known, name, NULL, &own))
        return own;
    g_autofree char *given =
        g_canonicalize_filename(name, folder && *folder == '/' ? folder : coverage->root);
    g_autofree char *path = path_into_folder(given, coverage->root, NULL);
    if (path && path_below(path, coverage->root))
        g_hash_table_lookup_extended(coverage->tree, path_below(path, coverage->root), &own, NULL);
    g_hash_table_insert(known, (char *)name, own);
    return own;
}

static void read_unit(const Module *module, Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return;
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        int line = 0;
        bool is_last = true;
        dwarf_lineaddr(row, &start);
        dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
        dwarf_lineno(row, &line);
        dwarf_lineendsequence(row, &is_last);
        const char *file =
            own_file(module->coverage, dwarf_linesrc(row, NULL, NULL), folder, known);
        if (!file || line <= 0 || is_last)
            continue;
        guint place = add_place(module->coverage, file, line);
        add_row(module, start, MAX(end, start + 1), place);
        place_comparisons(module, start, MAX(end, start + 1), place);
    }
}

/* Adds `count` more places for the line of place `index`, and returns the index of the first. */
static guint repeat_place(GArray *places, guint index, guint count) {
    Place place = g_array_index(places, Place, index);
    place.is_detail = true;
    for (guint i = 0; i < count; i++)
        g_array_append_val(places, place);
    return places->len - count;
}

static void add_outcomes(const Module *module) {
    GArray *places = module->coverage->places;
    for (guint i = 0; i < module->blocks->len; i++) {
        Block *block = &g_array_index(module->blocks, Block, i);
        if (block->other_cell && block->places)
            block->outcomes = repeat_place(
                places, g_array_index(block->places, guint, block->places->len - 1), 2);
    }
    for (guint i = 0; i < module->comparisons->len; i++) {
        Comparison *comparison = &g_array_index(module->comparisons, Comparison, i);
        if (comparison->line)
            comparison->edges = repeat_place(places, comparison->line - 1, COVERAGE_EDGES);
    }
}

void coverage_map_add_module(CoverageMap *coverage, int fd) {
    elf_version(EV_CURRENT);
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Function));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    g_autoptr(GArray) comparers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    g_array_set_clear_func(blocks, (GDestroyNotify)block_clear);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    Module module = {coverage, elf, 0, 0, comparers, functions, blocks, comparisons};
    Dwarf *dwarf = module.elf ? dwarf_begin_elf(module.elf, DWARF_C_READ, NULL) : NULL;
    size_t size = 0;
    const char *head = dwarf ? elf_rawfile(module.elf, &size) : NULL;
    if (head && size >= COVERAGE_HEAD) {
        char path[COVERAGE_PATH_SIZE];
        coverage_path((const unsigned char *)head, path);
        read_sections(&module);
        Dwarf_Die unit;
        for (Dwarf_CU *at = NULL;
             blocks->len > 0 && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
            read_unit(&module, &unit);
        add_outcomes(&module);
        Probes *probes = g_new0(Probes, 1);
        *probes = (Probes){g_array_ref(blocks), g_array_ref(comparisons)};
        g_hash_table_replace(coverage->modules, g_strdup(path), probes);
    }
    dwarf_end(dwarf);
    elf_end(module.elf);
}

/* The number of the block's places up to the last one that is on the stack, or 0. */
static guint length_to_stack(const Block *block, GHashTable *on_stack) {
    guint length = block->places->len;
    while (length > 0 &&
           !g_hash_table_contains(
               on_stack, GUINT_TO_POINTER(g_array_index(block->places, guint, length - 1) + 1)))
        length--;
    return length;
}

/* The last time through a block that is on the stack, the run got only as far as the stack's line.
 */
static void mark_block(const Block *block, const CoverageCount *counts, GHashTable *on_stack,
                       guint8 *spectrum) {
    guint count = block->places ? counts[block->cell] : 0;
    guint cut = count ? length_to_stack(block, on_stack) : 0;
    guint whole = count - (cut > 0);
    for (guint i = 0; i < (whole ? block->places->len : cut); i++)
        spectrum[g_array_index(block->places, guint, i)] = true;
    if (!whole || !block->other_cell)
        return;
    spectrum[block->outcomes] = counts[block[1].cell] > 0;
    spectrum[block->outcomes + 1] =
        counts[block->other_cell] && (whole > counts[block[1].cell] || count == COVERAGE_MAX_COUNT);
}

static void mark_comparison(const Comparison *comparison, const CoverageCount *counts,
                            guint8 *spectrum) {
    for (guint i = 0; comparison->line && i < COVERAGE_EDGES; i++)
        spectrum[comparison->edges + i] = counts[comparison->cell] >> i & 1;
}

GBytes *coverage_map_spectrum(const CoverageMap *coverage, const ReplayOutcome *outcome) {
    g_autoptr(GHashTable) on_stack = g_hash_table_new(NULL, NULL);
    for (guint i = 0; outcome->failure && i < outcome->failure->frames->len; i++) {
        const Frame *frame = outcome->failure->frames->pdata[i];
        if (frame->own && frame->file)
            g_hash_table_add(on_stack, GUINT_TO_POINTER(coverage_map_number_of(
                                           coverage, frame->file, frame->line)));
    }
    guint8 *spectrum = g_malloc0(coverage->places->len + 1);
    FOR_EACH_ENTRY (path, const Probes, probes, coverage->modules) {
        GBytes *file = g_hash_table_lookup(outcome->observation->written, path);
        const CoverageCount *counts =
            file && g_bytes_get_size(file) == COVERAGE_SIZE ? g_bytes_get_data(file, NULL) : NULL;
        for (guint i = 0; counts && i < probes->blocks->len; i++)
            mark_block(&g_array_index(probes->blocks, Block, i), counts, on_stack, spectrum);
        for (guint i = 0; counts && i < probes->comparisons->len; i++)
            mark_comparison(&g_array_index(probes->comparisons, Comparison, i), counts, spectrum);
    }
    return g_bytes_new_take(spectrum, coverage->places->len);
}

bool coverage_map_goes_beyond(const CoverageMap *coverage, GBytes *first, GBytes *second) {
    const guint8 *longer = g_bytes_get_data(first, NULL);
    const guint8 *shorter = g_bytes_get_data(second, NULL);
    bool has_common = false;
    bool has_more = false;
    for (guint i = 0; i < coverage->places->len; i++) {
        if (g_array_index(coverage->places, Place, i).is_detail)
            continue;
        if (shorter[i] > longer[i])
            return false;
        has_common |= shorter[i];
        has_more |= longer[i] > shorter[i];
    }
    return has_common && has_more;
}
