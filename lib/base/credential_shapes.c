/* Finds credentials by their well-known shapes, such as a token's prefix, in any bytes. */
#include "base/credentials.h"

#include "base/str.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    MIN_VARIETY = 9, /* different characters in a value that looks random */
    MAX_USER = 80,   /* in a URL */
    MIN_URL_PASSWORD = 3,
    MIN_URL_TOKEN = 20,
};

/* A credential has this shape if it is `prefix` followed by at least `least` bytes that are
 * letters, digits or in `others`. */
typedef struct {
    const char *prefix;
    const char *others;
    size_t least;
    const char *what;
    bool is_doubtful; /* ordinary words start like that too, so the rest has to look random */
    bool is_label;    /* the prefix is no part of the credential, and may be in any letter case */
} Shape;

static const Shape shapes[] = {
    {"AKIA", "", 16, "an AWS key", false, false},
    {"ASIA", "", 16, "an AWS key", true, false},
    {"ghp_", "", 30, "a GitHub token", false, false},
    {"gho_", "", 30, "a GitHub token", false, false},
    {"ghu_", "", 30, "a GitHub token", false, false},
    {"ghs_", "", 30, "a GitHub token", false, false},
    {"ghr_", "", 30, "a GitHub token", false, false},
    {"github_pat_", "_", 30, "a GitHub token", false, false},
    {"glpat-", "_-", 20, "a GitLab token", false, false},
    {"xoxa-", "_-", 10, "a Slack token", false, false},
    {"xoxb-", "_-", 10, "a Slack token", false, false},
    {"xoxe-", "_-", 10, "a Slack token", false, false},
    {"xoxp-", "_-", 10, "a Slack token", false, false},
    {"xoxr-", "_-", 10, "a Slack token", false, false},
    {"xoxs-", "_-", 10, "a Slack token", false, false},
    {"hooks.slack.com/services/", "_/", 30, "a Slack token", false, true},
    {"sk_live_", "", 16, "a Stripe key", false, false},
    {"sk_test_", "", 16, "a Stripe key", false, false},
    {"rk_live_", "", 16, "a Stripe key", false, false},
    {"rk_test_", "", 16, "a Stripe key", false, false},
    {"AIza", "_-", 35, "a Google key", false, false},
    {"ya29.", "_-", 30, "a Google key", false, false},
    {"AGE-SECRET-KEY-1", "", 50, "a private key", false, false},
    {"sk-", "_.-", 30, "an API key", true, false},
    {"hf_", "_.-", 30, "an API key", true, false},
    {"npm_", "_.-", 30, "an API key", true, false},
    {"pypi-", "_.-", 30, "an API key", true, false},
    {"SG.", "_.-", 30, "an API key", true, false},
    {"dop_v1_", "_.-", 30, "an API key", true, false},
    {"afid_", "_.-", 30, "an API key", true, false},
    {"bearer ", "_+/=.~-", 16, "a token", true, true},
    {"authorization: basic ", "+/=", 16, "a token", true, true},
    {"authorization: token ", "_+/=.~-", 16, "a token", true, true},
};

bool credential_looks_random(const char *value, size_t length) {
    const unsigned char *text = (const unsigned char *)value;
    bool seen[256] = {0};
    size_t variety = 0;
    size_t turns = 0; /* changes between digits, small letters and capitals */
    bool has_digit = false;
    for (size_t i = 0; i < length; i++) {
        variety += !seen[text[i]];
        seen[text[i]] = true;
        has_digit |= isdigit(text[i]);
        turns += i > 0 && isalnum(text[i - 1]) && isalnum(text[i]) &&
                 (!isdigit(text[i - 1]) != !isdigit(text[i]) ||
                  (islower(text[i - 1]) && isupper(text[i])));
    }
    return variety >= MIN_VARIETY && (has_digit ? turns >= 2 : turns * 5 >= length);
}

static bool is_one_of(char byte, const char *others) {
    return isalnum((unsigned char)byte) || (byte && strchr(others, byte));
}

static size_t run_length(const char *at, const char *end, const char *others) {
    const char *stop = at;
    while (stop < end && is_one_of(*stop, others))
        stop++;
    return (size_t)(stop - at);
}

static bool starts_with(const char *at, const char *end, const char *prefix, bool any_case) {
    size_t length = strlen(prefix);
    return (size_t)(end - at) >= length &&
           (any_case ? strncasecmp(at, prefix, length) : memcmp(at, prefix, length)) == 0;
}

/* Each function named *_at looks for a credential that starts at `at`. If there is none, its result
 * has the length 0. */

