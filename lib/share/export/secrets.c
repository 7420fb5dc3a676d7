#include "share/export/secrets.h"

#define LABEL                                                                                      \
    "(?i:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|private|auth|account|"     \
    "encryption|signing|licen[cs]e)[_-]?key)\\w{0,30}"
/* In the JSON of a bundle, a quote has a backslash before it. */
#define QUOTE "\\\\?[\"']"

/* Patterns for a value behind a label such as "password". It counts only if it looks random. */
static const char *const labelled[] = {
    LABEL "(?:" QUOTE ")?(?:\\[\\d{0,4}\\])?[\\s:=>,(]{1,20}" QUOTE "([^\\s\"'\\\\]{12,500})" QUOTE,
    LABEL "[ \\t]{0,20}[:= ][ \\t]{0,20}([\\w+/=-]{16,500})(?![^\\s\"'\\\\&])",
};

typedef struct {
    const char *data;
    size_t size;
    GArray *secrets;
} Search;

static void add_found(const Credential *found, void *context) {
    const Search *search = context;
    const char *newline = memchr(found->start, '\n', found->length);
    FoundSecret secret = {
        found->start - search->data, newline ? newline - found->start : (int64_t)found->length,
        found->what ? found->what : "a value from a secret variable, argument or file"};
    if (search->secrets->len >= SECRETS_MAX)
        return;
    for (guint i = 0; i < search->secrets->len; i++) {
        const FoundSecret *known = &g_array_index(search->secrets, FoundSecret, i);
        if (secret.offset < known->offset + known->length &&
            known->offset < secret.offset + secret.length)
            return;
    }
    g_array_append_val(search->secrets, secret);
}

static void find_labelled(Search *search, size_t kind) {
    static GRegex *patterns[G_N_ELEMENTS(labelled)];
    if (g_once_init_enter(&patterns[kind]))
        g_once_init_leave(&patterns[kind],
                          g_regex_new(labelled[kind], G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(patterns[kind], search->data, (gssize)search->size, 0, 0, &match, NULL);
         g_match_info_matches(match) && search->secrets->len < SECRETS_MAX;
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 1, &start, &end);
        Credential found = {
            .start = search->data + start, (size_t)(end - start), "a key or password"};
        if (credential_looks_random(found.start, found.length))
            add_found(&found, search);
    }
}

static int by_offset(gconstpointer a, gconstpointer b) {
    return (int)(((const FoundSecret *)a)->offset - ((const FoundSecret *)b)->offset);
}

GArray *secrets_find(GBytes *bytes, const Mask *known) {
    Search search = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                     g_array_new(FALSE, FALSE, sizeof(FoundSecret))};
    if (search.size == 0)
        return search.secrets;
    credentials_by_shape(search.data, search.size, add_found, &search);
    for (size_t kind = 0; kind < G_N_ELEMENTS(labelled); kind++)
        find_labelled(&search, kind);
    if (known)
        mask_find(known, search.data, search.size, add_found, &search);
    g_array_sort(search.secrets, by_offset);
    return search.secrets;
}
