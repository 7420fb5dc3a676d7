/* What afid knows about one programming language. docs/architecture.md tells how to add one.
 *
 * Only `name` and `names` are required. A member described in the plural is a word list
 * (base/str.h), in which each word is followed by a space: "cc cpp ". So no word can hold a space:
 * read_report must give a frame such as "main chunk" a name of one word. */
#pragma once

#include "lang/intent.h"
#include "lang/report.h"
#include "model/trace.h"

typedef enum {
    MARK_COMMENT,
    MARK_STRING,      /* has backslash escapes, and ends with its line at the latest */
    MARK_LONG_STRING, /* has escapes, and may span lines */
    MARK_RAW_STRING,  /* has no escapes, and may span lines */
    MARK_CHARACTER,   /* holds one character; without its closing mark, it is code */
} MarkKind;

/* How one kind of comment or string opens and closes. */
typedef struct {
    MarkKind kind;
    const char *open;
    const char *close;
} Mark;

/* clang-format off */
#define MARKS(...) ((const Mark[]){__VA_ARGS__, {0}})
#define SLASH_COMMENTS {MARK_COMMENT, "/*", "*/"}, {MARK_COMMENT, "//", "\n"}
#define HASH_COMMENTS {MARK_COMMENT, "#", "\n"}
#define QUOTED_STRINGS {MARK_STRING, "\"", "\""}, {MARK_STRING, "'", "'"}
#define STRINGS_AND_CHARACTERS {MARK_STRING, "\"", "\""}, {MARK_CHARACTER, "'", "'"}
/* clang-format on */

/* What a Rewrite takes back, so that a run shows whether a pass is owed to it. */
typedef enum {
    REWRITE_SWITCH,     /* switches a check or some code on again */
    REWRITE_EXIT,       /* gives a successful exit another status */
    REWRITE_QUICK_EXIT, /* has an exit run the handlers that it skips, such as the check for leaks
                         */
    REWRITE_CATCH_ALL,  /* has a handler of any error pass that error on */
    REWRITE_HANDLER,    /* the same for every handler */
} RewriteKind;

/* An edit for source_edits.h. It must leave each line where it is. */
typedef struct {
    RewriteKind kind;
    const char *regex;
    const char *replacement; /* as for g_regex_replace */
    const char *appendix;    /* is added at the end of the source; may be NULL */
} Rewrite;
#define REWRITES(...) ((const Rewrite[]){__VA_ARGS__, {0}})

/* What afid adds to a program when it repeats the recorded compiler calls. */
typedef enum {
    INSTRUMENT_NOTHING,
    INSTRUMENT_ADDRESSES,   /* AddressSanitizer */
    INSTRUMENT_BLOCKS,      /* counters of basic blocks, at the recorded level of optimisation */
    INSTRUMENT_COMPARISONS, /* those and the operands of comparisons, without optimisation */
} Instrumentation;

/* The files in which an interpreter keeps a project's scripts in compiled form. */
typedef struct {
    const char *folder; /* the name of the folders that hold them */
    /* Returns the path of the script that a file is the cache of, or NULL. */
    char *(*source_of)(const char *path);
    /* If the cache is valid for the script at `path`, which has the stamp `source`: makes it valid
     * for a copy that has the mtime `time`. */
    bool (*redate)(GByteArray *cache, const char *path, const Stamp *source, int64_t time);
} ModuleCache;

