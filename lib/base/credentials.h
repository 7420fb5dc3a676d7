/* Finds passwords, keys and tokens by their looks: in a command's arguments, in a variable, or in
 * any bytes. It allocates nothing, so the wrapper can use it too.
 *
 * A value counts as a credential if it has a well-known shape (a GitHub token, a password in a URL)
 * or if it goes by a name such as `--password` or `-DAPI_KEY`. Names that only describe a
 * credential, such as `--password-file` and `MAX_TOKEN`, do not count, and neither do values that
 * are switches, files or well-known placeholders. mask.h replaces what is found here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What afid stores, and what a replay gets, in place of a credential. */
#define CREDENTIAL_STAND_IN "withheld-by-afid"

typedef struct {
    const char *start;
    size_t length;
    const char *what; /* "a GitHub token" and the like; NULL if only its name gives it away */
    bool is_doubtful; /* like the value of --key or --token, which may as well be a name */
} Credential;

typedef void (*CredentialVisit)(const Credential *found, void *context);

/* credential_shapes.c: visits the credentials that have a well-known shape, in order. */
void credentials_by_shape(const char *bytes, size_t size, CredentialVisit visit, void *context);

/* Visits the credentials in one argument. `previous` is the argument before it, or NULL. */
void credentials_in_argument(const char *previous, const char *argument, CredentialVisit visit,
                             void *context);

/* Visits the credentials in NAME=VALUE: the whole value, or parts such as a -D in CFLAGS. */
void credentials_in_variable(const char *entry, CredentialVisit visit, void *context);

/* Visits the credentials in a line of settings, such as `password: x` or `export TOKEN="x"`. */
void credentials_in_setting(const char *line, CredentialVisit visit, void *context);

/* Whether the value of this NAME=VALUE must not be stored. To be safe, this is also true of some
 * variables that hold no credential. */
bool credential_withholds_variable(const char *entry);

/* How likely a value is to turn up by chance, as a word of a program or of its data. */
typedef enum {
    VALUE_COMMON,   /* a switch, a placeholder, a file's name, or under 4 bytes */
    VALUE_WORD,     /* "sunshine", "4711" */
    VALUE_DISTINCT, /* "hunter22", "made-up-words" */
    VALUE_RANDOM,   /* long, and with no pattern */
} ValueKind;

ValueKind credential_value_kind(const char *value, size_t length);

/* Whether the value looks generated, as opposed to a name, a number or a placeholder. */
bool credential_looks_random(const char *value, size_t length);
