#include "model/case.h"

#include "util/holes.h"

#include <sys/resource.h>

static const char *const input_type_names[] = {"absent",  "file",    "folder",
                                               "symlink", "special", NULL};
static const char *const input_use_names[] = {"nearby", "probed", "changed", "read", NULL};
static const char *const role_names[] = {"takes-input", "takes-nothing", "test", NULL};
const char *const code_kind_names[] = {"binary", "bytecode", "script", NULL};
const char *const stdin_kind_names[] = {"empty", "closed", "file", "pipe", "terminal", NULL};

DEFINE_RECORD(Input, input, FIELD(Input, path, PATH),
              FIELD_OF(Input, type, CHOICE, input_type_names),
              FIELD_OF(Input, use, CHOICE, input_use_names), FIELD(Input, mode, NUMBER),
              FIELD(Input, size, NUMBER), FIELD(Input, mtime, NUMBER), FIELD(Input, content, TEXT),
              FIELD(Input, holes, NUMBERS), FIELD(Input, target, TEXT), FIELD(Input, listed, FLAG),
              FIELD(Input, entries, TEXTS), FIELD(Input, added, FLAG), FIELD(Input, secret, FLAG));

DEFINE_RECORD(Code, code, FIELD(Code, path, PATH), FIELD_OF(Code, kind, CHOICE, code_kind_names),
              FIELD(Code, mode, NUMBER), FIELD(Code, content, TEXT), FIELD(Code, version, TEXT),
              FIELD(Code, modified, NUMBER), FIELD(Code, artifact, NUMBER),
              FIELD(Code, place, TEXT), FIELD(Code, was_input, FLAG));

DEFINE_RECORD(Turn, turn, FIELD(Turn, prompt, TEXT), FIELD(Turn, size, NUMBER),
              FIELD(Turn, raw, FLAG), FIELD(Turn, hidden, FLAG));

DEFINE_RECORD(Case, case, FIELD(Case, version, NUMBER), FIELD(Case, program, NAME),
              FIELD(Case, name, TEXT), FIELD(Case, argv, TEXTS), FIELD(Case, variables, TEXTS),
              FIELD(Case, withheld, TEXTS), FIELD(Case, fingerprints, TEXTS),
              FIELD(Case, cwd, PATH), FIELD(Case, umask, NUMBER), FIELD(Case, limits, NUMBERS),
              FIELD_OF(Case, stdin_kind, CHOICE, stdin_kind_names),
              FIELD(Case, stdin_content, TEXT), FIELD(Case, stdin_size, NUMBER),
              FIELD(Case, stdin_path, TEXT), FIELD(Case, terminals, NUMBER),
              FIELD(Case, rows, NUMBER), FIELD(Case, columns, NUMBER),
              FIELD_OF(Case, dialogue, RECORDS, &turn_schema),
              FIELD_AS(Case, time_to_end, "aftermath", NUMBER), FIELD(Case, typed, TEXT),
              FIELD(Case, expected, TEXT), FIELD(Case, expected_name, TEXT),
              FIELD(Case, script_extensions, TEXT), FIELD(Case, config_files, TEXT),
              FIELD(Case, follows_build, FLAG), FIELD(Case, tentative, FLAG),
              FIELD_OF(Case, inputs, RECORDS, &input_schema),
              FIELD_OF(Case, code, RECORDS, &code_schema), FIELD(Case, toolchains, TEXTS),
              FIELD(Case, last_input, TEXT), FIELD(Case, last_input_consumed, FLAG),
              FIELD(Case, by_test_runner, FLAG), FIELD(Case, framework, TEXT),
              FIELD(Case, runs_only_its_tests, FLAG), FIELD(Case, duration, NUMBER),
              FIELD_OF(Case, failure, RECORD, &failure_schema), FIELD(Case, gaps, TEXTS),
              FIELD(Case, stand_ins, TEXTS), FIELD_OF(Case, ambient, RECORD, &ambient_schema),
              FIELD_OF(Case, network, RECORD, &network_schema), FIELD(Case, refusal, TEXT),
              FIELD_OF(Case, role, CHOICE, role_names), FIELD(Case, fail_pattern, TEXT),
              FIELD(Case, pass_pattern, TEXT), FIELD(Case, seed, TEXT),
              FIELD(Case, needs_failed_test, FLAG), FIELD(Case, printed, TEXT),
              FIELD(Case, naming, NUMBER));

