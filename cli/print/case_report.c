/* A case as `afid show` prints it. */
#include "print/fault_report.h"

#include "print/output.h"
#include "store/blobs.h"

enum {
    MAX_INPUTS = 12,
    MAX_CONNECTIONS = 4,
    MAX_PREVIEW = 240,
};

static const char *shown_path(const Case *test_case, const char *path) {
    const char *below = path_below(path, test_case->cwd);
    return !below ? path : *below ? below : ".";
}

static void print_preview(const char *data, size_t size) {
    if (size == 0 || size > MAX_PREVIEW || !g_utf8_validate(data, (gssize)size, NULL))
        return;
    g_autofree char *text = text_from_output(data, size);
    g_auto(GStrv) lines = output_lines(text, strlen(text));
    for (guint i = 0; lines[i] && i < OUTPUT_MAX_LINES; i++)
        output_line("      | %s", lines[i]);
}

static void print_content(const Faults *faults, const char *name, const char *hash, int64_t size,
                          const char *note) {
    g_autofree char *amount = text_size(size);
    output_line("    %s (%s%s)", name, amount, note);
    g_autoptr(GBytes) bytes =
        hash && size > 0 && size <= MAX_PREVIEW ? blobs_read(faults->home.fd, hash, NULL) : NULL;
    if (bytes)
        print_preview(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void print_lookups(const GPtrArray *lookups) {
    g_autoptr(GHashTable) shown = table_new(NULL);
    FOR_EACH (const Lookup, lookup, lookups) {
        const char *answer = lookup->reverse              ? lookup->canonical
                             : lookup->addresses->len > 0 ? lookup->addresses->pdata[0]
                                                          : NULL;
        if (g_hash_table_size(shown) < MAX_CONNECTIONS && set_add(shown, lookup->name))
            output_line("    looked up %s: %s", lookup->name, answer ? answer : "not found");
    }
}

/* Prints only the last connections, which are the nearest to the failure. */
static void print_network(const Faults *faults, const Network *network) {
    g_autoptr(GBytes) received =
        network->received ? blobs_read(faults->home.fd, network->received, NULL) : NULL;
    guint count = network->connections->len;
    size_t end = 0;
    print_lookups(network->lookups);
    if (count > MAX_CONNECTIONS)
        output_line("    %u earlier connection%s; see `afid show --json`", count - MAX_CONNECTIONS,
                    text_plural(count - MAX_CONNECTIONS));
    FOR_EACH (const Connection, connection, network->connections) {
        size_t size = (size_t)connection->size;
        g_autofree char *amount = text_size(connection->size);
        end += size;
        if (connection_index + MAX_CONNECTIONS < count)
            continue;
        if (connection->error)
            output_line("    could not connect to %s: %s", connection->peer,
                        g_strerror((int)connection->error));
        else if (connection->listener)
            output_line("    a client of %s sent %s", connection->local, amount);
        else
            output_line("    %s sent %s", connection->peer, amount);
        if (received && end <= g_bytes_get_size(received))
            print_preview((const char *)g_bytes_get_data(received, NULL) + end - size, size);
    }
}

static void print_dialogue(const Faults *faults, const Case *test_case) {
    g_autoptr(GPtrArray) answers = faults_typed_answers(faults, test_case);
    g_autoptr(GString) line = g_string_new(NULL);
    guint shown = 0;
    FOR_EACH (const Turn, turn, test_case->dialogue) {
        g_auto(GStrv) prompt = output_lines(turn->prompt, turn->prompt ? strlen(turn->prompt) : 0);
        const char *answer = answers->pdata[turn_index];
        if (line->len == 0 && *prompt)
            g_string_append_printf(line, "%s ", prompt[g_strv_length(prompt) - 1]);
        g_string_append(line, turn->hidden ? "(a password, not stored)"
                              : *answer    ? answer
                                           : "(Ctrl-D)");
        if (turn->raw && !turn->hidden && !strpbrk(answer, "\r\n") &&
            turn_index + 1 < test_case->dialogue->len)
            continue;
        if (shown++ == 0)
            output_line("    typed:");
        if (shown <= OUTPUT_MAX_LINES)
            output_line("      | %.*s", OUTPUT_MAX_WIDTH, g_strchomp(line->str));
        g_string_truncate(line, 0);
    }
    if (shown > OUTPUT_MAX_LINES)
        output_line("      ... and %u more lines", shown - OUTPUT_MAX_LINES);
}

static void print_ambient(const Ambient *ambient) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *random = text_size(ambient->random_size);
    if (ambient->readings > 0)
        g_string_append_printf(line, ", %" PRId64 " clock reading%s", ambient->readings,
                               text_plural(ambient->readings));
    if (ambient->random_size > 0)
        g_string_append_printf(line, ", %s of randomness", random);
    if (ambient->pid)
        g_string_append_printf(line, ", process id %" PRId64, ambient->pid);
    if (line->len == 0)
        return;
    g_autofree char *started = text_time(ambient_started(ambient));
    output_line("    as at %s%s", started, line->str);
}

void case_print_report(const Faults *faults, const CaseRow *row, guint number, guint count) {
    const Case *test_case = row->body;
    g_autofree char *title = count > 1 ? g_strdup_printf("Case %u of %u%s", number, count,
                                                         row->origin ? ", minimized" : "")
                                       : g_strdup("Case");
    g_autofree char *command = text_command(test_case->argv);
    output_heading(title);
    output_line("    $ %s", command);
    output_line("    in %s", test_case->cwd);
    if (test_case->ambient)
        print_ambient(test_case->ambient);
    if (test_case->stdin_size > 0)
        print_content(faults, "stdin", test_case->stdin_content, test_case->stdin_size, "");
    print_dialogue(faults, test_case);
    if (test_case->network)
        print_network(faults, test_case->network);
    if (test_case->expected)
        output_line("    stdout is to equal %s, as that was then", test_case->expected_name);
    guint shown = 0;
    FOR_EACH (const Input, input, test_case->inputs) {
        const char *path = shown_path(test_case, input->path);
        bool matters = input->use >= USE_CHANGED || (input->target && input->use == USE_PROBED);
        if (!matters || (input->type == INPUT_FOLDER && !input->listed) || shown++ >= MAX_INPUTS)
            continue;
        if (input->type == INPUT_FILE)
            print_content(faults, path, input->content, input->size,
                          input->added     ? ", added by a replay"
                          : input->content ? ""
                                           : ", not stored");
        else if (input->target)
            output_line("    %s -> %s", path, input->target);
        else
            output_line("    %s (%s)", path,
                        input->listed                 ? "listed"
                        : input->type == INPUT_ABSENT ? "absent"
                                                      : "special");
    }
    if (shown > MAX_INPUTS)
        output_line("    ... and %u more; see `afid show --json`", shown - MAX_INPUTS);
    FOR_EACH (const char, gap, test_case->gaps)
        output_line("    note: %s", gap);
    FOR_EACH (const char, place, test_case->stand_ins)
        output_line("    note: a credential has a stand-in in %s", place);
}
