/* Writes a bundle's problem statement: the report that somebody could file who has seen the first
 * case fail, and does not know the fix.
 *
 * So it reads nothing that was made with knowledge of the fix: no patch, response, note, evidence,
 * ranking or commit message. */
#include "share/bundle/instance.h"

#include <sys/wait.h>

enum {
    MAX_LINE = 1000, /* bytes, like the next three */
    MAX_OUTPUT = 8000,
    MAX_PREVIEW = 2000,
    MAX_HEX_PREVIEW = 64,
    MAX_ITEMS = 30, /* of one list */
    MAX_PREVIEWS = 5,
    MAX_SEARCHED = 4 << 20, /* bytes of sources */
    MAX_SEARCHES = 1000,    /* for names of files in those */
};

typedef struct {
    const Bundle *bundle;
    const Case *run;
    const Failure *failure;
    GString *text;
} Statement;

static void add_line(GString *text, const char *label, const char *value) {
    if (value && *value)
        g_string_append_printf(text, "%s%.*s%s\n", label, MAX_LINE, value,
                               strlen(value) > MAX_LINE ? " [...]" : "");
}

static void add_list(GString *text, const char *title, const GPtrArray *items) {
    if (items->len > 0)
        g_string_append_printf(text, "\n%s:\n", title);
    FOR_EACH (const char, item, items)
        if (item_index < MAX_ITEMS)
            add_line(text, "    ", item);
    if (items->len > MAX_ITEMS)
        g_string_append_printf(text, "    [and %u more]\n", items->len - MAX_ITEMS);
}