bool case_check(const Case *test_case, GError **error) {
    if (test_case->version > CASE_VERSION) {
        error_set(error, AFID_ERROR_NEWER, 0,
                  "the case has format version %" PRId64 ", and this afid reads up to %d",
                  test_case->version, CASE_VERSION);
        return false;
    }
    if (!test_case->failure || test_case->code->len == 0 || test_case->argv->len == 0)
        return FAIL_DAMAGED(error, "the case has no command, code or failure");
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->size < 0 || !holes_are_valid(input->holes) ||
            (input->type == INPUT_SYMLINK && !input->target))
            return FAIL_DAMAGED(error, "the case's input %s is not valid", input->path);
    FOR_EACH (const Turn, turn, test_case->dialogue)
        if (turn->size < 0 || turn->size > G_MAXINT32)
            return FAIL_DAMAGED(error, "the case's dialogue is not valid");
    if (test_case->network && !network_is_valid(test_case->network))
        return FAIL_DAMAGED(error, "the case's network input is not valid");
    return true;
}

const char *case_program(const Case *test_case) {
    const Code *main = test_case->code->pdata[0];
    return test_case->name ? test_case->name : main->place ? main->place : main->path;
}

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? (gssize)strlen(text) + 1 : 1);
}

/* Whether the variable differs between terminals or commands, and means nothing to a program. */
static bool is_volatile(const char *entry) {
    static const char *const prefixes[] = {"SSH_",      "TMUX",    "XDG_SESSION", "GNOME_TERMINAL",
                                           "KONSOLE_",  "VSCODE_", "WINDOW",      "KITTY_",
                                           "STARSHIP_", "ATUIN_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(entry, prefixes[i]))
            return true;
    return word_list_has("_ OLDPWD SHLVL STY GPG_TTY MAKEFLAGS MFLAGS TERM_SESSION_ID ", entry,
                         strcspn(entry, "="));
}

/* Ports, and how the bytes were split up, differ from run to run and are left out. */
static void add_network(GHashTable *facts, const Network *network) {
    if (network->received)
        g_hash_table_add(facts, g_strconcat("\nreceived ", network->received, NULL));
    FOR_EACH (const Connection, connection, network->connections)
        g_hash_table_add(facts, g_strdup_printf("\nconnection %u %" PRId64 " %" PRId64,
                                                connection->size ? connection_index : 0,
                                                connection->size, connection->error));
    FOR_EACH (const Lookup, lookup, network->lookups)
        if (lookup->error)
            g_hash_table_add(facts, g_strconcat("\nunknown ", lookup->name, NULL));
}

/* A temporary program is in another folder in each run, and so are the files that it is told to
 * write beside itself. */
static void add_command(GChecksum *sum, const Case *test_case) {
    const Code *main = test_case->code->len > 0 ? test_case->code->pdata[0] : NULL;
    g_autofree char *folder = main && main->place && strstr(main->place, "/" TEMPORARY_FOLDER "/")
                                  ? g_path_get_dirname(main->path)
                                  : NULL;
    FOR_EACH (const char, argument, test_case->argv) {
        g_autoptr(GString) steady = g_string_new(argument);
        if (folder)
            g_string_replace(steady, folder, TEMPORARY_FOLDER, 0);
        add_text(sum, steady->str);
    }
    add_text(sum, test_case->cwd);
}

const char *case_former_input(const Case *test_case, const char *root, const GPtrArray *paths) {
    FOR_EACH (const Code, code, test_case->code) {
        const char *relative = code->was_input ? path_below(code->path, root) : NULL;
        if (relative && strings_contain(paths, relative))
            return relative;
    }
    return NULL;
}

char *case_key(const Case *test_case) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_command(sum, test_case);
    add_text(sum, test_case->stdin_content);
    add_text(sum, test_case->typed);
    add_text(sum, test_case->expected);
    add_text(sum, test_case->refusal ? "refused" : "");
    g_checksum_update(sum, (const guchar *)&test_case->umask, sizeof test_case->umask);
    g_checksum_update(sum, (const guchar *)test_case->limits->data,
                      (gssize)(test_case->limits->len * sizeof(int64_t)));

    g_autoptr(GHashTable) facts = table_new(NULL);
    FOR_EACH (const char, entry, test_case->variables)
        if (!is_volatile(entry))
            set_add(facts, entry);
    FOR_EACH (const Input, input, test_case->inputs) {
        if (input->added || input->use == USE_NEARBY || input->use == USE_CHANGED)
            continue;
        g_hash_table_add(facts, g_strdup_printf("%s\n%d %s", input->path, input->type,
                                                input->content  ? input->content
                                                : input->target ? input->target
                                                                : ""));
        FOR_EACH (const char, name, input->entries)
            g_hash_table_add(facts, g_build_filename(input->path, name, NULL));
    }
    if (test_case->network)
        add_network(facts, test_case->network);
    g_autoptr(GPtrArray) sorted = table_sorted_keys(facts);
    FOR_EACH (const char, fact, sorted)
        add_text(sum, fact);
    return g_strdup(g_checksum_get_string(sum));
}

char *case_command_key(const Case *test_case) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_command(sum, test_case);
    return g_strdup(g_checksum_get_string(sum));
}

