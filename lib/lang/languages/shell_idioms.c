#include "lang/languages/shell_idioms.h"

#include "lang/report.h"

#include <sys/wait.h>

#define STATEMENT "[^;&|\\n]*"
#define THEN "[;\\s]*then\\b"

enum {
    MAX_SCRIPT_SIZE = 1 << 20,
    LOOK_AHEAD = 400,
    SHELL_SIGNAL_BASE = 128,
};

typedef struct {
    bool is_negated;
    bool merges_errors;
    bool is_condition;
    bool is_loop_condition;
    int wanted;         /* the status given to the helper, as in `expect 2 prog`; or -1 */
    const char *helper; /* the function or program that runs the command, or NULL */
    int score;          /* how well it fits the command; -1 if it is another call */
} Invocation;

/* Whether the commands are those with which a script gives up or counts a failure. */
static bool reports_failure(const char *commands) {
    static GRegex *sign;
    return text_matches(
        &sign,
        "(?i)fail|err|unexpected|should|\\bdie\\b|not ok|\\bfalse\\b|\\b(?:exit|return) +[1-9]|"
        "\\b(?:bad|rc|ret|status|result)=[1-9]",
        commands);
}

/* Returns the commands that run if the condition before `rest` is true, or NULL. */
static char *when_true(const char *rest) {
    static GRegex *branch;
    g_autoptr(GMatchInfo) match = report_search(
        &branch, "",
        "\\A(?|" THEN "((?s).*?)(?:\\b(?:else|elif|fi)\\b|\\z)|\\s*&&\\s*(\\{[^}]*|" STATEMENT "))",
        rest);
    return match ? g_match_info_fetch(match, 1) : NULL;
}

/* `rest` is the text after a condition. `is_true_on_pass` says whether that condition holds when
 * the program passes, or when it fails. */
static Intent by_branch(const char *rest, bool is_true_on_pass) {
    static GRegex *alternative;
    g_autofree char *commands = when_true(rest);
    if (commands && reports_failure(commands))
        return is_true_on_pass ? INTENT_EXPECTED : INTENT_FAILS;
    if (!text_matches(&alternative,
                      "\\A(?:" THEN "(?s:(?!\\bfi\\b).)*\\belse\\b|\\s*(?:&&" STATEMENT ")?\\|\\|)",
                      rest))
        return INTENT_UNKNOWN;
    return is_true_on_pass ? INTENT_FAILS : INTENT_EXPECTED;
}

/* As in `prog; [ $? -eq 2 ]` and `prog || status=$?; test "$status" = 2`. */
static Intent by_comparison(const char *rest, int status) {
    static GRegex *comparison;
    g_autoptr(GMatchInfo) match =
        report_search(&comparison, "",
                      "\\A(?:[;\\s]|\\|\\|)*(?:(\\w+)=\\$\\?(?s:.*?)\\$\\{?\\1\\}?|" STATEMENT
                      "\\$\\?)\"? +(-eq|-ne|-gt|-ge|==?|!=) +\"?(\\d+)\"? *\\]*",
                      rest);
    if (!match)
        return INTENT_UNKNOWN;
    g_autofree char *relation = g_match_info_fetch(match, 2);
    int64_t number = report_number(match, 3);
    if (number != 0)
        return number == status || (relation[1] == 'g' && status > number) ? INTENT_EXPECTED
                                                                           : INTENT_FAILS;
    bool is_true_on_pass = relation[0] == '=' || strcmp(relation, "-eq") == 0;
    Intent intent = by_branch(report_rest(match), is_true_on_pass);
    return intent != INTENT_UNKNOWN ? intent : is_true_on_pass ? INTENT_FAILS : INTENT_EXPECTED;
}

