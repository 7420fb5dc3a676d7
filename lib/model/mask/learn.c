/* Teaches a mask its values, with their other spellings, and decides the reach of each. */
#include "model/mask/secret_table.h"

#include "util/record.h"

enum {
    MAX_VALUE = 16 << 10, /* of a longer value, each line is learned */
    MAX_SECRETS = 20000,
    MIN_UNUSED_WORD = 8, /* a shorter word from a variable or a file is not replaced in input */
    MIN_ENCODED = 8,     /* bytes of base64 that stand for a value */
};

static void add_spelling(Mask *mask, Secret secret, char *text) {
    secret.text = text;
    secret.length = strlen(text);
    secret.has_fingerprint = false;
    mask_add(mask, secret);
}

/* Base64 encodes three bytes at a time, and the value may start at any of the three, as after the
 * "user:" of HTTP's basic authentication. The letters at its edges depend on its neighbours, and
 * are left out. */
static void add_base64(Mask *mask, const Secret *secret, const char *value) {
    for (size_t before = 0; before < 3; before++) {
        g_autofree char *shifted = g_strdup_printf("%*s%s", (int)before, "", value);
        g_autofree char *encoded = g_base64_encode((guchar *)shifted, before + secret->length);
        size_t first = (before * 8 + 5) / 6;
        size_t end = (before + secret->length) * 8 / 6;
        if (end >= first + MIN_ENCODED)
            add_spelling(mask, *secret, g_strndup(encoded + first, end - first));
    }
}

/* Adds the JSON spelling in which each character beyond ASCII is a \u escape in lower case. */
static void add_json(Mask *mask, Secret secret, const char *value) {
    g_autoptr(json_t) string = g_str_is_ascii(value) ? NULL : json_string(value);
    g_autofree char *quoted =
        string ? json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) : NULL;
    for (char *code = quoted; code && (code = strstr(code, "\\u")) && strlen(code) > 6; code += 6)
        for (int i = 2; i < 6; i++)
            code[i] = g_ascii_tolower(code[i]);
    if (quoted)
        add_spelling(mask, secret, g_strndup(quoted + 1, strlen(quoted) - 2));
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
    add_spelling(mask, secret, g_uri_escape_string(value, "/", FALSE));
    add_spelling(mask, secret, g_strdelimit(g_uri_escape_string(value, " ", FALSE), " ", '+'));
    add_json(mask, secret, value);
    if (!secret.is_word)
        add_base64(mask, &secret, value);
}

/* A program may print only part of a key, so each piece of it is learned. */
static void add_fragments(Mask *mask, const char *value, size_t length) {
    for (size_t at = 0; value[0] != '/' && at + FRAGMENT_BYTES <= length; at++)
        g_hash_table_add(mask->fragments, g_strndup(value + at, FRAGMENT_BYTES));
}

/* A value that is only a word, like 1234, turns up in data by chance. Unless it was an argument,
 * the program may never have looked at it, so it is replaced in fewer places. */
static void learn(Mask *mask, Credential found, MaskReach reach, bool is_argument) {
    const char *value = found.start;
    size_t length = found.length;
    ValueKind kind = credential_value_kind(value, length);
    bool is_word = kind == VALUE_WORD;
    bool is_weak = is_word && !is_argument && length < MIN_UNUSED_WORD;
    bool is_too_short = is_word && length < MIN_PLAIN_WORD;
    if (kind != VALUE_COMMON && !(is_too_short && reach == MASK_OUTPUT))
        add_with_spellings(
            mask,
            (Secret){.length = length,
                     .reach = is_weak ? MASK_OUTPUT : reach,
                     .is_word = is_word,
                     .is_number = !is_weak && reach < MASK_OUTPUT && value_is_number(value, length),
                     .has_fingerprint = !is_word || (is_argument && !is_too_short),
                     .is_doubtful = found.is_doubtful && is_argument},
            value);
    const char *end = memchr(value, '\n', length);
    if (!end && kind == VALUE_RANDOM && reach < MASK_OUTPUT && length <= MAX_VALUE)
        add_fragments(mask, value, length);
    g_autofree char *text = end ? g_strndup(value, length) : NULL;
    g_auto(GStrv) lines = text ? g_strsplit_set(text, "\r\n", -1) : NULL;
    for (char **line = lines; line && *line; line++)
        if (credential_value_kind(*line, strlen(*line)) == VALUE_RANDOM)
            learn(mask, (Credential){.start = *line, .length = strlen(*line)}, reach, false);
}