static GHashTable *steady_inputs(const Case *test_case) {
    GHashTable *facts = table_new(NULL);
    FOR_EACH (const char, entry, test_case->variables)
        /* Meson picks that value at random for each run. */
        if (!is_volatile(entry) && !g_str_has_prefix(entry, "MALLOC_PERTURB_="))
            set_add(facts, entry);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->type == INPUT_FILE && input->use == USE_READ)
            g_hash_table_add(facts, g_strconcat(input->path, "\n", input->content, NULL));
    return facts;
}

bool case_repeats_inputs(const Case *later, const Case *earlier) {
    g_autoptr(GHashTable) now = steady_inputs(later);
    g_autoptr(GHashTable) before = steady_inputs(earlier);
    FOR_EACH_ENTRY (fact, void, value, now)
        if (!g_hash_table_contains(before, fact))
            return false;
    return g_strcmp0(later->stdin_content, earlier->stdin_content) == 0;
}

void case_each_content(Case *test_case, ContentVisit visit, void *context) {
    const Content others[] = {
        {&test_case->stdin_content, "its stdin", &test_case->stdin_size, false, NULL},
        {&test_case->typed, "what was typed", NULL, true, NULL},
        {&test_case->expected, "its expected output", NULL, false, NULL},
        {test_case->ambient ? &test_case->ambient->values : NULL, "its times and random bytes",
         NULL, true, NULL},
        {test_case->ambient ? &test_case->ambient->zone : NULL, "its time zone", NULL, true, NULL},
        {test_case->network ? &test_case->network->received : NULL, "its network input", NULL, true,
         NULL},
        {test_case->network ? &test_case->network->steps : NULL, "the order of its network input",
         NULL, true, NULL},
    };
    FOR_EACH (Input, input, test_case->inputs)
        if (input->content)
            visit(&(Content){&input->content, input->path, &input->size, false, input}, context);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i].slot && *others[i].slot)
            visit(&others[i], context);
}

const char *case_content_origin(const Case *test_case, const Content *content) {
    return content->input                               ? content->input->path
           : content->slot == &test_case->stdin_content ? test_case->stdin_path
           : test_case->ambient && content->slot == &test_case->ambient->zone ? AMBIENT_ZONE_FILE
                                                                              : NULL;
}

void case_refuse_streams(Case *test_case, const char *problem) {
    bool has_stream =
        test_case->stdin_size + case_typed_size(test_case) + network_size(test_case->network) > 0;
    if (problem && has_stream && !test_case->refusal)
        test_case->refusal = g_strconcat("its input was not stored, because of ", problem, NULL);
}

void case_add_inputs(Case *test_case, const GPtrArray *inputs) {
    g_autoptr(GHashTable) numbers = table_new(NULL);
    FOR_EACH (const Input, input, test_case->inputs)
        g_hash_table_replace(numbers, g_strdup(input->path), GUINT_TO_POINTER(input_index + 1));
    FOR_EACH (const Input, input, inputs) {
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, input->path));
        if (number == 0) {
            g_ptr_array_add(test_case->inputs, NULL);
            number = test_case->inputs->len;
            g_hash_table_replace(numbers, g_strdup(input->path), GUINT_TO_POINTER(number));
        }
        input_free(test_case->inputs->pdata[number - 1]);
        test_case->inputs->pdata[number - 1] = record_copy(&input_schema, input);
        test_case->version = input->holes->len > 0 ? CASE_VERSION : test_case->version;
    }
}

void case_add_limit_lines(GString *script, const Case *test_case, const char *prefix) {
    static const struct {
        guint resource;
        char letter;
        int unit;
    } known[] = {{RLIMIT_STACK, 's', 1024},
                 {RLIMIT_AS, 'v', 1024},
                 {RLIMIT_DATA, 'd', 1024},
                 {RLIMIT_FSIZE, 'f', 512},
                 {RLIMIT_NOFILE, 'n', 1}};
    const GArray *limits = test_case->limits;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        guint index = 2 * known[i].resource;
        int64_t limit = index < limits->len ? g_array_index(limits, int64_t, index) : -1;
        if (limit >= 0)
            g_string_append_printf(script, "%s%c %" PRId64 "\n", prefix, known[i].letter,
                                   limit / known[i].unit);
    }
}

int64_t case_typed_size(const Case *test_case) {
    int64_t size = 0;
    FOR_EACH (const Turn, turn, test_case->dialogue)
        size += turn->size;
    return size;
}

int64_t case_size(const Case *test_case) {
    int64_t size =
        test_case->stdin_size + case_typed_size(test_case) + network_size(test_case->network);
    FOR_EACH (const Input, input, test_case->inputs)
        size += input->content && input->use != USE_NEARBY ? input->size : 0;
    return size;
}

Input *code_as_input(const Code *code) {
    Input *input = input_new();
    input->path = g_strdup(code->path);
    input->type = INPUT_FILE;
    input->use = USE_READ;
    input->mode = code->mode;
    input->content = g_strdup(code->content);
    return input;
}