typedef struct Language {
    const char *name;        /* as bundles and the server spell it, in lower case */
    const KnownNames *names; /* of its compilers, interpreters and their files */

    /* Its files. */
    const char *extensions;          /* of sources that show a project to be in this language */
    const char *compiled_extensions; /* of sources that a compiler reads, other than headers */
    const char *unit_extensions;     /* of sources that no other source includes */
    const char *bytecode_extensions; /* of compiler outputs that the interpreter runs */
    const char *varying_extensions;  /* of outputs whose names depend on what the sources say */
    const char *archive_extensions;  /* of static libraries */
    /* Whether the runtime writes such a file for itself. It is then neither input nor output. */
    bool (*is_runtime_file)(const char *path);

    /* If one of its compiler_scripts makes scripts (source_maps.h). */
    const char *emitted_extensions;    /* of those outputs that the interpreter reads */
    const char *source_map_extensions; /* of source maps, and of the sources that they lead to */
    const char *options_variable;      /* from which the interpreter takes options */
    const char *source_map_option;     /* by which stacks name those sources */

    /* Its installations outside the system's folders. */
    const char *manager_folders; /* of version and package managers, as VARIABLE or VARIABLE/path */
    const char *package_stores;  /* in the same form: further folders of the user's packages */
    const char *store_names;     /* last parts of those folders that have no bin/ or lib/ */
    const char *package_caches;  /* hidden folders in its package_folders that tools write to */
    /* Follows the path of a repository of packages, wherever the user has put that. */
    const char *repository_mark;

    /* The reports of its runtime. If `errors`, which is the end of stderr, holds one, read_report
     * sets the failure's kind, title, detail and frames (model/failure.h), and returns true.
     * report.h has helpers. Each language is asked about every failure, so match only this
     * runtime's wording. */
    bool (*read_report)(const char *errors, Failure *failure);
    /* Corrects a failure by a signal, once a replay has added the stack that ptrace saw. */
    void (*read_with_stack)(Failure *failure);
    Pattern *syntax_error; /* the interpreter refuses a source, which is then no fault */
    Pattern *launch_error; /* the runtime cannot start the program */
    /* The first group of these two is what is missing: a name that a script has used, in an
     * exception's title and message; or a package or a header, in the output of a build or a run.
     */
    Pattern *missing_name;
    Pattern *missing_dependency;
    Pattern *child_error; /* an exception says that a child process has failed */
    /* These are not the message of an exit: reports of errors that the runtime has ignored, and all
     * of stderr up to the end of an exception that was logged, if more follows. */
    Pattern *ignored_errors;
    Pattern *logged_errors;
    Pattern *error_panics; /* a title or a function that shows that a panic prints an error value */
    Pattern *runtime_panics; /* titles of the panics that the runtime words, not the program */
    /* For a runtime that prints a panic's stack only on request. */
    int panic_status;               /* the exit status after a panic */
    const char *backtrace_variable; /* is set to 1 in a replay */
    const char *panic_function;     /* where gdb stops */
    /* If the failure is that of a missing module: the relative paths that could provide it. */
    GStrv (*missing_module_files)(const Failure *failure);

    /* The functions in a stack. function_names.c makes plain and steady names with these. */
    const char *frame_extensions; /* of the files whose frames are this language's */
    Pattern *generated_parts; /* such as a closure's number; a plain name lacks these and no more */
    Pattern *call_notes;      /* what the runtime adds about how the function was called */
    Pattern *mangled_symbols; /* native symbols that are this language's, whatever their file */
    void (*demangle)(char **name);   /* takes the place of symbol_drop_types */
    void (*drop_scope)(char **name); /* makes a plain name steady */
    Pattern *runtime_functions;      /* the plain names of its standard library */
    const char *main_functions;      /* the steady names of a program's entry */
    const char *top_level_names;     /* what read_report calls the code outside any function */
    /* Those of frame_extensions whose tests belong to a package, which is known by its folder. */
    const char *package_extensions;
    Pattern *own_import_path; /* a frame's file that may be the project's, after a module's name */
    Pattern *program_hash;    /* what its build tool adds to the name of a test program */

    /* The text of its sources, for lexer.h. */
    const Mark *marks; /* of its comments and strings; where several fit, the longest match wins */
    /* The length of the preprocessor directive that starts at `text`, or 0. */
    size_t (*directive_length)(const char *text, size_t size);
    const char *keywords;       /* the commonest, which the server's pages colour in any file */
    const char *exit_statement; /* a regex for ways to end the process other than exit() */
    bool has_indented_blocks;
    bool needs_semicolons;
    const char *variable_macro; /* what precedes NAME" where a source reads a build variable */

    /* The edits by which afid finds out what a fix does (source_edits.h). */
    const char *stop_statement; /* ends the process, and compiles before any other statement */
    const Rewrite *rewrites;
    const struct Language *extends; /* whose rewrites apply too */

    /* Its interpreter at work. A file with one of the loaded_extensions counts as code only if the
     * interpreter also looked up its status, its real path or its cache file. Otherwise it counts
     * as an input, which replays restore, so that no edit of it is a fix. */
    bool loads_by_plain_open;            /* it looks up none of those, so each such file is code */
    const char *module_cache_extensions; /* it reads such a file in place of an unchanged module */
    const ModuleCache *module_cache;     /* lets a replay use those files */
    bool runs_modules;                   /* without a script, it may run a test framework by name */
    bool paces_by_clock;                 /* it reads the steady clocks for its own scheduling */
    /* What the script of child->parent does about the failure of `child`. */
    Intent (*intent_of_script)(const Process *child);

    /* Its builds, as they are recorded. */
    const char *always_building_tools; /* they rebuild in any copy of the tree, so are no case */
    const char *cached_program_mark;   /* is in the paths of programs in a driver's cache */
    /* For a program whose failure no later build can give a verdict on: the reason. Else NULL. */
    const char *(*why_unjudged)(const char *program);
    /* Whether a file that `tool` uses during a build call is no input or output of that call. */
    bool (*is_outside_build)(const Process *tool, const char *path);
    /* For a compiler that reads all sources before it writes: the index of the path in `sources`
     * that `output` was made from, or -1. */
    int (*find_source)(const char *output, const GPtrArray *sources);
    /* With that: whether a file that the call has read is code that was compiled separately. */
    bool (*is_library)(const Process *call, const char *path);

    /* The flags that can change what the code does, for build_flags.h. */
    const char *flag_prefixes; /* of a compiler's */
    const char *split_flags;   /* those whose value may be the next word */
    const char *driver_flags;
    const char *driver_value_flags;

    /* Its builds, as they are repeated. */
    const char *build_variables;     /* fnmatch patterns of the variables that its tools read */
    const char *transient_variables; /* that have no meaning once the build has ended */
    const char *adapted_tools;       /* those whose calls go through the three functions below */
    /* Changes the words of a call. The array does not own them. */
    void (*adapt_call)(const char *tool, Instrumentation instrumentation, GPtrArray *words);
    /* Whether the call already has a sanitizer that excludes AddressSanitizer. A language that has
     * this function supports every Instrumentation. */
    bool (*has_sanitizer)(const GPtrArray *words);
    /* If two calls in one folder must be made as one: adds the earlier's sources to the later. */
    bool (*merge_calls)(const GPtrArray *earlier, GPtrArray *later);
} Language;