static Intent by_use(const Invocation *call, const char *script, const char *rest, int status) {
    static GRegex *for_failure;
    static GRegex *ignored;
    static GRegex *followed;
    static GRegex *piped;
    static GRegex *searched;
    if (call->is_loop_condition)
        return INTENT_EXPECTED;
    if (call->wanted >= 0 && (call->wanted == status || call->wanted == 0))
        return call->wanted == status ? INTENT_EXPECTED : INTENT_FAILS;
    if (text_matches(&piped, "\\A\\s*\\|(?!\\|)", rest) && !strstr(script, "pipefail"))
        return call->merges_errors && text_matches(&searched, "\\A\\s*\\|\\s*grep\\b", rest)
                   ? INTENT_SEARCHED
                   : INTENT_PIPED;
    if (call->helper)
        return text_matches(&for_failure, "(?i)fail|death|dies|crash|^not$", call->helper)
                   ? INTENT_EXPECTED
                   : INTENT_UNKNOWN;
    if (text_matches(&ignored, "\\A\\s*\\|\\|\\s*(?:true\\b|:)", rest))
        return INTENT_EXPECTED;
    Intent intent = call->is_negated ? INTENT_UNKNOWN : by_comparison(rest, status);
    intent = intent != INTENT_UNKNOWN ? intent : by_branch(rest, !call->is_negated);
    if (intent != INTENT_UNKNOWN || call->is_condition)
        return intent;
    if (call->is_negated)
        return INTENT_EXPECTED;
    return text_matches(&followed, "\\A(?:\\s*[&|]|[;\\s]*" STATEMENT "\\$\\?)", rest)
               ? INTENT_UNKNOWN
               : INTENT_UNCHECKED;
}

static bool is_computed(const char *word) {
    return strpbrk(word, "$`*?") != NULL;
}

/* Counts the words that spell out the command's arguments. Returns -1 if they are the arguments of
 * another call. */
static int score_arguments(char **words, const GPtrArray *command) {
    int score = 0;
    guint next = 1;
    bool is_open_ended = false;
    for (; *words; words++) {
        const char *sign = *words + strspn(*words, "0123456789&");
        if (*sign == '<' || *sign == '>') /* a redirection, whose target may be the next word */
            words += sign[strspn(sign, "<>&")] == '\0' && words[1];
        else if (is_computed(*words))
            is_open_ended = true;
        else if (strings_contain(command, *words))
            score++, next++;
        else
            return -1;
    }
    return next == command->len || (is_open_ended && next < command->len) ? score : -1;
}

/* For a word such as ./$t, looks at the words of the last `for` loop. Returns 1 if they name the
 * program, -1 if they name only others, and 0 if that cannot be told. */
static int score_loop(char **loop, const char *word, const GPtrArray *command) {
    const char *variable = strchr(word, '$');
    if (!loop || !loop[1] || !loop[2] || !variable ||
        !g_str_has_prefix(variable + 1 + (variable[1] == '{'), loop[1]))
        return 0;
    int score = -1;
    for (char **item = loop + 3; *item; item++)
        score = MAX(score, strcmp(path_name(*item), path_name(command->pdata[0])) == 0 ? 1
                           : is_computed(*item) || strchr(word, '.') > variable        ? 0
                                                                                       : -1);
    return score;
}

static Invocation read_invocation(char **words, char **loop, const GPtrArray *command) {
    Invocation call = {.score = -1,
                       .wanted = -1,
                       .merges_errors = g_strv_contains((const char *const *)words, "2>&1")};
    for (; *words; words++) {
        const char *word = *words;
        bool is_named = strcmp(path_name(word), path_name(command->pdata[0])) == 0;

        if (strcmp(word, "!") == 0) {
            call.is_negated = true;
        } else if (word_list_has("if elif while until ", word, strlen(word))) {
            call.is_condition = true;
            call.is_loop_condition = strchr("wu", word[0]);
        } else if (strchr(word, '=') ||
                   word_list_has("then else do { time exec env ", word, strlen(word))) {
            continue;
        } else if (is_named || (is_computed(word) && !call.helper)) {
            int score = score_arguments(words + 1, command);
            int naming = is_named ? 1 : score_loop(loop, word, command);
            call.score = score < 0 || naming < 0 ? -1 : 2 * score + naming;
            return call;
        } else if (!call.helper) {
            call.helper = word;
        } else if (*word && !word[strspn(word, "0123456789")] &&
                   strcmp(call.helper, "timeout") != 0) {
            call.wanted = (int)g_ascii_strtoll(word, NULL, 10);
        }
    }
    return call;
}

