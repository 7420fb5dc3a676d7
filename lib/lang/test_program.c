#include "lang/test_program.h"

#include "base/failure_words.h"
#include "lang/report.h"

#include <elf.h>

/* The symbol table has each source's name, even without debugging information. */
static char *only_test_source(GBytes *program) {
    gsize size = 0;
    const char *start = program ? g_bytes_get_data(program, &size) : NULL;
    g_autofree char *found = NULL;
    for (const char *dot = start; dot && (dot = memmem(dot, size - (size_t)(dot - start), ".c", 2));
         dot++) {
        const char *end = memchr(dot, '\0', MIN(size - (size_t)(dot - start), sizeof ".cpp"));
        const char *name = dot;
        while (end && name > start &&
               (g_ascii_isalnum(name[-1]) || name[-1] == '_' || name[-1] == '-'))
            name--;
        if (!end || !path_has_extension(name, "c cc cpp cxx ") || !path_is_named_like_test(name))
            continue;
        if (found && strcmp(found, name) != 0)
            return NULL;
        string_replace(&found, g_strdup(name));
    }
    return g_steal_pointer(&found);
}

char *test_program_source(const TestOutput *output) {
    const GPtrArray *code = output->test_case->code;
    const Code *main = code && code->len > 0 ? code->pdata[0] : NULL;
    return main && main->kind == CODE_SCRIPT ? g_strdup(main->path)
                                             : only_test_source(output->program);
}

GBytes *test_program_loaded_part(GBytes *program) {
    gsize size = 0;
    const char *bytes = program ? g_bytes_get_data(program, &size) : NULL;
    Elf64_Ehdr header = {0};
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phoff > size ||
        header.e_phnum > (size - header.e_phoff) / sizeof(Elf64_Phdr))
        return program ? g_bytes_ref(program) : NULL;
    gsize end = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD)
            end = MAX(end, MIN(segment.p_offset + segment.p_filesz, size));
    }
    return g_bytes_new_from_bytes(program, 0, end);
}

/* Returns the function that has called exit, or NULL if that is main or a helper of the tests. A
 * return from main leaves no main on the stack. */
static const char *foreign_exit_caller(const GPtrArray *stack) {
    static GRegex *exits;
    static GRegex *mains;
    static GRegex *endings;
    const Frame *caller = NULL;
    const Frame *main = NULL;
    FOR_EACH (const Frame, frame, stack) {
        g_autofree char *name = g_utf8_make_valid(frame->function ?: "exit", -1);
        if (!caller && !text_matches(&exits, "(?:\\A|[_.:])[eE]xit(?:\\z|[_:(.])", name))
            caller = frame;
        if (!main && text_matches(&mains, "(?:\\A|\\.|::)main(?:\\z|\\(|::h)", name))
            main = frame;
    }
    if (!main || !caller || caller == main)
        return NULL;
    /* One source may hold the tests and the code under test, and then only the name is a hint. */
    if (!caller->file || g_strcmp0(caller->file, main->file) == 0) {
        g_autofree char *name = g_utf8_make_valid(caller->function, -1);
        return text_matches(&endings, "(?i)test|suite|finish|done|summar|report", name)
                   ? NULL
                   : caller->function;
    }
    return path_is_named_like_test(caller->file) ? NULL : caller->function;
}

void test_program_note_exit(TestReport *report, const GPtrArray *stack) {
    const char *caller = report->tally ? foreign_exit_caller(stack) : NULL;
    if (!caller)
        return;
    string_replace(&report->tally->exit_caller, g_utf8_make_valid(caller, -1));
    FOR_EACH (const TestResult, result, report->results)
        if (result->failure && result->failure->tally)
            string_replace(&result->failure->tally->exit_caller,
                           g_strdup(report->tally->exit_caller));
}
