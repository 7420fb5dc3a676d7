#include "base/program.h"

#include "base/known_names.h"
#include "base/paths.h"
#include "base/stamp.h"
#include "base/str.h"
#include "base/sys.h"

#include <elf.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#define COMPAT_MACHINE EM_386
#else
#define NATIVE_MACHINE EM_AARCH64
#define COMPAT_MACHINE EM_ARM
#endif

enum {
    MAX_SCRIPT_NESTING = 5, /* the kernel's limit */
    MAX_LOADER = 256,
    MAX_SEGMENTS = 20, /* PT_INTERP and PT_NOTE come early */
    MAX_NOTES = 256,
};

static bool is_executable(int dir, const char *path) {
    return S_ISREG(stamp_of_path(dir, path, 0).mode) &&
           sys_call(SYS_faccessat, dir, path, X_OK) == 0;
}

/* Returns the kind that the segment's notes imply, or PROGRAM_DYNAMIC if they imply none. */
static ProgramKind kind_by_notes(int fd, const Elf64_Phdr *segment) {
    _Alignas(Elf64_Nhdr) char notes[MAX_NOTES + 1] = {0};
    long size =
        sys_call(SYS_pread64, fd, notes,
                 segment->p_filesz < MAX_NOTES ? segment->p_filesz : MAX_NOTES, segment->p_offset);
    for (long at = 0; at + (long)sizeof(Elf64_Nhdr) < size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        const char *owner = notes + at + sizeof *note;
        if (NAMES_WITH_WORD(elf_notes, owner, strlen(owner)))
            return PROGRAM_NO_PRELOAD;
        if (strcmp(owner, PROGRAM_WRAPPER_NOTE) == 0)
            return PROGRAM_WRAPPER;
        at += (long)sizeof *note + (note->n_namesz + 3L) / 4 * 4 + (note->n_descsz + 3L) / 4 * 4;
    }
    return PROGRAM_DYNAMIC;
}

static ProgramKind kind_by_loader(int fd, const Elf64_Ehdr *header, uint64_t offset) {
    char loader[MAX_LOADER] = {0};
    sys_call(SYS_pread64, fd, loader, sizeof loader - 1, offset);
    /* A loader outside /lib* belongs to another glibc, which may be too old for the preload
     * library. */
    if (header->e_machine == NATIVE_MACHINE && header->e_ident[EI_CLASS] == ELFCLASS64 &&
        str_after(loader, "/lib") && str_after(path_name(loader), "ld-linux"))
        return PROGRAM_DYNAMIC;
    return is_executable(AT_FDCWD, loader) ? PROGRAM_NO_PRELOAD : PROGRAM_MISSING;
}

static ProgramKind kind_of_32_bit_elf(int fd, const Elf64_Ehdr *native) {
    Elf32_Ehdr header;
    memcpy(&header, native, sizeof header);
    Elf32_Phdr segments[MAX_SEGMENTS] = {0};
    sys_call(SYS_pread64, fd, segments, sizeof segments, header.e_phoff);
    for (unsigned i = 0; i < header.e_phnum && i < MAX_SEGMENTS; i++)
        if (segments[i].p_type == PT_INTERP)
            return kind_by_loader(fd, native, segments[i].p_offset);
    return PROGRAM_NO_PRELOAD;
}

static ProgramKind kind_of_elf(int fd, const Elf64_Ehdr *header) {
    if ((stamp_of_fd(fd).mode & (S_ISUID | S_ISGID)) ||
        sys_call(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0 ||
        (header->e_machine != NATIVE_MACHINE && header->e_machine != COMPAT_MACHINE))
        return PROGRAM_UNWATCHABLE;
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return kind_of_32_bit_elf(fd, header);
    Elf64_Phdr segments[MAX_SEGMENTS] = {0};
    sys_call(SYS_pread64, fd, segments, sizeof segments, header->e_phoff);
    ProgramKind kind = PROGRAM_NO_PRELOAD;
    for (unsigned i = 0; i < header->e_phnum && i < MAX_SEGMENTS; i++) {
        ProgramKind noted =
            segments[i].p_type == PT_NOTE ? kind_by_notes(fd, &segments[i]) : PROGRAM_DYNAMIC;
        if (noted != PROGRAM_DYNAMIC)
            return noted;
        if (segments[i].p_type == PT_INTERP)
            kind = kind_by_loader(fd, header, segments[i].p_offset);
    }
    return kind;
}

static char *skip_blanks(char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static bool split_script_line(ScriptLine *line) {
    if (!str_after(line->text, "#!"))
        return false;
    char *end = strchr(line->text, '\n');
    end = end ? end : line->text + strlen(line->text);
    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    *end = '\0';
    char *at = skip_blanks(line->text + strlen("#!"));
    line->interpreter = at;
    while (*at && *at != ' ' && *at != '\t')
        at++;
    line->option = *at ? skip_blanks(at) : NULL;
    *at = '\0';
    return true;
}

/* Returns the open file, or a negative errno. */
static int read_head(int dir, const char *path, ScriptLine *line) {
    int fd = sys_open(dir, path, O_RDONLY);
    memset(line->text, 0, sizeof line->text);
    if (fd >= 0)
        sys_call(SYS_pread64, fd, line->text, PROGRAM_SCRIPT_LINE, 0);
    return fd;
}

bool program_read_script_line(const char *path, ScriptLine *line) {
    sys_close(read_head(AT_FDCWD, path, line));
    return split_script_line(line);
}

ProgramKind program_kind(int dir, const char *path) {
    ScriptLine head;
    for (int depth = 0; depth < MAX_SCRIPT_NESTING && is_executable(dir, path); depth++) {
        int fd = read_head(dir, path, &head);
        if (fd < 0)
            return PROGRAM_UNWATCHABLE;
        Elf64_Ehdr elf;
        memcpy(&elf, head.text, sizeof elf);
        ProgramKind kind =
            memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 ? kind_of_elf(fd, &elf) : PROGRAM_DYNAMIC;
        sys_close(fd);
        if (!split_script_line(&head))
            return kind;
        path = head.interpreter;
        dir = AT_FDCWD;
    }
    return PROGRAM_MISSING;
}

bool program_find(const char *name, const char *search, char *found, size_t size) {
    if (strchr(name, '/'))
        search = "";
    for (const char *folder = search ? search : "/bin:/usr/bin"; folder;) {
        const char *colon = strchr(folder, ':');
        StrBuffer path = str_buffer(found, size);
        str_add_bytes(&path, folder, colon ? (size_t)(colon - folder) : strlen(folder));
        if (path.length > 0)
            str_add(&path, "/");
        str_add(&path, name);
        if (!path.overflow && is_executable(AT_FDCWD, found))
            return true;
        folder = colon ? colon + 1 : NULL;
    }
    return false;
}

bool program_is_installed(const char *path, const char *search) {
    if (path[0] != '/' || path_is_system(path))
        return path[0] == '/';
    size_t length = (size_t)(path_name(path) - path) - 1;
    for (const char *folder = search; folder;) {
        const char *colon = strchr(folder, ':');
        size_t size = colon ? (size_t)(colon - folder) : strlen(folder);
        if (size >= length && size <= length + 1 && memcmp(folder, path, size) == 0) {
            char directory[PATH_MAX] = "";
            sys_call(SYS_getcwd, directory, sizeof directory);
            return !path_below(path, directory);
        }
        folder = colon ? colon + 1 : NULL;
    }
    return false;
}