/* Whether the helper takes a program's name without running it. */
static bool only_mentions(const char *helper) {
    return helper &&
           word_list_has("echo printf rm cp mv chmod test [ [[ for cc gcc g++ clang make ", helper,
                         strlen(helper));
}

Intent shell_intent_in_text(const char *script, const GPtrArray *command, int shell_status) {
    static GRegex *simple_command;
    static GRegex *subshell;
    g_autoptr(GString) text = g_string_new(script);
    g_string_replace(text, "\\\n", " ", 0);
    g_autoptr(GMatchInfo) match = NULL;
    Intent intent = INTENT_UNKNOWN;
    g_auto(GStrv) loop = NULL;
    int best = -1;
    for (g_regex_match(
             text_pattern(
                 &simple_command,
                 "(?:[^;&|\\n'\"#]|(?<=[<>])&|&(?=>)|(?<=\\S)#|'[^'\\n]*'|\"[^\"\\n]*\")++|#.*"),
             text->str, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 0);
        g_autofree char *statement =
            g_regex_replace_literal(text_pattern(&subshell, "\\w+=\"?\\$\\(|(?<!\\$)\\(|\\)\"?"),
                                    written, -1, 0, " ", 0, NULL);
        g_auto(GStrv) words = NULL;
        Invocation call = g_shell_parse_argv(statement, NULL, &words, NULL)
                              ? read_invocation(words, loop, command)
                              : (Invocation){.score = -1};
        if (words && strcmp(words[0], "for") == 0) {
            g_strfreev(loop);
            loop = g_strdupv(words);
        }
        if (call.score < 0 || call.score < best || only_mentions(call.helper))
            continue;
        const char *end = report_rest(match);
        g_autofree char *rest = g_utf8_make_valid(end, (gssize)strnlen(end, LOOK_AHEAD));
        Intent here = by_use(&call, script, rest, shell_status);
        intent = call.score > best || here == intent ? here : INTENT_UNKNOWN;
        best = call.score;
    }
    return intent;
}

/* The text of the shell's script, or of its -c argument. */
static char *script_of(const Process *shell) {
    const char *name = process_script(shell);
    FOR_EACH (const char, argument, shell->arguments)
        if (!name && argument_index > 0 && argument[0] != '-')
            return g_utf8_make_valid(argument, -1);
    g_autofree char *path = name ? process_path(shell, name) : NULL;
    Stamp stamp = path ? stamp_of_path(AT_FDCWD, path, 0) : (Stamp){0};
    g_autoptr(GBytes) bytes = stamp.size > 0 && stamp.size <= MAX_SCRIPT_SIZE
                                  ? file_read_steady(AT_FDCWD, path, &stamp)
                                  : NULL;
    return bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

Intent shell_intent(const Process *child) {
    g_autofree char *script = script_of(child->parent);
    /* The kernel has put a script's interpreter in front of the arguments. */
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    FOR_EACH (char, argument, child->arguments)
        if (command->len > 0 || strcmp(path_name(argument), path_name(child->given_path)) == 0)
            g_ptr_array_add(command, argument);
    if (!script || command->len == 0)
        return INTENT_UNKNOWN;
    return shell_intent_in_text(script, command,
                                WIFSIGNALED(child->status)
                                    ? SHELL_SIGNAL_BASE + WTERMSIG(child->status)
                                    : WEXITSTATUS(child->status));
}