static Credential prefixed_at(const char *at, const char *end, char before) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const Shape *shape = &shapes[i];
        if ((*at | ' ') != (shape->prefix[0] | ' ') ||
            !starts_with(at, end, shape->prefix, shape->is_label))
            continue;
        const char *rest = at + strlen(shape->prefix);
        size_t length = run_length(rest, end, shape->others);
        bool is_aws = strcmp(shape->what, "an AWS key") == 0;
        if (length < shape->least || (is_aws && (length > shape->least || isupper(before))) ||
            (shape->is_doubtful && (is_one_of(before, shape->is_label ? "" : "_-") ||
                                    !credential_looks_random(rest, length))))
            continue;
        const char *start = shape->is_label ? rest : at;
        return (Credential){.start = start, (size_t)(rest + length - start), shape->what};
    }
    return (Credential){0};
}

/* A JSON web token has three parts in base64. The first two are JSON objects, so they start with
 * "eyJ". */
static Credential web_token_at(const char *at, const char *end) {
    const char *part = at;
    for (int i = 0; i < 3; i++) {
        size_t length = run_length(part, end, "_-");
        if (length < 8 || (i < 2 && (!starts_with(part, end, "eyJ", false) ||
                                     !starts_with(part + length, end, ".", false))))
            return (Credential){0};
        part += length + (i < 2);
    }
    return (Credential){.start = at, (size_t)(part - at), "a JSON web token"};
}

static const char *skip_until(const char *at, const char *end, const char *stops) {
    while (at < end && !isspace((unsigned char)*at) && !strchr(stops, *at))
        at++;
    return at;
}

/* `at` is at the "://". A password may hold an @ itself, so the last one ends it. */
static Credential url_password_at(const char *at, const char *end) {
    const char *user = at + strlen("://");
    const char *colon = skip_until(user, end - user > MAX_USER ? user + MAX_USER : end, "/:@\"'<>");
    size_t user_length = (size_t)(colon - user);
    if (colon < end && *colon == '@' && user_length >= MIN_URL_TOKEN &&
        credential_looks_random(user, user_length))
        return (Credential){.start = user, user_length, "a token in a URL"};
    if (colon == end || *colon != ':')
        return (Credential){0};
    const char *password = colon + 1;
    const char *sign =
        memrchr(password, '@', (size_t)(skip_until(password, end, "/\"'<>") - password));
    size_t length = sign ? (size_t)(sign - password) : 0;
    if (length < MIN_URL_PASSWORD || run_length(sign + 1, end, "_") == 0 ||
        strchr("$%{<*", *password) ||
        word_list_has("pass password " CREDENTIAL_STAND_IN " ", password, length))
        return (Credential){0};
    return (Credential){.start = password, length, "a password in a URL"};
}

/* A key reaches from its BEGIN line to its END line, or to the end of the bytes if that is
 * missing. */
static Credential private_key_at(const char *at, const char *end) {
    static const char begin[] = "-----BEGIN ";
    static const char label[] = "PRIVATE KEY";
    const char *kind = at + strlen(begin);
    size_t length = run_length(kind, end, " ");
    if (!memmem(kind, length, label, strlen(label)) ||
        !starts_with(kind + length, end, "-----", false))
        return (Credential){0};
    const char *last = memmem(kind, (size_t)(end - kind), "-----END ", strlen("-----END "));
    const char *stop = last ? last + strlen("-----END ") + length + strlen("-----") : end;
    return (Credential){.start = at, (size_t)((stop < end ? stop : end) - at), "a private key"};
}

static Credential shape_at(const char *at, const char *end, char before) {
    if (*at == ':' && starts_with(at, end, "://", false))
        return url_password_at(at, end);
    if (*at == '-' && starts_with(at, end, "-----BEGIN ", false))
        return private_key_at(at, end);
    if (*at == 'e' && !is_one_of(before, "") && starts_with(at, end, "eyJ", false))
        return web_token_at(at, end);
    if (*at == 'P' && starts_with(at, end, "PuTTY-User-Key-File-", false))
        return (Credential){.start = at, (size_t)(end - at), "a private key"};
    return isalpha((unsigned char)*at) ? prefixed_at(at, end, before) : (Credential){0};
}

void credentials_by_shape(const char *bytes, size_t size, CredentialVisit visit, void *context) {
    for (size_t at = 0; at < size;) {
        /* In a quoted string, the n of \n is no part of the next word. */
        bool follows_escape = at > 1 && bytes[at - 2] == '\\';
        Credential found = shape_at(bytes + at, bytes + size,
                                    (char)(at == 0 || follows_escape ? ' ' : bytes[at - 1]));
        if (found.length > 0)
            visit(&found, context);
        at = found.length > 0 ? (size_t)(found.start - bytes) + found.length : at + 1;
    }
}
