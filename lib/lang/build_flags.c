#include "lang/build_flags.h"

#include "lang/language.h"

static bool has_known_prefix(const char *flag) {
    FOR_EACH_LANGUAGE (language)
        for (const char *prefix = language->flag_prefixes, *end;
             prefix && (end = strchr(prefix, ' ')); prefix = end + 1)
            if (strncmp(flag, prefix, (size_t)(end - prefix)) == 0)
                return true;
    return false;
}

/* A quoted value is left out, because one such as -DVERSION="1.2" changes with many builds and
 * seldom matters. */
static void add_compiler_flags(GPtrArray *flags, const GPtrArray *arguments) {
    for (guint i = 1; i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        bool is_split = LANGUAGE_WITH_WORD(split_flags, word) && i + 1 < arguments->len;
        g_autofree char *flag = g_strconcat(word, is_split ? arguments->pdata[++i] : NULL, NULL);
        flag[strcspn(flag, "\"")] = '\0';
        bool is_cosmetic = g_str_has_prefix(flag, "-fdiagnostics") || strstr(flag, "color") ||
                           strstr(flag, "prefix-map") || strcmp(flag, "-O0") == 0;
        if (!is_cosmetic && has_known_prefix(flag))
            strings_add_once(flags, flag);
    }
}

/* A driver's arguments may also be those of the program that it runs, so only whole names count. */
static void add_driver_flags(GPtrArray *flags, const GPtrArray *arguments) {
    FOR_EACH (const char, word, arguments) {
        g_autofree char *name = report_until(word, "=");
        bool has_next = !strchr(word, '=') && word_index + 1 < arguments->len;
        bool takes_value = LANGUAGE_WITH_WORD(driver_value_flags, name) != NULL;
        g_autofree char *flag = takes_value && has_next
                                    ? g_strconcat(word, "=", arguments->pdata[word_index + 1], NULL)
                                    : g_strdup(word);
        if (takes_value || LANGUAGE_WITH_WORD(driver_flags, name))
            strings_add_once(flags, flag);
    }
}

void build_flags_add(GPtrArray *flags, const char *tool, const GPtrArray *arguments) {
    ToolRole role = tool_role(tool);
    if (role == TOOL_DRIVER)
        add_driver_flags(flags, arguments);
    else if (role != TOOL_PACKER && role != TOOL_COPIER)
        add_compiler_flags(flags, arguments);
}
