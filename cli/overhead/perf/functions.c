#include "overhead/perf/functions.h"

#include <gelf.h>

typedef struct {
    uint64_t offset;
    uint64_t size;
    const char *name;
} Function;

struct Functions {
    GArray *all;
    GStringChunk *names;
};

/* The compiler's copies of a function, such as NAME.part.0 and NAME.cold, count as that. */
static const char *plain_name(Functions *functions, const char *symbol) {
    return g_string_chunk_insert_len(functions->names, symbol, (gssize)strcspn(symbol, ".@"));
}

static void add_symbols(Functions *functions, Elf *elf, Elf_Scn *table, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        GElf_Shdr code;
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0 || !name ||
            !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &code))
            continue;
        Function function = {symbol.st_value - code.sh_addr + code.sh_offset, symbol.st_size,
                             plain_name(functions, name)};
        g_array_append_val(functions->all, function);
    }
}

/* Of several names for one function, the last is the best known: `read`, not `__libc_read`. */
static int compare_functions(gconstpointer a, gconstpointer b) {
    const Function *left = a;
    const Function *right = b;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return (int)strlen(right->name) - (int)strlen(left->name);
}

Functions *functions_read(const char *path) {
    Functions *functions = g_new(Functions, 1);
    functions->all = g_array_new(FALSE, FALSE, sizeof(Function));
    functions->names = g_string_chunk_new(BUFSIZ);
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_symbols(functions, elf, section, &header);
    elf_end(elf);
    g_array_sort(functions->all, compare_functions);
    return functions;
}

void functions_free(Functions *functions) {
    g_array_unref(functions->all);
    g_string_chunk_free(functions->names);
    g_free(functions);
}

const char *functions_find(const Functions *functions, uint64_t offset) {
    const Function *all = (const Function *)functions->all->data;
    guint after = 0;
    for (guint end = functions->all->len; after < end;) {
        guint middle = after + (end - after) / 2;
        if (all[middle].offset <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 && offset - all[after - 1].offset < all[after - 1].size ? all[after - 1].name
                                                                             : NULL;
}