static void learn_text(Mask *mask, const char *text, MaskReach reach) {
    learn(mask, (Credential){.start = text, .length = strlen(text)}, reach, false);
}

/* The program will get a stand-in for the argument, so the same value in a secret file must get one
 * too. */
static void learn_from_argument(const Credential *found, void *mask) {
    learn(mask, *found, MASK_SECRET_FILE, true);
}

static void learn_from_variable(const Credential *found, void *mask) {
    learn(mask, *found, MASK_SECRET_FILE, false);
}

static void learn_credential(const Credential *found, void *mask) {
    learn(mask, *found, MASK_INPUT, false);
}

static void learn_for_output(const Credential *found, void *mask) {
    learn(mask, *found, MASK_OUTPUT, false);
}

void mask_learn_arguments(Mask *mask, const GPtrArray *arguments) {
    mask->knows_values = true;
    for (guint i = 1; i < arguments->len; i++)
        credentials_in_argument(i > 1 ? arguments->pdata[i - 1] : NULL, arguments->pdata[i],
                                learn_from_argument, mask);
}

static void note_found(const Credential *found G_GNUC_UNUSED, void *is_found) {
    *(bool *)is_found = true;
}

void mask_learn_variables(Mask *mask, const GPtrArray *entries) {
    mask->knows_values = true;
    FOR_EACH (const char, entry, entries) {
        const char *sign = strchr(entry, '=');
        if (!sign || g_hash_table_contains(mask->seen, entry))
            continue;
        bool is_withheld = credential_withholds_variable(entry);
        bool has_secret = is_withheld;
        if (!is_withheld)
            credentials_in_variable(entry, note_found, &has_secret);
        g_hash_table_insert(mask->seen, g_strdup(entry), GINT_TO_POINTER(!has_secret));
        if (has_secret)
            credentials_in_variable(entry, is_withheld ? learn_from_variable : learn_from_argument,
                                    mask);
        if (is_withheld)
            learn_text(mask, sign + 1, MASK_OUTPUT);
    }
}

void mask_learn_password(Mask *mask, const char *password) {
    size_t length = strlen(password);
    add_with_spellings(
        mask,
        (Secret){
            .length = length, .reach = MASK_INPUT, .is_word = length < TAG_BYTES, .is_typed = true},
        password);
}

void mask_learn_value(Mask *mask, const char *value) {
    learn_text(mask, value, MASK_INPUT);
}

/* Learns the values on a line of a secret file. One that is no credential may still be private,
 * like the name of a host. */
static void learn_fields(Mask *mask, const char *line, MaskReach reach) {
    size_t name_length = strcspn(line, "=:");
    bool has_name = line[name_length] && line[name_length + strspn(line + name_length, "=")];
    const char *rest = has_name ? line + name_length + 1 : line;
    g_auto(GStrv) fields = g_strsplit_set(rest, " \t:,\"'", -1);
    for (char **field = fields; *field; field++) {
        ValueKind kind = credential_value_kind(*field, strlen(*field));
        bool is_all = strcmp(*field, line) == 0;
        if (kind >= VALUE_DISTINCT || is_all)
            learn_text(mask, *field, is_all && kind >= VALUE_DISTINCT ? reach : MASK_OUTPUT);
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
