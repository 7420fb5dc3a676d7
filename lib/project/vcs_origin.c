#include "project/vcs_origin.h"

#include "project/vcs_parts.h"

/* The result is put together from the parts that are known to be harmless, so a credential in an
 * unusual place gives no URL at all. */
char *vcs_public_url(const char *root) {
    static GRegex *pattern;
    g_autofree char *url = vcs_setting(root, "remote.origin.url");
    g_autoptr(GMatchInfo) match = NULL;
    text_pattern(&pattern, "\\A(?|(https?|git)://(?:[^/]*@)?([\\w.-]+(?::\\d+)?)/"
                           "|()(?:git\\+)?ssh://(?:[^/]*@)?([\\w.-]+)(?::\\d+)?/"
                           "|()(?:[^/@]*@)?([\\w.-]+):(?!/))"
                           "([\\w.~+%/-]+?)/*(?:[?#][^@]*)?\\z");
    if (!url || !g_str_is_ascii(url) || !g_regex_match(pattern, url, 0, &match))
        return NULL;
    g_autofree char *scheme = g_match_info_fetch(match, 1);
    g_autofree char *host = g_match_info_fetch(match, 2);
    g_autofree char *path = g_match_info_fetch(match, 3);
    return g_strdup_printf("%s://%s/%s", *scheme ? scheme : "https", host, path);
}

char *vcs_subfolder(const char *root) {
    g_autofree char *top = vcs_find_checkout(root);
    const char *relative = top ? path_below(root, top) : NULL;
    return relative && *relative ? g_strdup(relative) : NULL;
}

char *vcs_commit_message(const char *root, const char *commit) {
    const char *arguments[] = {
        "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B", commit, "--", NULL};
    g_autofree char *message = vcs_is_commit_id(commit) ? vcs_ask_text(root, arguments) : NULL;
    return message && *message ? g_steal_pointer(&message) : NULL;
}

char *vcs_last_tag(const char *root, const char *commit) {
    const char *arguments[] = {"describe", "--tags", "--abbrev=0", commit, NULL};
    return vcs_is_commit_id(commit) ? vcs_ask_text(root, arguments) : NULL;
}
