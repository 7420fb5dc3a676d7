/* Finds credentials by the name that they go by, such as `--password` or `API_KEY`. */
#include "base/credentials.h"

#include "base/str.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NAME = 128,
    MIN_WORD = 4,
    MIN_MIXED = 6, /* for a mix of letters and digits to be VALUE_DISTINCT */
    MIN_DISTINCT = 8,
    MIN_RANDOM = 16,
};

/* Endings that mark the name of a credential, in lower case and without separators. */
#define SURE_ENDS                                                                                  \
    "password passwd passphrase passcode secret credential credentials apikey accesskey "          \
    "secretkey privatekey authkey masterkey licensekey licencekey encryptionkey signingkey "       \
    "apitoken accesstoken authtoken bearertoken refreshtoken authorization "
#define SECRET_PARTS "secret passw passphrase credential apikey "
/* These count only as whole words within a name. */
#define KEY_WORDS "key keys pass auth cookie pat jwt dsn "
#define TOKEN_WORDS "pass creds bearer "
#define DESCRIBING_FIRST_WORDS                                                                     \
    "have has without no enable disable max min num show ask sort primary foreign cache group "    \
    "partition public "
#define DESCRIBING_LAST_WORDS                                                                      \
    "file files path dir folder url uri host port sock socket len length size bits count limit "   \
    "max min type kind format mode method name user username prompt stdin fd env var field "       \
    "header prefix timeout ttl policy store command cmd h t "

#define LOGIN_OPTIONS "-u --user --auth --login --creds "

#define PLACEHOLDERS                                                                               \
    "true false none null auto default test testing password passwd pass secret admin root user "  \
    "guest postgres mysql example changeme dummy local stdin prompt " CREDENTIAL_STAND_IN " "
#define FILE_EXTENSIONS                                                                            \
    "txt json pem key yaml yml toml ini conf cfg env bin dat crt der csv tsv xml db log pub gz "

/* How strongly a name suggests a credential. The later the kind, the less its value has to look
 * like one. */
typedef enum {
    NAME_OTHER,
    NAME_DESCRIBES, /* AUTH_URL, --password-file */
    NAME_KEY,       /* --key, which is as often a key to sort by */
    NAME_TOKEN,     /* --token, DB_PASS */
    NAME_MENTIONS,  /* PASSWORD_ADMIN, --with-password */
    NAME_PASSWORD,
} NameKind;

typedef struct {
    char joined[MAX_NAME];     /* "dbpassword" */
    char spaced[2 * MAX_NAME]; /* "db password ", which is a word list */
} Name;

static Name name_of(const char *text, size_t length) {
    Name name;
    const unsigned char *bytes = (const unsigned char *)text;
    size_t joined = 0;
    size_t spaced = 0;
    for (size_t i = length < MAX_NAME ? 0 : length - MAX_NAME + 1; i < length; i++) {
        if (!isalpha(bytes[i]))
            continue;
        name.joined[joined++] = name.spaced[spaced++] = (char)tolower(bytes[i]);
        if (i + 1 == length || !isalpha(bytes[i + 1]) ||
            (islower(bytes[i]) && isupper(bytes[i + 1])))
            name.spaced[spaced++] = ' ';
    }
    name.joined[joined] = name.spaced[spaced] = '\0';
    return name;
}

static bool holds_one_of(const char *text, const char *list, bool at_end) {
    size_t size = strlen(text);
    for (size_t length; (length = strcspn(list, " ")); list += length + 1)
        if (length <= size && (at_end ? memcmp(text + size - length, list, length) == 0
                                      : memmem(text, size, list, length) != NULL))
            return true;
    return false;
}

static bool mentions_credential(const Name *name) {
    for (const char *word = name->spaced; *word; word += strcspn(word, " ") + 1)
        if (word_list_has(KEY_WORDS, word, strcspn(word, " ")))
            return true;
    return strstr(name->spaced, "token ") || str_ends_with(name->spaced, " pwd ") ||
           holds_one_of(name->joined, SECRET_PARTS, false);
}

