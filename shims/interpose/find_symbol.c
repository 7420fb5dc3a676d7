#include "find_symbol.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    OBSOLETE_VERSION = 0x8000,
    GNU_HASH_START = 5381,
};

/* What a library's dynamic section points to. Each may be NULL. */
typedef struct {
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Versym *versions;
    const uint32_t *gnu_hash;
    const uint32_t *old_hash;
} Tables;

static Tables tables_of(const struct link_map *library) {
    Tables tables = {0};
    for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the library's address, unless the section is read-only. */
        Elf64_Addr value = entry->d_un.d_ptr;
        const void *table = (void *)(value < library->l_addr ? value + library->l_addr : value);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            tables.old_hash = table;
    }
    return tables;
}

static bool defines(const Tables *tables, uint32_t index, const char *name) {
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF &&
           !(tables->versions && (tables->versions[index] & OBSOLETE_VERSION)) &&
           strcmp(tables->names + symbol->st_name, name) == 0;
}

/* The table has four counts, a Bloom filter, the buckets, and a hash for each symbol from `first`
 * on, whose lowest bit marks the end of a bucket. */
static const Elf64_Sym *search_gnu_hash(const Tables *tables, const char *name) {
    uint32_t hash = GNU_HASH_START;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    uint32_t bucket_count = tables->gnu_hash[0];
    uint32_t first = tables->gnu_hash[1];
    const uint32_t *buckets = tables->gnu_hash + 4 + 2 * (size_t)tables->gnu_hash[2];
    const uint32_t *hashes = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index > 0; index++) {
        uint32_t found = hashes[index - first];
        if ((found | 1) == (hash | 1) && defines(tables, index, name))
            return &tables->symbols[index];
        if (found & 1)
            break;
    }
    return NULL;
}

/* Few libraries have only the older table, whose second word is the number of symbols. */
static const Elf64_Sym *search_all(const Tables *tables, const char *name) {
    for (uint32_t index = 0; tables->old_hash && index < tables->old_hash[1]; index++)
        if (defines(tables, index, name))
            return &tables->symbols[index];
    return NULL;
}

static void *find_in(const struct link_map *library, const char *name) {
    Tables tables = tables_of(library);
    const Elf64_Sym *symbol = !tables.symbols || !tables.names ? NULL
                              : tables.gnu_hash                ? search_gnu_hash(&tables, name)
                                                               : search_all(&tables, name);
    if (!symbol)
        return NULL;
    void *address = (void *)(library->l_addr + symbol->st_value);
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
               ? ((void *(*)(unsigned long))address)(getauxval(AT_HWCAP))
               : address;
}

static const struct link_map *next_library(void) {
    const struct link_map *library = _r_debug.r_map;
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    return library ? library->l_next : NULL;
}

void *find_next_symbol(const char *name) {
    void *address = NULL;
    for (const struct link_map *library = next_library(); library && !address;
         library = library->l_next)
        address = find_in(library, name);
    return address;
}

void *find_libc_symbol(const char *name) {
    for (const struct link_map *library = next_library(); library; library = library->l_next)
        if (find_in(library, "gnu_get_libc_version"))
            return find_in(library, name);
    return NULL;
}
