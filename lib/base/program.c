#include "program.h"

#include "paths.h"
#include "stamp.h"
#include "sys.h"
#include "words.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#else
#define NATIVE_MACHINE EM_AARCH64
#endif

enum {
    MAX_SCRIPT_NESTING = 5, /* the kernel's limits */
    MAX_SCRIPT_LINE = 256,
};

static bool is_executable(int dir, const char *path) {
    return S_ISREG(stamp_of_path(dir, path, 0).mode) &&
           sys_call(SYS_faccessat, dir, path, X_OK) == 0;
}

static ProgramKind kind_of_elf(int fd, const Elf64_Ehdr *header) {
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != NATIVE_MACHINE)
        return PROGRAM_SEALED;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment = {0};
        if (sys_call(SYS_pread64, fd, &segment, sizeof segment,
                     header->e_phoff + i * sizeof segment) != sizeof segment)
            break;
        if (segment.p_type != PT_INTERP)
            continue;
        char loader[MAX_SCRIPT_LINE] = {0};
        sys_call(SYS_pread64, fd, loader, sizeof loader - 1, segment.p_offset);
        /* A loader in another place belongs to another glibc, which may be too old for us. */
        bool native = words_after(loader, "/lib") && words_after(path_name(loader), "ld-linux");
        return native ? PROGRAM_DYNAMIC : PROGRAM_SEALED;
    }
    return PROGRAM_SEALED;
}

static const char *interpreter_of(char *line) {
    char *start = line + strlen("#!");
    while (*start == ' ' || *start == '\t')
        start++;
    char *end = start;
    while (*end && !strchr(" \t\n", *end))
        end++;
    *end = '\0';
    return start;
}

ProgramKind program_kind(int dir, const char *path) {
    union {
        Elf64_Ehdr elf;
        char text[MAX_SCRIPT_LINE + 1];
    } head;
    for (int depth = 0; depth < MAX_SCRIPT_NESTING && is_executable(dir, path); depth++) {
        int fd = sys_open(dir, path, O_RDONLY);
        if (fd < 0)
            return PROGRAM_SEALED;
        memset(&head, 0, sizeof head);
        sys_call(SYS_pread64, fd, &head, MAX_SCRIPT_LINE, 0);
        ProgramKind kind = PROGRAM_DYNAMIC;
        if (memcmp(head.text, ELFMAG, SELFMAG) == 0)
            kind = stamp_of_fd(fd).mode & (S_ISUID | S_ISGID) ? PROGRAM_SEALED
                                                              : kind_of_elf(fd, &head.elf);
        sys_close(fd);
        if (!words_after(head.text, "#!"))
            return kind;
        path = interpreter_of(head.text);
        dir = AT_FDCWD;
    }
    return PROGRAM_MISSING;
}

bool program_find(const char *name, const char *search, char *found, size_t size) {
    if (strchr(name, '/'))
        search = "";
    for (const char *folder = search ? search : "/bin:/usr/bin"; folder;) {
        const char *colon = strchr(folder, ':');
        WordBuffer path = words_buffer(found, size);
        words_add_bytes(&path, folder, colon ? (size_t)(colon - folder) : strlen(folder));
        if (path.length > 0)
            words_add(&path, "/");
        words_add(&path, name);
        if (!path.overflow && is_executable(AT_FDCWD, found))
            return true;
        folder = colon ? colon + 1 : NULL;
    }
    return false;
}
