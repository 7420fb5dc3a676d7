/* A case as `afid show` prints it. */
#include "cli.h"

#include "blobs.h"
#include "paths.h"
#include "text.h"

#include <inttypes.h>

enum {
    MAX_INPUTS = 12,
    MAX_PREVIEW = 240,
};

static const char *shown_path(const Case *test, const char *path) {
    const char *below = path_below(path, test->cwd);
    return !below ? path : *below ? below : ".";
}

static void print_content(const Context *context, const char *name, const char *hash, int64_t size,
                          const char *note) {
    g_autofree char *amount = text_size(size);
    output_line("    %s (%s%s)", name, amount, note);
    g_autoptr(GBytes) bytes =
        size > 0 && size <= MAX_PREVIEW ? blobs_get(context->home, hash) : NULL;
    const char *data = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
    if (!data || !g_utf8_validate(data, (gssize)g_bytes_get_size(bytes), NULL))
        return;
    g_auto(GStrv) lines = output_lines(data, g_bytes_get_size(bytes));
    for (guint i = 0; lines[i] && i < OUTPUT_MAX_LINES; i++)
        output_line("      | %s", lines[i]);
}

static void print_dialogue(const Context *context, const Case *test) {
    g_autoptr(GPtrArray) answers = context_answers(context, test);
    g_autoptr(GString) line = g_string_new(NULL);
    guint shown = 0;
    FOR_EACH (const Turn, turn, test->dialogue) {
        g_auto(GStrv) prompt = output_lines(turn->prompt, turn->prompt ? strlen(turn->prompt) : 0);
        const char *answer = answers->pdata[turn_index];
        if (line->len == 0 && *prompt)
            g_string_append_printf(line, "%s ", prompt[g_strv_length(prompt) - 1]);
        g_string_append(line, turn->hidden ? "(a password, not stored)"
                              : *answer    ? answer
                                           : "(Ctrl-D)");
        if (turn->raw && !turn->hidden && !strpbrk(answer, "\r\n") &&
            turn_index + 1 < test->dialogue->len)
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

void case_print_report(const Context *context, const Case *test, guint number, guint count) {
    g_autofree char *title =
        count > 1 ? g_strdup_printf("Case %u of %u", number, count) : g_strdup("Case");
    g_autofree char *command = text_command(test->argv);
    output_heading(title);
    output_line("    $ %s", command);
    output_line("    in %s", test->cwd);
    if (test->ambient)
        print_ambient(test->ambient);
    if (test->stdin_size > 0)
        print_content(context, "stdin", test->stdin_content, test->stdin_size, "");
    print_dialogue(context, test);
    if (test->expected)
        output_line("    stdout is to equal %s, as that was then", test->expected_name);
    guint shown = 0;
    FOR_EACH (const Input, input, test->inputs) {
        const char *path = shown_path(test, input->path);
        bool matters = input->use >= USE_CHANGED || (input->target && input->use == USE_PROBED);
        if (!matters || (input->type == INPUT_FOLDER && !input->listed) || shown++ >= MAX_INPUTS)
            continue;
        if (input->type == INPUT_FILE)
            print_content(context, path, input->content, input->size,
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
    FOR_EACH (const char, gap, test->gaps)
        output_line("    note: %s", gap);
}
