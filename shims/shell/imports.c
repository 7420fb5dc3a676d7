/* Redirects the main program's calls to a library function, by rewriting the slots (in the GOT)
 * where the loader has put that function's address. Both x86-64 and AArch64 use relocations with
 * addends. */
#include "shell.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *name;
    void *replacement;
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t relro_start; /* what the loader has made read-only */
    uintptr_t relro_end;
} Program;

static uintptr_t page_of(uintptr_t address) {
    return address & ~((uintptr_t)getpagesize() - 1);
}

static uintptr_t dynamic_value(const Program *program, Elf64_Sxword tag) {
    const Elf64_Dyn *entry = program->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void rewrite(const Program *program, uintptr_t slot) {
    void *page = (void *)page_of(slot);
    bool is_read_only = slot >= program->relro_start && slot < program->relro_end;
    if (is_read_only && mprotect(page, (size_t)getpagesize(), PROT_READ | PROT_WRITE) < 0)
        return;
    *(void **)slot = program->replacement;
    if (is_read_only)
        mprotect(page, (size_t)getpagesize(), PROT_READ);
}

/* glibc has made the addresses in the dynamic section absolute. */
static void search(const Program *program, Elf64_Sxword table_tag, Elf64_Sxword size_tag) {
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_value(program, table_tag);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(program, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(program, DT_STRTAB);
    size_t count = table && symbols && names ? dynamic_value(program, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, program->name) == 0)
            rewrite(program, program->base + table[i].r_offset);
}

/* The main program comes first. */
static int visit_first(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Program *program = context;
    program->base = object->dlpi_addr;
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_DYNAMIC)
            program->dynamic = (const Elf64_Dyn *)(program->base + part->p_vaddr);
        if (part->p_type != PT_GNU_RELRO)
            continue;
        program->relro_start = page_of(program->base + part->p_vaddr);
        program->relro_end = page_of(program->base + part->p_vaddr + part->p_memsz);
    }
    return 1;
}

void imports_redirect(const char *name, void *replacement) {
    Program program = {.name = name, .replacement = replacement};
    dl_iterate_phdr(visit_first, &program);
    if (!program.dynamic)
        return;
    search(&program, DT_JMPREL, DT_PLTRELSZ);
    search(&program, DT_RELA, DT_RELASZ);
}
