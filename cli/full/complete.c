/* `afid --complete`: the candidates that the scripts in completions/ show. */
#include "full.h"

#include "faults/faults.h"
#include "project/settings/settings.h"

static void offer(const char *typed, const char *word, const char *description) {
    g_autofree char *printable = text_printable(description);
    if (g_str_has_prefix(word, typed))
        printf("%s\t%s\n", word, printable);
}

static void offer_options(const Command *command, const char *typed) {
    for (const GOptionEntry *option = cli_options(command); option->long_name; option++) {
        g_autofree char *word = g_strconcat("--", option->long_name, NULL);
        offer(typed, word, option->description);
    }
    offer(typed, "--help", "Show help");
}

static void offer_faults(const char *typed) {
    g_autoptr(GError) ignored = NULL;
    g_autoptr(Faults) faults = faults_open(NULL, &ignored);
    if (!faults)
        return;
    g_autoptr(GPtrArray) listed =
        faults_list(faults, (FaultFilter){.with_dismissed = true}, &ignored);
    FOR_EACH (const Fault, fault, listed) {
        g_autofree char *id = g_strdup_printf("%" PRId64, fault->number);
        offer(typed, id, fault->summary);
    }
}

/* `kind` is a word of a usage: a placeholder such as ID, or a verb that is offered as it is. */
static void offer_kind(const char *typed, const char *kind) {
    if (strcmp(kind, "ID") == 0)
        offer_faults(typed);
    for (const SettingKey *key = setting_keys; strcmp(kind, "KEY") == 0 && key->name; key++)
        offer(typed, key->name, key->summary);
    if (g_ascii_islower(*kind))
        offer(typed, kind, "");
    if (g_strv_contains((const char *[]){"BUNDLE", "DIR", "FILE", "CMD", NULL}, kind))
        puts(":files");
}

static void offer_argument(const Command *command, guint place, const char *typed) {
    g_auto(GStrv) places = g_strsplit(command->usage, " ", -1);
    place = strstr(command->usage, "ID...") ? 0 : place;
    g_auto(GStrv) kinds =
        g_strsplit_set(place < g_strv_length(places) ? places[place] : "FILE", "[]|.", -1);
    for (char **kind = kinds; *kind; kind++)
        offer_kind(typed, *kind);
}

static void complete_command(const Command *command, char **words) {
    guint place = 0;
    bool is_value = false;
    for (; words[1]; words++) {
        place += !is_value && **words != '-';
        is_value = cli_takes_value(command, *words);
    }
    if (is_value)
        puts(":files");
    else if (**words == '-')
        offer_options(command, *words);
    else
        offer_argument(command, place, *words);
}

static void offer_wrapper_options(const char *typed) {
    for (const WrapperOption *option = wrapper_options; option->name; option++)
        offer(typed, option->name, option->summary);
}

static void offer_commands(const char *typed) {
    for (const Command *const *command = all_commands; *command; command++)
        offer(typed, (*command)->name, (*command)->summary);
}

static void complete_wrapping(char **words) {
    guint at = 0;
    for (bool is_over = false; !is_over && words[at + 1] && words[at][0] == '-'; at++) {
        is_over = strcmp(words[at], "--") == 0;
        bool is_monitor = strcmp(words[at], "--monitor") == 0;
        if ((is_monitor || strcmp(words[at], "--expect") == 0) && !words[++at + 1]) {
            offer_argument(&(Command){.usage = is_monitor ? "auto|preload|seccomp" : "FILE"}, 0,
                           words[at]);
            return;
        }
    }
    if (words[at][0] == '-' && !words[at + 1])
        offer_wrapper_options(words[at]);
    else
        printf(":command %u\n", at + 1);
}

void complete_print(char **words) {
    if (!words[0])
        return;
    const Command *command = words[1] ? cli_find(all_commands, words[0]) : NULL;
    bool asks_help = words[1] && strcmp(words[0], "help") == 0;
    if (asks_help || !words[1])
        offer_commands(words[asks_help]);
    if (command)
        complete_command(command, words + 1);
    else if (!asks_help)
        complete_wrapping(words);
}