static NameKind kind_of_name(const char *text, size_t length) {
    Name name = name_of(text, length);
    size_t size = strlen(name.spaced);
    const char *space = size ? memrchr(name.spaced, ' ', size - 1) : NULL;
    const char *last = space ? space + 1 : name.spaced;
    size_t last_length = strcspn(last, " ");
    bool is_short_form = word_list_has("pw pwd psk ", last, last_length);
    bool is_sure = is_short_form || holds_one_of(name.joined, SURE_ENDS, true);
    bool is_token = str_ends_with(last, "token ") || word_list_has(TOKEN_WORDS, last, last_length);
    if (!is_sure && !is_token && !mentions_credential(&name))
        return strcmp(last, "pin ") == 0 ? NAME_KEY : NAME_OTHER;
    size_t first_length = strcspn(name.spaced, " ");
    if (word_list_has(DESCRIBING_FIRST_WORDS, name.spaced, first_length) ||
        word_list_has(DESCRIBING_LAST_WORDS, last, last_length))
        return NAME_DESCRIBES;
    if (is_sure && !word_list_has("use with ", name.spaced, first_length))
        return NAME_PASSWORD;
    return is_sure || holds_one_of(name.joined, SECRET_PARTS, false) ? NAME_MENTIONS
           : is_token                                                ? NAME_TOKEN
                                                                     : NAME_KEY;
}

typedef struct {
    size_t letters; /* and underscores */
    size_t small_letters;
    size_t digits;
    size_t spaces;
} CharCounts;

static CharCounts count_chars(const char *value, size_t length) {
    CharCounts counts = {0};
    for (size_t i = 0; i < length; i++) {
        counts.letters += isalpha((unsigned char)value[i]) || value[i] == '_';
        counts.small_letters += islower((unsigned char)value[i]) != 0;
        counts.digits += isdigit((unsigned char)value[i]) != 0;
        counts.spaces += value[i] == ' ';
    }
    return counts;
}

/* Whether the value only says where a credential is: it names a variable or a file. */
static bool is_reference(const char *value, size_t length) {
    char text[PATH_MAX];
    StrBuffer buffer = str_buffer(text, sizeof text);
    str_add_bytes(&buffer, value, length);
    const char *dot = strrchr(text, '.');
    bool is_variable =
        text[0] == '$' && (text[1] == '{' || text[1] == '(' ||
                           !text[1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")]);
    return is_variable || str_after(text, "./") || str_after(text, "../") ||
           str_after(text, "~/") || (text[0] == '/' && access(text, F_OK) == 0) ||
           (dot && word_list_has(FILE_EXTENSIONS, dot + 1, strlen(dot + 1)));
}

static bool is_placeholder(const char *value, size_t length) {
    char lower[sizeof CREDENTIAL_STAND_IN];
    for (size_t i = 0; i < length && i < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)value[i]);
    return length < sizeof lower && word_list_has(PLACEHOLDERS "on off yes no ", lower, length);
}

ValueKind credential_value_kind(const char *value, size_t length) {
    CharCounts counts = count_chars(value, length);
    if (length < MIN_WORD || is_placeholder(value, length) || is_reference(value, length))
        return VALUE_COMMON;
    if (length >= MIN_RANDOM && counts.spaces == 0 && credential_looks_random(value, length))
        return VALUE_RANDOM;
    if (counts.letters == length || counts.digits == length)
        return length < MIN_RANDOM ? VALUE_WORD : VALUE_DISTINCT;
    return length >= (counts.letters && counts.digits ? MIN_MIXED : MIN_DISTINCT) ? VALUE_DISTINCT
                                                                                  : VALUE_WORD;
}

static bool is_credential(NameKind name, const char *value, size_t length) {
    if (name < NAME_KEY || length == 0)
        return false;
    ValueKind kind = credential_value_kind(value, length);
    CharCounts counts = count_chars(value, length);
    if (name == NAME_PASSWORD)
        return kind > VALUE_COMMON || (length < MIN_WORD && length > 1 && counts.digits < length &&
                                       !is_placeholder(value, length));
    /* A word in capitals is more likely the name of a lexer's token. */
    if (kind == VALUE_WORD)
        return name > NAME_KEY && length >= (name == NAME_TOKEN ? MIN_DISTINCT : MIN_MIXED) &&
               (counts.small_letters > 0 || counts.digits == length);
    return kind > VALUE_WORD && (name > NAME_KEY || counts.spaces == 0);
}

typedef struct {
    CredentialVisit visit;
    void *context;
    bool is_setting; /* in a file of settings, where spaces may surround = and : */
} Search;

static bool visit_if_credential(const Search *search, NameKind kind, Credential found) {
    /* The quotes of -DPASSWORD="x" are the compiler's, and may have backslashes before them. */
    size_t slash = found.length > 0 && found.start[0] == '\\';
    while (found.length >= 2 * (slash + 1) && strchr("\"'", found.start[slash]) &&
           found.start[found.length - 1] == found.start[slash]) {
        found.start += slash + 1;
        found.length -= 2 * (slash + 1);
        slash = found.length > 0 && found.start[0] == '\\';
    }
    const char *space = memchr(found.start, ' ', found.length);
    size_t scheme = space ? (size_t)(space - found.start) : 0;
    if (word_list_has("Bearer bearer Basic basic Token token ", found.start, scheme)) {
        found.start += scheme + 1;
        found.length -= scheme + 1;
    }
    bool is_one = is_credential(kind, found.start, found.length);
    found.is_doubtful = is_one && kind < NAME_PASSWORD &&
                        credential_value_kind(found.start, found.length) < VALUE_RANDOM;
    if (is_one)
        search->visit(&found, search->context);
    return is_one;
}

static size_t name_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_.-", at[length])))
        length++;
    return length;
}