static void end_line(GString *text) {
    if (text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

static void add_output(GString *text, const char *title, const char *output) {
    size_t length = output ? strlen(output) : 0;
    if (length == 0)
        return;
    g_string_append_printf(text, "\n%s:\n%s%s", title, length > MAX_OUTPUT ? "[...]" : "",
                           output + length - MIN(length, MAX_OUTPUT));
    end_line(text);
}

/* Shows the start of a blob: as text, or else in hexadecimal. `content` may be NULL. */
static void add_content(const Statement *statement, const char *title, const char *content) {
    g_autoptr(GBytes) bytes = bundle_blob(statement->bundle, content);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size == 0)
        return;
    const char *end = NULL;
    g_utf8_validate_len(data, MIN(size, MAX_PREVIEW + 4), &end); /* 4: a character may be cut */
    bool is_text = (gsize)(end - data) >= MIN(size, MAX_PREVIEW);
    gsize shown = is_text ? (gsize)(end - data) : MIN(size, MAX_HEX_PREVIEW);
    g_string_append_printf(statement->text, "\n%.*s%s:\n", MAX_LINE, title,
                           is_text ? "" : ", in hexadecimal");
    if (is_text)
        g_string_append_len(statement->text, data, (gssize)shown);
    for (gsize i = 0; !is_text && i < shown; i++)
        g_string_append_printf(statement->text, "%s%02x", i ? " " : "", (guchar)data[i]);
    end_line(statement->text);
    if (shown < size)
        g_string_append_printf(statement->text, "[and %zu more bytes]\n", size - shown);
}

static const char *shown_path(const Statement *statement, const char *path) {
    const char *relative = path_below(path, statement->bundle->manifest->folder);
    return !relative ? path : *relative ? relative : ".";
}

static char *ending_of(const Failure *failure) {
    int status = (int)(failure->status & 0xffff);
    if (failure->kind == KIND_HANG)
        return g_strdup("did not end");
    if (!WIFSIGNALED(status))
        return g_strdup_printf("exit status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? g_strdup_printf("killed by SIG%s", name)
                : g_strdup_printf("killed by signal %d", WTERMSIG(status));
}

static void add_command(const Statement *statement) {
    const Manifest *manifest = statement->bundle->manifest;
    const Case *run = statement->run;
    g_autofree char *command = text_command(run->argv);
    g_autofree char *ending = ending_of(statement->failure);
    add_line(statement->text, "\nCommand: ", command);
    if (strcmp(run->cwd, manifest->folder) != 0)
        add_line(statement->text, "In the folder: ", shown_path(statement, run->cwd));
    add_line(statement->text, "Result: ", ending);
    add_line(statement->text, "Detail: ", statement->failure->detail);
    if (manifest->steadiness)
        g_string_append_printf(statement->text, "It fails in %" PRId64 " of %" PRId64 " runs.\n",
                               manifest->steadiness->failures, manifest->steadiness->runs);
    add_list(statement->text, "Failing tests", statement->failure->tests);
}

/* An export has already cut the variables down to those that the failure needs. */
static void add_variables(const Statement *statement) {
    g_autoptr(GPtrArray) variables = strings_new();
    strings_add_all(variables, statement->run->variables);
    FOR_EACH (const char, name, statement->run->withheld)
        g_ptr_array_add(variables, g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL));
    add_list(statement->text, "Variables", variables);
}

/* Returns what the developer has written or seen: the command, its output, and the buggy sources.
 */
static GBytes *known_text(const Statement *statement, GError **error) {
    const Failure *failure = statement->failure;
    g_autoptr(History) history = bundle_history(statement->bundle, HISTORY_READ, error);
    g_autoptr(Tree) tree =
        history ? history_tree(history, statement->bundle->manifest->buggy, error) : NULL;
    if (!tree)
        return NULL;
    GString *text = g_string_new(NULL);
    const char *const printed[] = {failure->detail, failure->errors, failure->output};
    for (size_t i = 0; i < G_N_ELEMENTS(printed); i++)
        g_string_append(text, printed[i] ? printed[i] : "");
    FOR_EACH (const char, argument, statement->run->argv)
        g_string_append(text, argument);
    FOR_EACH (const char, variable, statement->run->variables)
        g_string_append(text, variable);
    g_autoptr(GPtrArray) paths = table_sorted_keys(tree);
    for (guint i = 0; i < paths->len && text->len < MAX_SEARCHED && !*error; i++) {
        g_autoptr(GBytes) source = history_file(history, tree, paths->pdata[i], error);
        if (source)
            g_string_append_len(text, g_bytes_get_data(source, NULL),
                                (gssize)MIN(g_bytes_get_size(source), MAX_SEARCHED));
    }
    return g_string_free_to_bytes(text);
}

/* Returns the files that the failing run has read or has missed, with the one read last first. An
 * input that a replay has added is left out, since it may be one that only the fix asks for. */
static GPtrArray *used_files(const Case *run) {
    GPtrArray *inputs = g_ptr_array_new();
    FOR_EACH (Input, input, run->inputs) {
        bool is_last = g_strcmp0(input->path, run->last_input) == 0;
        bool is_used = input->type == INPUT_ABSENT ? input->use != USE_NEARBY
                                                   : input->content && input->use == USE_READ;
        if (is_used && !path_is_system(input->path) && (!input->added || is_last))
            g_ptr_array_insert(inputs, is_last ? 0 : -1, input);
    }
    return inputs;
}

/* An interpreter or a test runner reads and looks for many files of its own. So for those a file
 * counts only if its name is in known_text. */
static bool drop_runtime_files(const Statement *statement, GPtrArray *inputs, GError **error) {
    const Code *main = statement->run->code->pdata[0];
    if (main->kind == CODE_BINARY || inputs->len == 0)
        return true;
    g_autoptr(GBytes) known = known_text(statement, error);
    g_ptr_array_set_size(inputs, (int)MIN(inputs->len, MAX_SEARCHES));
    for (guint i = inputs->len; !*error && i-- > 0;)
        if (!bytes_contain(known, path_name(((const Input *)inputs->pdata[i])->path)))
            g_ptr_array_remove_index(inputs, i);
    return !*error;
}

static void add_files(const Statement *statement, const GPtrArray *inputs) {
    g_autoptr(GPtrArray) missing = strings_new();
    g_autoptr(GPtrArray) present = strings_new();
    FOR_EACH (const Input, input, inputs) {
        const char *path = shown_path(statement, input->path);
        if (input->type == INPUT_ABSENT)
            g_ptr_array_add(missing, g_strdup(path));
        else
            g_ptr_array_add(present, g_strdup_printf("%s (%" PRId64 " byte%s)", path, input->size,
                                                     text_plural(input->size)));
    }
    add_list(statement->text, "Files that it looks for, and that do not exist", missing);
    add_list(statement->text, "Files that it reads", present);
    int previews = 0;
    FOR_EACH (const Input, input, inputs) {
        g_autofree char *title =
            g_strconcat("Content of ", shown_path(statement, input->path), NULL);
        if (input->content && previews++ < MAX_PREVIEWS)
            add_content(statement, title, input->content);
    }
}

static void add_stack(const Statement *statement) {
    g_autoptr(GPtrArray) lines = strings_new();
    FOR_EACH (const Frame, frame, statement->failure->frames) {
        GString *line = g_string_new(frame->function ? frame->function : "?");
        if (frame->file)
            g_string_append_printf(line, " at %s", frame->file);
        if (frame->line > 0)
            g_string_append_printf(line, ":%" PRId64, frame->line);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    add_list(statement->text, "Stack", lines);
}

char *bundle_problem_statement(const Bundle *bundle, GError **error) {
    const Case *run = ((const BundleCase *)bundle->suite->cases->pdata[0])->test_case;
    g_autoptr(GString) text = g_string_new(NULL);
    Statement statement = {bundle, run, bundle->manifest->failure, text};
    g_autoptr(GPtrArray) inputs = used_files(run);
    if (!drop_runtime_files(&statement, inputs, error))
        return NULL;
    add_line(text, "", bundle->manifest->summary);
    add_command(&statement);
    add_variables(&statement);
    add_files(&statement, inputs);
    add_content(&statement, "Standard input", run->stdin_content);
    add_content(&statement, "Typed input", run->typed);
    add_content(&statement, "Received from the network",
                run->network ? run->network->received : NULL);
    add_stack(&statement);
    add_content(&statement, "Expected output", run->expected);
    add_output(text, "Standard output", statement.failure->output);
    add_output(text, "Standard error", statement.failure->errors);
    return g_utf8_make_valid(text->str, (gssize)text->len);
}
