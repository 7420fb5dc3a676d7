/* For test runners whose log lists each test's command and result. */
#include "lang/framework.h"

/* The child may have more arguments than the log says, because the kernel puts a script's
 * interpreter in front. */
static bool is_command_of(const Process *child, char *const *words) {
    guint count = g_strv_length((char **)words);
    guint extra = child->arguments->len - count;
    if (count == 0 || count > child->arguments->len ||
        (extra > 0 && !child->interpreter && !child->successor))
        return false;
    for (guint i = 0; i < count; i++)
        if (strcmp(i ? words[i] : path_name(words[i]),
                   i ? child->arguments->pdata[extra + i]
                     : path_name(child->arguments->pdata[extra])) != 0)
            return false;
    return true;
}

Intent runner_log_add(Intent intent, const Process *child, char *const *words, bool has_failed) {
    if (!is_command_of(child, words))
        return intent;
    return has_failed || intent == INTENT_FAILS ? INTENT_FAILS : INTENT_EXPECTED;
}
