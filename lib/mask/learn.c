/* Where a mask gets its values from, and how far it goes with each. */
#include "mask_parts.h"

#include <unistd.h>

enum {
    MAX_VALUE = 16 << 10, /* a longer one is known by its lines */
    MAX_SECRETS = 20000,
    MIN_PLAIN_WORD = 6, /* of a value that is withheld, but need not be a credential */
    MIN_ENCODED = 8,    /* bytes of base64 that stand for a value */
};

static void add_spelling(Mask *mask, Secret secret, char *text) {
    secret.text = text;
    secret.length = strlen(text);
    secret.has_fingerprint = false;
    mask_add(mask, secret);
}

/* It may stand at any of three places within a group of bytes, as behind the "user:" of HTTP's
 * basic authentication. The letters at the edges depend on its neighbours, and are left out. */
static void add_base64(Mask *mask, const Secret *secret, const char *value) {
    for (size_t before = 0; before < 3; before++) {
        g_autofree char *shifted = g_strconcat("  " + 2 - before, value, NULL);
        g_autofree char *encoded = g_base64_encode((guchar *)shifted, before + secret->length);
        size_t first = (before * 8 + 5) / 6;
        size_t end = (before + secret->length) * 8 / 6;
        if (end >= first + MIN_ENCODED)
            add_spelling(mask, *secret, g_strndup(encoded + first, end - first));
    }
}

static void add_with_spellings(Mask *mask, Secret secret, const char *start) {
    if (secret.length == 0 || secret.length > MAX_VALUE || mask->secrets->len >= MAX_SECRETS ||
        value_is_stand_in(start, secret.length))
        return;
    g_autofree char *value = g_strndup(start, secret.length);
    secret.length = strlen(value);
    secret.text = g_strdup(value);
    mask_add(mask, secret);
    add_spelling(mask, secret, g_strescape(value, "\""));
    add_spelling(mask, secret, g_strescape(value, NULL));
    add_spelling(mask, secret, g_uri_escape_string(value, NULL, FALSE));
    if (!secret.is_word)
        add_base64(mask, &secret, value);
}

/* A program may print the start of a key, or a line of it. */
static void add_fragments(Mask *mask, const char *value, size_t length) {
    for (size_t at = 0; value[0] != '/' && at + FRAGMENT_BYTES <= length; at++)
        g_hash_table_add(mask->fragments, g_strndup(value + at, FRAGMENT_BYTES));
}

static void learn(Mask *mask, const char *value, size_t length, MaskReach reach, bool is_argument) {
    ValueKind kind = credential_value_kind(value, length);
    bool is_plain = kind == VALUE_WORD && length < MIN_PLAIN_WORD;
    if (kind != VALUE_COMMON && !(is_plain && reach == MASK_OUTPUT))
        add_with_spellings(mask,
                           (Secret){.length = length,
                                    .reach = reach,
                                    .is_word = kind == VALUE_WORD,
                                    .is_number = is_argument && value_is_number(value, length),
                                    .has_fingerprint = !is_plain},
                           value);
    const char *end = memchr(value, '\n', length);
    if (!end && kind == VALUE_RANDOM && reach < MASK_OUTPUT && length <= MAX_VALUE)
        add_fragments(mask, value, length);
    g_autofree char *text = end ? g_strndup(value, length) : NULL;
    g_auto(GStrv) lines = text ? g_strsplit_set(text, "\r\n", -1) : NULL;
    for (char **line = lines; line && *line; line++)
        if (credential_value_kind(*line, strlen(*line)) == VALUE_RANDOM)
            learn(mask, *line, strlen(*line), reach, false);
}

/* The program will get a stand-in for it, so a secret file has to agree with that. */
static void learn_from_argument(const Credential *found, void *mask) {
    learn(mask, found->start, found->length, MASK_SECRET_FILE, true);
}

static void learn_credential(const Credential *found, void *mask) {
    learn(mask, found->start, found->length, MASK_INPUT, false);
}

static void learn_for_output(const Credential *found, void *mask) {
    learn(mask, found->start, found->length, MASK_OUTPUT, false);
}

void mask_learn_arguments(Mask *mask, const GPtrArray *arguments) {
    for (guint i = 1; i < arguments->len; i++)
        credentials_in_argument(i > 1 ? arguments->pdata[i - 1] : NULL, arguments->pdata[i],
                                learn_from_argument, mask);
}

static void learn_from_variable(const Credential *found, void *mask) {
    learn(mask, found->start, found->length, MASK_SECRET_FILE, false);
}

void mask_learn_variables(Mask *mask, const GPtrArray *entries) {
    FOR_EACH (const char, entry, entries) {
        const char *sign = strchr(entry, '=');
        if (!sign || g_hash_table_contains(mask->seen, entry))
            continue;
        set_add(mask->seen, entry);
        bool is_withheld = credential_withholds_variable(entry);
        credentials_in_variable(entry, is_withheld ? learn_from_variable : learn_from_argument,
                                mask);
        if (is_withheld)
            learn(mask, sign + 1, strlen(sign + 1), MASK_OUTPUT, false);
    }
}

void mask_learn_password(Mask *mask, const char *password) {
    size_t length = strlen(password);
    add_with_spellings(
        mask, (Secret){.length = length, .reach = MASK_INPUT, .is_word = length < TAG_BYTES},
        password);
}

void mask_learn_value(Mask *mask, const char *value) {
    learn(mask, value, strlen(value), MASK_INPUT, false);
}

/* What is no credential by its name may still be private, like the name of a host. */
static void learn_fields(Mask *mask, const char *line, MaskReach reach) {
    size_t name_length = strcspn(line, "=:");
    bool has_name = line[name_length] && line[name_length + strspn(line + name_length, "=")];
    const char *rest = has_name ? line + name_length + 1 : line;
    g_auto(GStrv) fields = g_strsplit_set(rest, " \t:,\"'", -1);
    for (char **field = fields; *field; field++) {
        ValueKind kind = credential_value_kind(*field, strlen(*field));
        bool is_all = strcmp(*field, line) == 0;
        if (kind >= VALUE_DISTINCT || is_all)
            learn(mask, *field, strlen(*field),
                  is_all && kind >= VALUE_DISTINCT ? reach : MASK_OUTPUT, false);
    }
}

void mask_learn_file(Mask *mask, int fd, MaskReach reach) {
    g_autofree char *text = g_malloc(MASK_MAX_FILE + 1);
    ssize_t size = pread(fd, text, MASK_MAX_FILE, 0);
    text[MAX(size, 0)] = '\0';
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    bool is_public = false;
    for (char **line = lines; *line; line++) {
        /* The first and the last line of a key are the same in all keys. */
        bool is_frame = g_str_has_prefix(g_strstrip(*line), "-----");
        if (is_frame)
            is_public = strstr(*line, "BEGIN CERTIFICATE") || strstr(*line, "BEGIN PUBLIC");
        if (!**line || is_frame || is_public)
            continue;
        credentials_in_setting(*line, reach == MASK_OUTPUT ? learn_for_output : learn_credential,
                               mask);
        if (**line != '#' && **line != '[')
            learn_fields(mask, *line, reach);
    }
}