#define ROW(name) extern const Language name##_language;
#include "lang/languages/table.h"
#undef ROW

/* The table, which ends with NULL. */
extern const Language *const languages[];

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define FOR_EACH_LANGUAGE(language)                                                                \
    for (const Language *const *language##_row = languages, *language;                             \
         (language = *language##_row); language##_row++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each returns the first language whose `member` has the word, has the path's extension, or matches
 * the text; or NULL. */
#define LANGUAGE_WITH_WORD(member, word) language_with_word(offsetof(Language, member), word)
#define LANGUAGE_WITH_EXTENSION(member, path)                                                      \
    language_with_extension(offsetof(Language, member), path)
#define LANGUAGE_WITH_MATCH(member, text) language_with_match(offsetof(Language, member), text)
const Language *language_with_word(size_t member, const char *word);
const Language *language_with_extension(size_t member, const char *path);
const Language *language_with_match(size_t member, const char *text);

/* The language of an interpreter from tool_interpreter or Process; NULL if that is NULL. */
const Language *language_of_interpreter(const KnownNames *interpreter);

/* The language of a source, header or script, or NULL. */
const Language *language_of_file(const char *path);

/* The language that adapts the calls of this executable, or NULL. */
const Language *language_of_tool(const char *tool);

/* Whether the name is that of a source or header which a compiler reads. */
bool language_is_compiled_source(const char *path);

/* Whether the name is that of bytecode, which a build makes and an interpreter runs. */
bool language_is_bytecode(const char *path);

/* The language that has this name among its package_folders, or NULL. */
const Language *language_of_package_folder(const char *name);

/* Whether the path lies in one of any language's package_caches. A replay finds those empty. */
bool language_is_package_cache(const char *path);

/* Whether the path lies there, or any language's is_runtime_file says so. */
bool language_is_runtime_file(const char *path);

/* Whether any language's build_variables cover this name. */
bool language_builds_read_variable(const char *name);

/* Whether the folder holds one of any language's environment_marks. */
bool language_is_virtual_environment(const char *folder);

/* Whether any language keeps installed packages in a folder of this name. */
bool language_is_package_folder(const char *name);

/* The words of a word list, which may be NULL. */
GStrv language_split_words(const char *list);