/* The D of -DNO_PASSWORD is no part of the macro's name. */
static NameKind kind_of_option(const char *name, size_t length) {
    size_t skipped = str_after(name, "-D") ? 2 : 0;
    return kind_of_name(name + skipped, length - skipped);
}

/* Returns the length of a value that runs to the end of the text, or to the next NAME= of a
 * connection string. */
static size_t length_of_rest(const char *value) {
    size_t length = 0;
    for (; value[length]; length++)
        if (strchr("; &", value[length]) && name_length(value + length + 1) > 0 &&
            value[length + 1 + name_length(value + length + 1)] == '=')
            break;
    return length;
}

/* Returns the length of a value that other words follow. For code such as `token=next()` it is
 * 0. */
static size_t length_of_word(const char *value) {
    size_t slash = value[0] == '\\';
    if (value[slash] && strchr("\"'", value[slash])) {
        const char *closing = strchr(value + slash + 1, value[slash]);
        return closing ? (size_t)(closing + 1 - value) : 0;
    }
    size_t length = strcspn(value, " \t\r\n;&,\"'()");
    return value[length] == '(' ? 0 : length;
}

/* Returns the value that follows a name: after = or :, or after a space if the name is an
 * option. */
static Credential value_after(const Search *search, const char *text, const char *name) {
    size_t length = name_length(name);
    const char *sign = name + length + strspn(name + length, "\\\"'");
    bool is_quoted = sign > name + length;
    if (str_after(name, "-D") && *sign == ':') /* -DNAME:STRING=x, for CMake */
        sign += 1 + name_length(sign + 1);
    const char *spaced = sign + strspn(sign, " \t");
    sign = search->is_setting && *spaced && strchr("=:", *spaced) ? spaced : sign;
    bool is_first = name == text;
    bool has_value =
        *sign == '=' ||
        (*sign == ':' && (is_first || is_quoted || search->is_setting || name[-1] == '=')) ||
        (*sign == ' ' && !is_quoted && (name[0] == '-' || search->is_setting));
    if (!has_value)
        return (Credential){0};
    const char *value = sign + 1;
    value += *sign != '=' || search->is_setting ? strspn(value, " \t") : 0;
    bool is_quote = strchr("\"'", value[value[0] == '\\']);
    bool takes_rest = is_first && *sign != ' ' && !(search->is_setting && is_quote);
    return (Credential){value, takes_rest ? length_of_rest(value) : length_of_word(value), NULL,
                        false};
}

static void search_text(const Search *search, const char *text) {
    for (const char *at = text; *at;) {
        size_t length = name_length(at);
        NameKind kind = length > 1 ? kind_of_option(at, length) : NAME_OTHER;
        Credential found = kind >= NAME_KEY ? value_after(search, text, at) : (Credential){0};
        bool is_one = found.length > 0 && !(found.start[0] == '-' && found.start[-1] == ' ') &&
                      visit_if_credential(search, kind, found);
        at = is_one ? found.start + found.length : at + length + !length;
    }
    credentials_by_shape(text, strlen(text), search->visit, search->context);
}

/* The value of -p is as often a port or a prefix, so it has to look like a password. */
static bool looks_like_password(const char *value) {
    CharCounts counts = count_chars(value, strlen(value));
    return !strpbrk(value, "/=") &&
           (strpbrk(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#") ||
            (counts.digits > 0 && counts.letters > 0 && !strpbrk(value, ".-_")));
}

static Credential span(const char *start, const char *end) {
    return (Credential){.start = start, .length = end ? (size_t)(end - start) : strlen(start)};
}

/* Visits the password in USER:PASSWORD, as after -u or in ann:secret@tcp(db). Returns whether there
 * was one. */
static bool visit_login(const Search *search, const char *previous, const char *argument) {
    size_t length = strcspn(argument, "=");
    const char *colon = strchr(argument, ':');
    const char *host = strrchr(argument, '@');
    if (!colon || colon[1] == '/')
        return false;
    if (word_list_has(LOGIN_OPTIONS, previous, strlen(previous)) ||
        word_list_has(LOGIN_OPTIONS, argument, length) ||
        (str_after(argument, "-u") && !argument[length]))
        return visit_if_credential(search, NAME_PASSWORD, span(colon + 1, NULL));
    return host && host > colon && argument + name_length(argument) == colon &&
           !strpbrk(argument, " \n") && !str_after(argument, "mailto:") &&
           visit_if_credential(search, NAME_KEY, span(colon + 1, host));
}

/* Visits an argument that is a credential because of the option before it or at its start. Returns
 * whether it was one. */
static bool visit_operand(const Search *search, const char *previous, const char *argument) {
    size_t length = strlen(previous);
    Credential found = span(argument, NULL);
    if (visit_login(search, previous, argument))
        return true;
    if (str_after(argument, "-p") && looks_like_password(argument + 2))
        return visit_if_credential(search, NAME_KEY, span(argument + 2, NULL));
    if (name_length(previous) != length || argument[0] == '-')
        return false;
    if (word_list_has("-p -P ", previous, length))
        return looks_like_password(argument) && visit_if_credential(search, NAME_KEY, found);
    if (word_list_has("-t -k ", previous, length))
        return !strpbrk(argument, "_/.:") &&
               credential_value_kind(argument, found.length) == VALUE_RANDOM &&
               visit_if_credential(search, NAME_KEY, found);
    NameKind kind = kind_of_option(previous, length);
    if (previous[0] == '-')
        return !str_after(previous, "-D") && visit_if_credential(search, kind, found);
    /* A previous word without a dash may be a file or a subcommand, so more is asked of the
     * value. */
    return kind >= NAME_TOKEN && !strchr(previous, '.') && !strpbrk(argument, "/.") &&
           visit_if_credential(search, NAME_KEY, found);
}

void credentials_in_argument(const char *previous, const char *argument, CredentialVisit visit,
                             void *context) {
    Search search = {visit, context, false};
    if (!visit_operand(&search, previous ? previous : "", argument))
        search_text(&search, argument);
}

void credentials_in_setting(const char *line, CredentialVisit visit, void *context) {
    search_text(&(Search){visit, context, true}, line + strspn(line, " \t"));
}

void credentials_in_variable(const char *entry, CredentialVisit visit, void *context) {
    Search search = {visit, context, false};
    size_t length = strcspn(entry, "=");
    const char *value = entry + length + (entry[length] == '=');
    NameKind kind = str_after(entry, "PWD=") ? NAME_OTHER : kind_of_name(entry, length);
    /* A variable named "key" is nearly always secret, unlike an option of that name. */
    if (!visit_if_credential(&search, kind == NAME_KEY ? NAME_TOKEN : kind, span(value, NULL)) &&
        (strlen(value) >= MIN_RANDOM || strchr(value, '=')))
        search_text(&search, value);
}

static bool has_password_in_url(const char *value) {
    const char *start = strstr(value, "://");
    size_t authority = start ? strcspn(start + 3, "/ ") : 0;
    const char *at = start ? memchr(start + 3, '@', authority) : NULL;
    return at && memchr(start + 3, ':', (size_t)(at - start - 3));
}

bool credential_withholds_variable(const char *entry) {
    size_t length = strcspn(entry, "=");
    Name name = name_of(entry, length);
    return mentions_credential(&name) || has_password_in_url(entry + length) ||
           strstr(entry + length, "PRIVATE KEY-----");
}
